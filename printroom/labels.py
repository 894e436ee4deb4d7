"""A cataloguer's decisions about labels. Each is logged and takes effect at once; predictions then follow."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from indexer.errors import PrintroomError, QueryError, did_you_mean
from indexer.reading.catalogue import iconclass
from indexer.store import Snapshot, Transaction
from indexer.store.log import NAMING, Decision, login
from mappings.fields import MAX_VALUE_LENGTH, split_cell
from mappings.text import fold
from mappings.work import Work
from printroom.recorder import Recorded, Recorder, allowed, rows_named
from printroom.status import label_counts
from search.backends.choice import backend_for
from search.engine import Search
from search.names import Names
from search.query import Query, listed
from search.suggestions import Suggestion, suggestions

if TYPE_CHECKING:
    from search.notations import Proposal

NEW_COLUMN = "subjects"  # for a first label in a collection that has no label column


class Labels(Recorder):
    """A label is written `COLUMN=LABEL`, or `LABEL` alone where that is clear.

    `who` defaults to the user's login name. With `follow=False` predictions wait for a later `follow()`.
    With `overrule=False`, going against a colleague or a catalogued label raises ConflictError.
    """

    def confirm(
        self,
        label: str,
        ids: str | Iterable[str],
        *,
        who: str | None = None,
        follow: bool = True,
        overrule: bool = True,
    ) -> Recorded:
        """These works have the label. In a one-of column it takes the place of the one they had."""
        return self._judge(label, ids, True, who, follow, overrule)

    def reject(
        self,
        label: str,
        ids: str | Iterable[str],
        *,
        who: str | None = None,
        follow: bool = True,
        overrule: bool = True,
    ) -> Recorded:
        """These works lack the label, whatever the catalogue says. It is never predicted for them again."""
        return self._judge(label, ids, False, who, follow, overrule)

    def add(self, label: str, description: str = "", *, who: str | None = None, follow: bool = True) -> Recorded:
        """Make a label, or describe one that exists. A description stands for the name when pictures are compared."""
        with self._store.write() as transaction:
            try:
                column, name = _existing(transaction, label)
            except QueryError:
                column, name = _new(transaction, label)
            described = description.strip()[:MAX_VALUE_LENGTH]
            batch = _record(transaction, "add", {"column": column, "label": name, "description": described}, who)
        return Recorded(batch, 1, follow and self.follow())

    def rename(self, label: str, to: str, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Renaming to a label that exists merges the two. The catalogue's cells stay as typed."""
        with self._store.write() as transaction:
            column, name = _existing(transaction, label)
            others = [one for one in Names(transaction).known_values(f"labels.{column}") if one != name]
            to = next((one for one in others if fold(one) == fold(to.strip())), _checked(transaction, column, to))
            batch = _record(transaction, "rename", {"column": column, "label": name, "to": to}, who)
        return Recorded(batch, 1, follow and self.follow())

    def rename_column(self, column: str, to: str, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Give a column that only decisions have another name, or merge it into a label column."""
        with self._store.write() as transaction:
            own = [one for one in transaction.label_columns if one not in transaction.settings.labels]
            found = next((one for one in own if fold(one) == fold(column.strip())), None)
            if found is None:
                raise PrintroomError(
                    f"{column!r} is not a column that only decisions have. {did_you_mean(column, own)}"
                )
            to = _checked(transaction, found, _column_for(transaction, to.strip()))
            batch = _record(transaction, "respell", {"column": found, "label": None, "to": to}, who)
        return Recorded(batch, 1, follow and self.follow())

    def remove(self, label: str, *, who: str | None = None, follow: bool = True) -> Recorded:
        """No work has it any longer, whatever the catalogue says, until this is undone or it is added again."""
        with self._store.write() as transaction:
            column, name = _existing(transaction, label)
            batch = _record(transaction, "remove", {"column": column, "label": name}, who)
        return Recorded(batch, 1, follow and self.follow())

    def undo(self, batch: int | None = None, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Take back a batch of decisions, by default the latest. They stay in the history."""
        return self._undo(batch, ("label", *NAMING), who, follow)

    def keep(self, ids: str | Iterable[str]) -> int:
        """Let these works' held decisions stand for the pictures that they now show."""
        with self._store.write() as transaction:
            count = sum(transaction.log.release(transaction.records[transaction.row_of(one)].id) for one in listed(ids))
        self.follow()
        return count

    def suggestions(
        self, label: str | None = None, *, limit: int = 20, unsure: bool = False, words: str = "", offset: int = 0
    ) -> list[Suggestion]:
        """What is most worth reviewing: the likeliest, or with `unsure` those that would teach the most."""
        with self._store.read() as snapshot:
            among = (
                Search(snapshot, backend_for(snapshot, self._backend)[0], Query(words=words)).rows() if words else None
            )
            return suggestions(snapshot, _existing(snapshot, label) if label else None, offset + limit, unsure, among)[
                offset:
            ]

    def notations(self, ids: str | Iterable[str] = (), *, limit: int = 20, after: str | None = None) -> list[Proposal]:
        """Iconclass for these works, or for the first `limit` without a label that come `after` an id."""
        from indexer.features.networks import SIGLIP, prepare
        from search.notations import proposals, unlabelled

        with self._store.read() as snapshot:
            if snapshot.settings.network != "base" and "subject" in snapshot.spaces:
                prepare([SIGLIP], snapshot.settings.model_path, self._progress)
            backend, _ = backend_for(snapshot, self._backend)
            rows = [*map(snapshot.row_of, listed(ids))] or unlabelled(snapshot, backend, after, limit).tolist()
            return list(proposals(snapshot, backend, rows))

    def counts(self) -> list[dict[str, object]]:
        """Every label, with its description and the number of works that have, lack or are predicted it."""
        with self._store.read() as snapshot:
            return label_counts(snapshot)

    def history(self) -> list[Decision]:
        with self._store.read() as snapshot:
            return snapshot.log.all()

    def _judge(
        self, label: str, ids: str | Iterable[str], present: bool, who: str | None, follow: bool, overrule: bool
    ) -> Recorded:
        with self._store.write() as transaction:
            named = rows_named(transaction, ids)
            column, name = _notation(transaction, label, who) or _existing(transaction, label)
            works = dict(transaction.works(transaction.sheets(named)))
            detail, labelling = {"column": column, "label": name, "present": present}, transaction.labelling()
            overruled = allowed(_contradictions(transaction, works, column, name, present, who or login()), overrule)
            entries = [(work.id, detail, labelling.refs("label", detail, work.catalogue)) for work in works.values()]
            batch = transaction.log.record("label", entries, who)
        return Recorded(batch, len(named), follow and self.follow(), overruled)


def _contradictions(
    snapshot: Snapshot, works: dict[int, Work], column: str, label: str, present: bool, who: str
) -> Iterator[str]:
    labelling, one_of = snapshot.labelling(), snapshot.settings.label_column(column).one_of
    authors = {(one.work, *labelling.label_of(one)): one.who for one in snapshot.log.active("label", rows=list(works))}
    for work in works.values():
        lost = [one for one in work.labels.get(column, ()) if (one_of and one != label if present else one == label)]
        for other in lost:
            if (author := authors.get((work.id, column, other))) != who:
                yield f"{author} confirmed {other}" if author else f"The catalogue has {other}"
        if (
            present
            and label in work.rejected.get(column, ())
            and (author := authors.get((work.id, column, label))) != who
        ):
            yield f"{author} rejected {label}"


def _record(transaction: Transaction, kind: str, detail: dict[str, str | None], who: str | None) -> int:
    return transaction.log.record(kind, [(None, detail, transaction.labelling().refs(kind, detail))], who)


def _notation(transaction: Transaction, typed: str, who: str | None) -> tuple[str, str] | None:
    """Any notation is a label of an Iconclass column, without being added first."""
    column, _, value = typed.partition("=")
    if not iconclass.entry(value.strip()):
        return None
    column, name = _column_for(transaction, column.strip()), ":".join(iconclass.notations_in(value.strip()))
    if not transaction.settings.has_notations(column):
        return None
    if name not in Names(transaction).known_values(f"labels.{column}"):
        _record(transaction, "add", {"column": column, "label": name, "description": ""}, who)
    return column, name


def _existing(snapshot: Snapshot, typed: str) -> tuple[str, str]:
    names = Names(snapshot)
    known = [(column, label) for column in snapshot.label_columns for label in names.known_values(f"labels.{column}")]
    for same in (str.strip, lambda text: "=".join(part.strip() for part in fold(text).split("="))):
        found = [pair for pair in known if same(typed) in (same("=".join(pair)), same(pair[1]))]
        if len(found) == 1:
            return found[0]
        if found:
            raise PrintroomError(f"{typed!r} could be {' or '.join(map('='.join, found))}. Write it in full.")
    near = did_you_mean(typed, ["=".join(pair) if "=" in typed else pair[1] for pair in known])
    raise QueryError(f"There is no label {typed!r}. {near} `printroom label add` makes a new one.")


def _new(snapshot: Snapshot, typed: str) -> tuple[str, str]:
    column, _, label = (part.strip() for part in typed.partition("=")) if "=" in typed else ("", "", typed)
    columns, settings = snapshot.label_columns, snapshot.settings
    if not column:
        # A label that is added by name alone must not displace a work's theme.
        open_columns = [one for one in columns if not settings.label_column(one).one_of]
        taken = fold(NEW_COLUMN) in map(fold, [*columns, *settings.columns])
        if len(open_columns) > 1 or (not open_columns and taken):
            raise PrintroomError(f"Which column is {label!r} for? Write COLUMN={label}. {did_you_mean('?', columns)}")
        column = open_columns[0] if open_columns else NEW_COLUMN
    column = _column_for(snapshot, column)
    return column, _checked(snapshot, column, label)


def _column_for(snapshot: Snapshot, typed: str) -> str:
    column = next((one for one in snapshot.label_columns if fold(one) == fold(typed)), typed)
    if column not in snapshot.label_columns and fold(column) in map(fold, snapshot.settings.columns):
        raise PrintroomError(f"{column!r} is a catalogue column. Make it one of labels: `index --labels {column}`.")
    return column


def _checked(snapshot: Snapshot, column: str, label: str) -> str:
    label, separators = " ".join(label.split()), snapshot.settings.label_column(column).separators + "|"
    if (
        not 0 < len(label) <= MAX_VALUE_LENGTH
        or len(column) > MAX_VALUE_LENGTH
        or split_cell(label, separators) != [label]
    ):
        banned = " or ".join(dict.fromkeys(separators))
        raise PrintroomError(f"A label has 1 to {MAX_VALUE_LENGTH} characters, and no {banned}. Choose another name.")
    return label
