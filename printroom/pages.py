"""The pages that illustrations were cut from, and people's corrections to the boxes on them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from indexer.errors import PrintroomError, QueryError
from indexer.pipeline.illustrations import is_illustrated
from indexer.pipeline.run import Run
from indexer.reading.pictures import jpeg_of
from indexer.reading.pictures.parts import Part, reading_order
from indexer.store import Snapshot, Transaction
from mappings.work import Region
from printroom.recorder import Recorder
from search.query import PathLike

MIN_SIDE = 16  # pixels of a box


@dataclass(frozen=True)
class Box:
    region: Region
    work: str | None  # None while it is being indexed, or if it was removed


@dataclass(frozen=True)
class Page:
    id: str
    file: str
    page: int | None
    width: int
    height: int
    boxes: list[Box]
    previous: str | None  # among the pages of its file, or the files of its folder
    next: str | None


class Pages(Recorder):
    """A page is named by its id, by the id of an illustration on it, or by its file and its number there."""

    def get(self, name: PathLike, page: int | None = None) -> Page:
        with self._store.read() as snapshot:
            return _page(snapshot, os.fspath(name), page)

    def image(self, name: str, side: int, region: Region | None = None) -> bytes:
        with self._store.read() as snapshot:
            page = _page(snapshot, name, None)
            picture = snapshot.derived.picture(page.id, snapshot.records.path_of(page.id) or "")
        return jpeg_of(picture.read(side, region).pixels, side, quality=90)

    def add(self, name: PathLike, region: Iterable[int], *, page: int | None = None, who: str | None = None) -> int:
        """Make a work of a region (x, y, width, height). Like the others, it returns the batch that `undo` takes."""
        return self._decide(os.fspath(name), page, False, region, who)

    def adjust(self, work_id: str, region: Iterable[int], *, who: str | None = None) -> int:
        """The work keeps its id and labels, as long as the new box has a fifth in common with the old."""
        return self._decide(work_id, None, True, region, who)

    def delete(self, work_id: str, *, who: str | None = None) -> int:
        return self._decide(work_id, None, True, None, who)

    def undo(self, batch: int | None = None, *, who: str | None = None) -> int:
        from indexer.pipeline.jobs import recut

        return recut(
            Run(self._store, self._progress), lambda transaction: transaction.log.undo(batch, "box", who=who)[0].batch
        )

    def _decide(self, name: str, number: int | None, exists: bool, new: Iterable[int] | None, who: str | None) -> int:
        from indexer.pipeline.jobs import recut

        def record(transaction: Transaction) -> int:
            page = _page(transaction, name, number)
            old = transaction.work(transaction.row_of(name)).region if exists else None
            detail = {"page": page.id, "old": old, "new": None if new is None else _within(page, new)}
            return transaction.log.record("box", [(None, detail, {})], who)

        return recut(Run(self._store, self._progress), record)


def _within(page: Page, region: Iterable[int]) -> Region:
    x, y, width, height = region
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, page.width), min(y + height, page.height)
    if min(right - left, bottom - top) < MIN_SIDE:
        raise PrintroomError(f"A box needs {MIN_SIDE} pixels each way within the page's {page.width} × {page.height}.")
    return left, top, right - left, bottom - top


def _page(snapshot: Snapshot, name: str, number: int | None) -> Page:
    records, row = snapshot.records, snapshot.find(name)
    path = Part.of(records[row].path).whole if row is not None else records.path_of(name)
    path = path or Part(os.path.realpath(os.path.expanduser(name)), number).path
    file = records.file(path) if is_illustrated(snapshot.stored_settings, snapshot.folder)(path) else None
    unknown = QueryError(
        f"{name}: is no page that was searched for illustrations, or its file is gone. A PDF needs --page."
    )
    if not file or not (found := snapshot.pages.amended(file.digest).get(file.digest)):
        raise unknown
    part = Part.of(path)
    beside = records.digests_under(part.file if part.page else os.path.dirname(path))
    order = [None, *sorted(beside, key=reading_order), None]
    before, _, after = (beside.get(one or "") for one in order[order.index(path) - 1 :][:3])
    ids = records.ids_under(path)
    boxes = [
        Box(box, ids.get(part._replace(region=box).path)) for box in sorted(found.boxes, key=lambda box: box[1::-1])
    ]
    if snapshot.whole is not snapshot:  # the public sees a page only if it may see all that is on it
        if not boxes or any(snapshot.find(box.work or "") is None for box in boxes):
            raise unknown
        return Page(file.digest, "", part.page, found.width, found.height, boxes, None, None)
    return Page(file.digest, part.file, part.page, found.width, found.height, boxes, before, after)
