"""Decisions of every kind: their history, a file that another collection can take in, and columns of the catalogue."""

import os
from collections.abc import Iterable
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from indexer.errors import PrintroomError
from printroom.decisions.catalogue import Written, amended_catalogue
from printroom.decisions.exchange import lines_of, read_export
from printroom.decisions.history import Event, disagreements, events
from printroom.decisions.merge import Imported, merge
from printroom.pages import Pages
from printroom.recorder import Recorded, Recorder
from search.query import PathLike


class Decisions(Recorder):
    """Only new files are written, so no catalogue, picture or earlier export is ever replaced."""

    def history(
        self, *, work: str | None = None, who: str | None = None, limit: int = 50, offset: int = 0
    ) -> list[Event]:
        """The batches, the latest first."""
        with self._store.read() as snapshot:
            return events(
                snapshot, map(snapshot.log.batch, snapshot.log.latest(limit, offset, work and work.lower(), who))
            )

    def disagreements(self, *, limit: int = 50, offset: int = 0) -> list[list[Event]]:
        """Each person's last word, wherever those differ. Of each list, the last stands."""
        with self._store.read() as snapshot:
            found = disagreements(snapshot) if snapshot.whole is snapshot else []
            halves = (
                [snapshot.log.batch(one.batch) if one.kind == "pair" else [one] for one in sides] for sides in found
            )
            return [events(snapshot, sides) for sides in islice(halves, offset, offset + limit)]

    def undo(self, batch: int, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Take back a batch of any kind."""
        with self._store.read() as snapshot:
            kinds = {one.kind for one in snapshot.log.batch(batch)}
        if "box" in kinds:
            return Recorded(Pages(self._store, self._progress).undo(batch, who=who), 1, True)
        return self._undo(batch, kinds, who, follow)

    def export(self, path: PathLike) -> int:
        """Write the whole log as JSON Lines, and return how many decisions it holds."""
        with self._store.read_log() as log:
            _write(_vacant(path), lines_of(log), "utf-8")
            return len(log.all())

    def import_(self, path: PathLike, *, follow: bool = True) -> Imported:
        """Take in what an export has and this log lacks. With `follow=False` predictions wait for `follow()`."""
        export = read_export(Path(path).expanduser())
        with self._store.write() as transaction:
            imported = merge(transaction, export)
        if follow:
            self.follow()
        return imported

    def write_catalogue(self, path: PathLike, since: str | date | None = None) -> Written:
        """Write the catalogue as a CSV, with added columns of confirmed, rejected and predicted labels.

        With `since`, only the inventory numbers whose decisions have changed from that day or moment on.
        """
        target = _vacant(path)
        if target.suffix.lower() != ".csv":
            raise PrintroomError(f"{target}: the catalogue is written as CSV. Give a name that ends in .csv.")
        with self._store.read() as snapshot:
            lines, written = amended_catalogue(snapshot, None if since is None else _moment(since))
            _write(target, lines, "utf-8-sig")  # without the mark, Excel takes it for a local code page
        return written


def _moment(since: str | date) -> datetime:
    try:
        return datetime.fromisoformat(str(since))
    except ValueError as error:
        raise PrintroomError(f"{since!r} is not a date. Write 2026-03-31, or 2026-03-31T18:00.") from error


def _vacant(path: PathLike) -> Path:
    target = Path(path).expanduser()
    if os.path.lexists(target):
        raise PrintroomError(f"{target}: exists already, and is never overwritten. Give a new name.")
    return target


def _write(target: Path, lines: Iterable[str], encoding: str) -> None:
    """The file gets its name only when it is whole."""
    draft = target.with_name(f".printroom-{os.urandom(6).hex()}")
    try:
        with draft.open("x", encoding=encoding, newline="") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        draft.rename(_vacant(target))
    except OSError as error:
        raise PrintroomError(f"{target}: cannot be written ({error.strerror}). Choose another place.") from error
    finally:
        if os.path.lexists(draft):
            draft.unlink()
