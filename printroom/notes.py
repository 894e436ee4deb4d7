"""Notes on a work, or on a region of it. They are decisions, and are never learnt from."""

from indexer.errors import PrintroomError
from mappings.work import Note, Region
from printroom.recorder import Recorded, Recorder

MAX_NOTE_LENGTH = 20_000


class Notes(Recorder):
    def all(self) -> dict[str, list[Note]]:
        """By work."""
        with self._store.read() as snapshot:
            rows = snapshot.facet("work.noted").rows.tolist()
            return {work.id: work.notes for _, work in snapshot.works(rows) if work.notes}

    def add(
        self, work_id: str, text: str, *, region: Region | None = None, who: str | None = None, follow: bool = True
    ) -> Recorded:
        if not 0 < len(text := text.strip()) <= MAX_NOTE_LENGTH:
            raise PrintroomError(f"A note has 1 to {MAX_NOTE_LENGTH:,} characters.")
        with self._store.write() as transaction:
            work = transaction.work(transaction.row_of(work_id))
            x, y, width, height = region or (0, 0, work.width, work.height)
            if not (0 <= x < x + width <= work.width and 0 <= y < y + height <= work.height):
                raise PrintroomError(f"A region must lie within the picture's {work.width} × {work.height} pixels.")
            batch = transaction.log.record("note", [(work.id, {"text": text, "region": region}, {})], who)
        return Recorded(batch, 1, follow and self.follow())

    def remove(self, batch: int, *, who: str | None = None, follow: bool = True) -> Recorded:
        """It stays in the history."""
        return self._undo(batch, ["note"], who, follow)
