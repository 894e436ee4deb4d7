"""Named, ordered sets of works. They are decisions, and are never learnt from."""

from collections.abc import Iterable

from indexer.errors import PrintroomError, QueryError, did_you_mean
from indexer.store import Snapshot, Transaction
from mappings.text import fold
from mappings.work import id_of
from printroom.recorder import Recorded, Recorder, rows_named

MAX_NAME_LENGTH = 200


class Sets(Recorder):
    """A set is there for as long as it has a work."""

    def all(self) -> dict[str, list[str]]:
        """By name, the ids in order."""
        with self._store.read() as snapshot:
            shown = {name: snapshot.rows.id[snapshot.rows_of(ids)] for name, ids in snapshot.log.sets().items()}
        return {name: list(map(id_of, ids)) for name, ids in shown.items() if len(ids)}

    def add(
        self,
        name: str,
        ids: str | Iterable[str],
        *,
        before: str | None = None,
        who: str | None = None,
        follow: bool = True,
    ) -> Recorded:
        """At the end, or `before` a member. Members stay where they are, unless `before` moves them."""
        with self._store.write() as transaction:
            name, works = _spelt(transaction, name), _ids(transaction, ids)
            members = set(transaction.log.sets().get(name, ()))
            if (before := before and before.lower()) and before not in members:
                raise QueryError(f"{before}: is not in the set {name!r}.")
            new = [one for one in works if before or one not in members]
            if not new:
                raise QueryError(f"The set {name!r} has {'it' if len(works) == 1 else 'them all'} already.")
            batch = _record(transaction, [(name, one, True) for one in new], who, before)
        return Recorded(batch, len(new), follow and self.follow())

    def remove(
        self, name: str, ids: str | Iterable[str] | None = None, *, who: str | None = None, follow: bool = True
    ) -> Recorded:
        """Without `ids`, the whole set goes."""
        with self._store.write() as transaction:
            name, members = _existing(transaction, name)
            works = members if ids is None else _ids(transaction, ids)
            batch = _record(transaction, [(name, one, False) for one in works], who)
        return Recorded(batch, len(works), follow and self.follow())

    def rename(self, name: str, to: str, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Renaming to a set that exists merges the two."""
        with self._store.write() as transaction:
            name, members = _existing(transaction, name)
            changes = [(name, one, False) for one in members]
            to = _spelt(transaction, to, but=name)
            batch = _record(transaction, [*changes, *((to, one, True) for one in members)], who)
        return Recorded(batch, len(members), follow and self.follow())


def _ids(snapshot: Snapshot, ids: str | Iterable[str]) -> list[str]:
    return list(map(id_of, snapshot.rows.id[rows_named(snapshot, ids)]))


def _record(
    transaction: Transaction, changes: list[tuple[str, str, bool]], who: str | None, before: str | None = None
) -> int:
    entries = ((work, {"set": name, "present": present, "before": before}) for name, work, present in changes)
    return transaction.log.record("set", [(work, detail, {}) for work, detail in entries], who)


def _spelt(snapshot: Snapshot, typed: str, but: str | None = None) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or "|" in name:
        raise PrintroomError(f"A set's name has 1 to {MAX_NAME_LENGTH} characters, and no |. Choose another.")
    return next((one for one in snapshot.facet("work.set").values if fold(one) == fold(name) and one != but), name)


def _existing(snapshot: Snapshot, typed: str) -> tuple[str, list[str]]:
    sets = snapshot.log.sets()
    if (name := typed if typed in sets else _spelt(snapshot, typed)) not in sets:
        raise QueryError(f"There is no set {typed!r}. {did_you_mean(typed, sets)}")
    return name, sets[name]
