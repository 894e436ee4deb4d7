"""A scholar's verdicts on whether one picture comes from another. Later hits and families obey them."""

from pathlib import Path
from typing import get_args

from indexer.errors import PrintroomError, did_you_mean
from indexer.pipeline.examples import read_named
from indexer.pipeline.following import follow
from indexer.progress import Progress
from indexer.reading.pictures import jpeg_of
from indexer.store import decisions, verdicts
from indexer.store.decisions import Recorded
from indexer.store.folder import Store
from indexer.store.snapshot import Snapshot
from indexer.store.verdicts import Region, Relation, Verdict
from printroom.asking import PathLike, example_of
from search.sources.trace import QueryPicture

PHOTOGRAPH_SIDE = 3000  # pixels that are kept of a query photograph
MAX_NOTE_LENGTH = 20_000


class Verdicts:
    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress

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
        with self._store.writing() as db:
            snapshot = Snapshot(db)
            source, copy = snapshot.work(snapshot.row_of(source)).id, QueryPicture(snapshot, given, region)
            if copy.name == source:
                raise PrintroomError(f"{source}: a verdict needs two pictures. Name another work.")
            detail = {"relation": relation, "source": source, "region": region, "note": note}
            detail |= {"query": copy.name, "photograph": None, "file": None}
            if snapshot.find(copy.name) is None and not isinstance(given, str):
                jpeg = jpeg_of(read_named(given, PHOTOGRAPH_SIDE).pixels, PHOTOGRAPH_SIDE, quality=92)
                db.run(
                    "INSERT OR IGNORE INTO photographs VALUES (?, ?, ?, ?)", copy.name, copy.width, copy.height, jpeg
                )
                detail |= {
                    "query": None,
                    "photograph": copy.name,
                    "file": given.name if isinstance(given, Path) else None,
                }
            works = [source] if detail["photograph"] else [source, copy.name]
            batch = decisions.record(db, "pair", [(work, detail) for work in works], who)
        return Recorded(batch, 1, follow and self.follow())

    def undo(self, batch: int | None = None, *, follow: bool = True) -> Recorded:
        """Take back a verdict, by default the latest."""
        with self._store.writing() as db:
            undone = decisions.undo(db, batch, ("pair",))
        return Recorded(undone[0].batch, 1, follow and self.follow())

    def follow(self) -> bool:
        """Bring families up to date. False if another run is writing, which will then do it."""
        return follow(self._store, self._progress)

    def standing(self) -> list[Verdict]:
        """The latest verdict on each pair and region."""
        with self._store.reading() as db:
            return verdicts.standing(db)

    def photograph(self, digest: str) -> bytes:
        """The JPEG that was kept with a verdict."""
        with self._store.reading() as db:
            jpeg = db.value("SELECT jpeg FROM photographs WHERE digest = ?", digest)
        if jpeg is None:
            raise PrintroomError(f"No verdict has the photograph {digest!r}.")
        return bytes(jpeg)
