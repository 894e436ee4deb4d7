"""A scholar's verdicts on whether one picture comes from another. Later hits and families obey them."""

from pathlib import Path
from typing import get_args

from indexer.errors import PrintroomError, did_you_mean
from indexer.reading.pictures import jpeg_of, read_named
from indexer.store.log import Photograph, Verdict, login
from mappings.work import Direction, Region, Relation
from printroom.notes import MAX_NOTE_LENGTH
from printroom.recorder import Recorded, Recorder, allowed
from search.query import PathLike, example_of
from search.sources.trace import QueryPicture

PHOTOGRAPH_SIDE = 3000  # pixels that are kept of a query photograph


class Verdicts(Recorder):
    def record(
        self,
        query: PathLike | bytes,
        source: str,
        relation: Relation,
        *,
        note: str | None = None,
        direction: Direction | None = None,
        region: Region | None = None,
        who: str | None = None,
        follow: bool = True,
        overrule: bool = True,
    ) -> Recorded:
        """`query` is a work's id or a photograph, which is then kept.

        It replaces an earlier verdict on the pair, whose note stays unless another is given. Without a
        `direction`, a copy or a partial one is taken to be made from the source.
        """
        if relation not in get_args(Relation):
            raise PrintroomError(f"{relation!r} is not a verdict. {did_you_mean(relation, get_args(Relation))}")
        if direction not in (None, *get_args(Direction)):
            raise PrintroomError(
                f"{direction!r} is not a direction. {did_you_mean(str(direction), get_args(Direction))}"
            )
        if direction not in (None, "unknown") and relation in ("same-plate", "common-model", "unrelated"):
            raise PrintroomError(f"The verdict {relation} has no direction. Leave that out.")
        if len(note or "") > MAX_NOTE_LENGTH:
            raise PrintroomError(f"A note may have {MAX_NOTE_LENGTH:,} characters. Shorten it.")
        given = example_of(query)
        with self._store.write() as transaction:
            source, copy = transaction.work(transaction.row_of(source)).id, QueryPicture(transaction, given, region)
            if copy.name == source:
                raise PrintroomError(f"{source}: a verdict needs two pictures. Name another work.")
            same = tuple(sorted([source, copy.name])), region and tuple(region)
            earlier = [one for one in transaction.log.verdicts() if (one.pair, one.region) == same]
            differing = [one for one in earlier[-1:] if one.relation != relation and one.who != (who or login())]
            overruled = allowed((f"{one.who} judged it {one.relation}" for one in differing), overrule)
            note = "".join(one.note for one in earlier if one.source == source) if note is None else note
            detail = {"relation": relation, "source": source, "region": region, "note": note, "direction": direction}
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
        return Recorded(batch, 1, follow and self.follow(), overruled)

    def undo(self, batch: int | None = None, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Take back a verdict, by default the latest."""
        return self._undo(batch, ["pair"], who, follow)

    def standing(self, picture: str | None = None) -> list[Verdict]:
        """The latest verdict on each pair and region, or on those of one work or photograph."""
        with self._store.read() as snapshot:
            return [one for one in snapshot.log.verdicts() if picture is None or picture in one.pair]

    def photograph(self, digest: str) -> bytes:
        """The JPEG that was kept with a verdict."""
        with self._store.read() as snapshot:
            found = list(snapshot.log.photographs(digest))
        if not found:
            raise PrintroomError(f"No verdict has the photograph {digest!r}.")
        return found[0].jpeg
