"""Answers as thumbnails in Jupyter, and as pandas tables."""

import os
from base64 import b64encode
from html import escape
from typing import Any

from indexer.errors import PrintroomError
from indexer.store import Store
from mappings.work import Work
from printroom.tables import Columns
from search.query import Hit

MAX_PICTURES = 60
_MEASURED = ("score", "convincing", "mirrored", "region", "query_region", "verdict")
_CARD = (
    '<figure style="width:170px;margin:0;font-size:12px"><img src="data:image/jpeg;base64,{}" alt="" '
    'style="width:170px;height:150px;object-fit:contain"><figcaption><b>{}</b><br>{}</figcaption></figure>'
)


class Notebook:
    def __init__(self, store: Store) -> None:
        self._store = store

    def html(self, shown: Any) -> str:
        cards = []
        with self._store.read() as snapshot:
            for one in getattr(shown, "hits", [shown])[:MAX_PICTURES]:
                work = getattr(one, "work", one)
                title, *byline = (
                    work.catalogue.get(snapshot.settings.roles.get(role)) for role in ("title", "maker", "date")
                )
                if hasattr(one, "score"):
                    byline += [f"score {one.score:.2f}", "convincing" * one.convincing, "reversed" * one.mirrored]
                told = " · ".join(filter(None, [*byline, *getattr(one, "why", ()), work.id]))
                jpeg = b"" if (row := snapshot.find(work.id)) is None else snapshot.thumbnail(row)
                cards.append(
                    _CARD.format(b64encode(jpeg).decode(), escape(title or os.path.basename(work.file)), escape(told))
                )
        heading = f"<p>{escape(repr(shown)[1:-1])}</p>" * hasattr(shown, "hits")
        return f'{heading}<div style="display:flex;flex-wrap:wrap;gap:12px">{"".join(cards)}</div>'

    def table(self, shown: Any) -> Any:
        try:
            import pandas
        except ImportError as error:
            raise PrintroomError("`to_pandas` needs pandas. Install it with `pip install pandas`.") from error
        found = getattr(shown, "hits", [shown])
        works: list[Work] = [getattr(one, "work", one) for one in found]
        hits = [one if isinstance(one, Hit) else Hit(work, [], False) for one, work in zip(found, works, strict=True)]
        with self._store.read() as snapshot:
            scored, worded = any(work.scores for work in works), any(hit.match for hit in hits)
            headings, *rows = Columns.of(snapshot).rows(hits, scored, worded)
        measured = [name for name in _MEASURED if found and hasattr(found[0], "score")]
        cells = ([*row, *(getattr(one, name) for name in measured)] for row, one in zip(rows, found, strict=True))
        flat = [[_flat(cell) for cell in row] for row in cells]
        return pandas.DataFrame(flat, columns=[*headings, *(f"source.{name}" for name in measured)])


def _flat(cell: object) -> object:
    return "|".join(cell) if isinstance(cell, list) else ",".join(map(str, cell)) if isinstance(cell, tuple) else cell
