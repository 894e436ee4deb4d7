"""The illustrations that were found on pages, as people's decisions amend them.

A decision of the kind `box` names its `page` by digest, and has an `old` region, a `new` one, or both.
"""

from collections.abc import Mapping
from typing import NamedTuple

import orjson

from indexer.reading.pictures.parts import overlap
from indexer.store.database import Part, to_json
from indexer.store.log import Log
from mappings.work import Region

SAME_BOX = 0.5  # overlap; a later release may draw a box a little differently


class Page(NamedTuple):
    width: int
    height: int
    boxes: list[Region]


class Pages(Part):
    def searched(self, version: int) -> set[str]:
        return set(self._db.column("SELECT digest FROM pages WHERE version = ?", version))

    def save(self, version: int, pages: Mapping[str, Page]) -> None:
        rows = [(digest, version, to_json(tuple(page))) for digest, page in pages.items()]
        self._db.run_many("REPLACE INTO pages VALUES (?, ?, ?)", rows)
        self._db.advance("pages")

    def amended(self, only: str | None = None) -> dict[str, Page]:
        """By digest."""
        pages = {}
        for digest, found in self._db.run("SELECT digest, found FROM pages WHERE ?1 IS NULL OR digest = ?1", only):
            width, height, boxes = orjson.loads(found)
            pages[digest] = Page(width, height, list(map(tuple, boxes)))
        for decision in Log(self._db).active("box"):
            if page := pages.get(decision.detail["page"]):
                old, new = decision.detail["old"], decision.detail["new"]
                kept = [box for box in page.boxes if all(overlap(box, one) < SAME_BOX for one in (old, new) if one)]
                page.boxes[:] = [*kept, *([tuple(new)] if new else [])]
        return pages
