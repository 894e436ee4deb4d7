"""A search engine for collections of prints and paintings.

from printroom import Collection

collection = Collection("my-collection")
collection.index("scans", catalogue="catalogue.csv", labels=["theme"])
for hit in collection.search(like=["print.jpg"], where={"theme": "Annunciation"}).hits:
    print(hit.work.file, hit.why)
"""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from indexer.errors import ConflictError as ConflictError
    from indexer.errors import PrintroomError as PrintroomError
    from indexer.pipeline.jobs import NotSentError as NotSentError
    from indexer.pipeline.run import Summary as Summary
    from mappings.work import Work as Work
    from printroom.collection import Collection as Collection
    from printroom.colours import colours_of as colours_of
    from search.query import Hit as Hit
    from search.query import Query as Query
    from search.query import Results as Results

# Imported on first use, so that `printroom --help` need not load NumPy.
_HOMES = {
    "Collection": "printroom.collection",
    "ConflictError": "indexer.errors",
    "Hit": "search.query",
    "NotSentError": "indexer.pipeline.jobs",
    "PrintroomError": "indexer.errors",
    "Query": "search.query",
    "Results": "search.query",
    "Summary": "indexer.pipeline.run",
    "Work": "mappings.work",
    "colours_of": "printroom.colours",
}
__all__ = list(_HOMES)

for _spec in filter(None, map(find_spec, ("mappings", "indexer", "search"))):
    if _spec.origin != os.path.join(os.path.dirname(os.path.dirname(__file__)), _spec.name, "__init__.py"):
        _other = _spec.origin or next(iter(_spec.submodule_search_locations or ()))
        raise ImportError(f"{_other} hides printroom's own package '{_spec.name}'. Rename it.")


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'printroom' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
