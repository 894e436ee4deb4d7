"""A cataloguer's decisions about labels. Each is logged and takes effect at once; predictions then follow."""

from collections.abc import Iterable

from indexer.errors import PrintroomError, QueryError, did_you_mean
from indexer.pipeline.following import follow
from indexer.progress import Progress
from indexer.store import decisions
from indexer.store.decisions import Decision, Recorded
from indexer.store.folder import Store
from indexer.store.publishing import publish, publish_decided
from indexer.store.snapshot import Snapshot
from mappings.fields import MAX_VALUE_LENGTH
from mappings.text import fold
from printroom.asking import listed
from search.names import Names
from search.suggestions import Suggestion, suggestions

NEW_COLUMN = "subjects"  # for a first label in a collection that has no label column


class Labels:
    """A label is written `COLUMN=LABEL`, or `LABEL` alone where that is clear.

    `who` defaults to the user's login name. With `follow=False` predictions wait for a later `follow()`.
    """

    def __init__(self, store: Store, progress: Progress) -> None:
        self._store, self._progress = store, progress

    def confirm(self, label: str, ids: str | Iterable[str], *, who: str | None = None, follow: bool = True) -> Recorded:
        """These works have the label. In a one-of column it takes the place of the one they had."""
        return self._judge(label, ids, True, who, follow)

    def reject(self, label: str, ids: str | Iterable[str], *, who: str | None = None, follow: bool = True) -> Recorded:
        """These works lack the label, whatever the catalogue says. It is never predicted for them again."""
        return self._judge(label, ids, False, who, follow)

    def add(self, label: str, description: str = "", *, who: str | None = None, follow: bool = True) -> Recorded:
        """Make a label, or describe one that exists. A description stands for the name when pictures are compared."""
        with self._store.writing() as db:
            snapshot = Snapshot(db)
            try:
                column, name = _existing(snapshot, label)
            except QueryError:
                column, name = _new(snapshot, label)
            detail = {"column": column, "label": name, "description": description.strip()[:MAX_VALUE_LENGTH]}
            batch = decisions.record(db, "add", [(None, detail)], who)
            db.advance("evidence")
        return Recorded(batch, 1, follow and self.follow())

    def rename(self, label: str, to: str, *, who: str | None = None, follow: bool = True) -> Recorded:
        """Renaming to a label that exists merges the two. The catalogue's cells stay as typed."""
        with self._store.writing() as db:
            snapshot = Snapshot(db)
            column, name = _existing(snapshot, label)
            others = [one for one in Names(snapshot).known_values(f"labels.{column}") if one != name]
            to = next((one for one in others if fold(one) == fold(to.strip())), _checked(snapshot, column, to))
            batch = decisions.record(db, "rename", [(None, {"column": column, "label": name, "to": to})], who)
            publish_decided(db, decisions.logged(db, "batch = ?", batch))
        return Recorded(batch, 1, follow and self.follow())

    def undo(self, batch: int | None = None, *, follow: bool = True) -> Recorded:
        """Take back a batch of decisions, by default the latest. They stay in the history."""
        with self._store.writing() as db:
            undone = decisions.undo(db, batch, ("label", "add", "rename"))
            publish_decided(db, undone)
        return Recorded(undone[0].batch, len(undone), follow and self.follow())

    def keep(self, ids: str | Iterable[str]) -> int:
        """Let these works' held decisions stand for the pictures that they now show."""
        with self._store.writing() as db:
            ids = [work.lower() for work in listed(ids)]
            rows = list(map(Snapshot(db).row_of, ids))
            release = "UPDATE decisions SET state = 'active' WHERE work = ? AND state = 'held'"
            count = sum(db.run(release, work).rowcount for work in ids)
            publish(db, rows)
        self.follow()
        return count

    def follow(self) -> bool:
        """Bring predictions up to date. False if another run is writing, which will then do it."""
        return follow(self._store, self._progress)

    def suggestions(self, label: str | None = None, *, limit: int = 20, unsure: bool = False) -> list[Suggestion]:
        """What is most worth reviewing: the likeliest, or with `unsure` those that would teach the most."""
        with self._store.reading() as db:
            snapshot = Snapshot(db)
            return suggestions(snapshot, _existing(snapshot, label) if label else None, limit, unsure)

    def counts(self) -> list[dict[str, object]]:
        """Every label, with its description and the number of works that have, lack or are predicted it."""
        from printroom.status import label_counts

        with self._store.reading() as db:
            return label_counts(Snapshot(db))

    def history(self) -> list[Decision]:
        with self._store.reading() as db:
            return decisions.logged(db, "TRUE")

    def _judge(self, label: str, ids: str | Iterable[str], present: bool, who: str | None, follow: bool) -> Recorded:
        works = list(dict.fromkeys(work.lower() for work in listed(ids)))
        if not works:
            raise QueryError("No work was named. Give the ids that `printroom search` lists.")
        with self._store.writing() as db:
            snapshot = Snapshot(db)
            (column, name), rows = _existing(snapshot, label), list(map(snapshot.row_of, works))
            detail = {"column": column, "label": name, "present": present}
            batch = decisions.record(db, "label", [(work, detail) for work in works], who)
            publish(db, rows)
        return Recorded(batch, len(works), follow and self.follow())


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
    column = next((one for one in columns if fold(one) == fold(column)), column)
    if column not in columns and fold(column) in map(fold, settings.columns):
        raise PrintroomError(f"{column!r} is a catalogue column. Make it one of labels: `index --labels {column}`.")
    return column, _checked(snapshot, column, label)


def _checked(snapshot: Snapshot, column: str, label: str) -> str:
    label, separators = " ".join(label.split()), snapshot.settings.label_column(column).separators + "|"
    if not 0 < len(label) <= MAX_VALUE_LENGTH or len(column) > MAX_VALUE_LENGTH or set(label) & set(separators):
        banned = " or ".join(dict.fromkeys(separators))
        raise PrintroomError(f"A label has 1 to {MAX_VALUE_LENGTH} characters, and no {banned}. Choose another name.")
    return label
