"""A scholar's verdicts on whether one picture comes from another. Later hits and families obey them."""

from pathlib import Path
from typing import get_args

from indexer.errors import PrintroomError, did_you_mean
from indexer.reading.pictures import jpeg_of, read_named
from indexer.store.log import Photograph, Verdict
from mappings.work import Region, Relation
from printroom.recorder import Recorded, Recorder
from search.query import PathLike, example_of
from search.sources.trace import QueryPicture

PHOTOGRAPH_SIDE = 3000  # pixels that are kept of a query photograph
MAX_NOTE_LENGTH = 20_000


class Verdicts(Recorder):
    def record(
        self,
        query: PathLike | bytes,
        source: str,
        relation: Relation,
        *,
        note: str = "",
        region: Region | None = None,
        who: str | None = None,
        follow: bool = True,
    ) -> Recorded:
        """`query` is a work's id or a photograph, which is then kept. A later verdict on the pair replaces this."""
        if relation not in get_args(Relation):
            raise PrintroomError(f"{relation!r} is not a verdict. {did_you_mean(relation, get_args(Relation))}")
        if len(note) > MAX_NOTE_LENGTH:
            raise PrintroomError(f"A note may have {MAX_NOTE_LENGTH:,} characters. Shorten it.")
        given = example_of(query)
        with self._store.write() as transaction:
            source, copy = transaction.work(transaction.row_of(source)).id, QueryPicture(transaction, given, region)
            if copy.name == source:
                raise PrintroomError(f"{source}: a verdict needs two pictures. Name another work.")
            detail = {"relation": relation, "source": source, "region": region, "note": note}
            detail |= {"query": copy.name, "photograph": None, "file": None}
            if transaction.find(copy.name) is None and not isinstance(given, str):
                jpeg = jpeg_of(read_named(given, PHOTOGRAPH_SIDE).pixels, PHOTOGRAPH_SIDE, quality=92)
                transaction.log.keep_photograph(Photograph(copy.name, copy.width, copy.height, jpeg))
                detail |= {
                    "query": None,
                    "photograph": copy.name,
                    "file": given.name if isinstance(given, Path) else None,
                }
            works = [source] if detail["photograph"] else [source, copy.name]
            batch = transaction.log.record("pair", [(work, detail, {}) for work in works], who)
        return Recorded(batch, 1, follow and self.follow())

    def undo(self, batch: int | None = None, *, follow: bool = True) -> Recorded:
        """Take back a verdict, by default the latest."""
        with self._store.write() as transaction:
            undone = transaction.log.undo(batch, "pair")
        return Recorded(undone[0].batch, 1, follow and self.follow())

    def standing(self) -> list[Verdict]:
        """The latest verdict on each pair and region."""
        with self._store.read() as snapshot:
            return snapshot.log.verdicts()

    def photograph(self, digest: str) -> bytes:
        """The JPEG that was kept with a verdict."""
        with self._store.read() as snapshot:
            found = list(snapshot.log.photographs(digest))
        if not found:
            raise PrintroomError(f"No verdict has the photograph {digest!r}.")
        return found[0].jpeg
