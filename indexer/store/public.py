"""A snapshot from which hidden works and columns are absent. Whatever reads through it has nothing to leak."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from indexer.store.log import Decision, Log, Photograph
from indexer.store.postings import Postings
from indexer.store.settings import Settings
from indexer.store.snapshot import Rows, Snapshot
from mappings.arrays import Integers, Mask
from mappings.fields import COLUMN_GROUPS, LABEL_GROUPS
from mappings.text import searchable_text
from mappings.work import Work, id_of

_PRIVATE = ("work.folder", "work.set", "work.noted")
_NAMED_BY_A_WORK = ("work.plate", "work.family")


class PublicWords:
    """A word index of what is shown, in memory. Only works that have changed are read again."""

    def __init__(self) -> None:
        self._lock, self._db = threading.Lock(), sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'ascii')")
        self._revision, self._rows, self._columns = -1, np.zeros(0, int), frozenset[str]()

    def ask(self, snapshot: PublicSnapshot, sql: str, parameters: Sequence[object]) -> list[Any]:
        with self._lock:
            if (snapshot.version("revision"), snapshot.shown.columns) != (self._revision, self._columns):
                self._update(snapshot)
            return self._db.execute(sql, parameters).fetchall()

    def _update(self, snapshot: PublicSnapshot) -> None:
        rows, revision = np.flatnonzero(snapshot.shown.rows), snapshot.version("revision")
        since = self._revision if snapshot.shown.columns == self._columns and revision > self._revision else -1
        revised = snapshot._db.column("SELECT row FROM documents WHERE revision > ?", since)
        stale = {*revised, *np.setxor1d(rows, self._rows).tolist()}
        with self._db:
            self._db.executemany("DELETE FROM words WHERE rowid = ?", zip(stale))
            texts = ((row, searchable_text(work)) for row, work in snapshot.works(sorted(stale)))
            self._db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)
        self._revision, self._rows, self._columns = revision, rows, snapshot.shown.columns


@dataclass(frozen=True, eq=False)
class Visible:
    """What is shown at one revision, with what has been worked out from that."""

    rows: Mask
    columns: frozenset[str]
    words: PublicWords
    known: dict[str, Any] = field(default_factory=dict)


class PublicSnapshot(Snapshot):
    def __init__(self, whole: Snapshot, shown: Visible) -> None:
        super().__init__(whole._db)
        self._whole, self.shown, self.log = whole, shown, _PublicLog(self)

    @property
    def whole(self) -> Snapshot:
        return self._whole

    def _once[Found](self, name: str, make: Callable[[], Found]) -> Found:
        if name not in self.shown.known:
            self.shown.known[name] = make()
        found: Found = self.shown.known[name]
        return found

    @cached_property
    def settings(self) -> Settings:
        settings, shown = self._whole.settings, self.shown.columns
        return replace(
            settings,
            columns=[column for column in settings.columns if column in shown],
            roles={role: column for role, column in settings.roles.items() if column in shown},
            notations=[column for column in settings.notations if column in shown],
        )

    @cached_property
    def label_columns(self) -> list[str]:
        return self._once("label columns", lambda: self._whole.label_columns)

    @cached_property
    def rows(self) -> Rows:
        rows, shown = self._whole.rows, self.shown.rows
        return self._once(
            "rows", lambda: replace(rows, live=shown, in_id_order=rows.in_id_order[shown[rows.in_id_order]])
        )

    def findings(self, stage: str) -> dict[str, Any]:
        return {}

    def facet(self, name: str) -> Postings:
        group, _, column = name.partition(".")
        is_hidden = name in _PRIVATE or (group in COLUMN_GROUPS and column not in self.shown.columns)
        return Postings() if is_hidden else self._once(f"facet/{name}", lambda: self._restricted(name))

    def _restricted(self, name: str) -> Postings:
        whole, names = self._whole.facet(name), self._names(name)
        kept = self.shown.rows[whole.rows]
        codes = np.repeat(np.arange(len(whole.values)), np.diff(whole.starts))[kept].tolist()
        pairs = [
            (row, names.get(whole.values[code], whole.values[code]))
            for row, code in zip(whole.rows[kept].tolist(), codes, strict=True)
        ]
        pairs = [pair for pair in pairs if pair[1]]
        return Postings().replacing(self.shown.rows, *zip(*pairs, strict=True)) if pairs else Postings()

    def _names(self, facet: str) -> dict[str, str | None]:
        """Other names for the values that are a path, or may be the id of a hidden work."""

        def name(value: str) -> str | None:
            if facet == "work.object":
                numbers = self.facet(f"catalogue.{self.settings.roles.get('inventory')}")
                return (
                    value
                    if len(numbers.rows_with(value))
                    else hashlib.sha256(f"{self.uuid}{value}".encode()).hexdigest()[:10]
                )
            rows = self._whole.facet(facet).rows_with(value)
            ids = self.rows.id[rows[self.shown.rows[rows]]]
            return None if len(ids) < 2 else value if self.find(value) is not None else id_of(ids.min())

        if facet not in ("work.object", *_NAMED_BY_A_WORK):
            return {}
        return self._once(f"names/{facet}", lambda: {value: name(value) for value in self._whole.facet(facet).values})

    def labels(self, column: str) -> list[str]:
        return sorted(set(chain(*(self.facet(f"{group}.{column}").values for group in LABEL_GROUPS))))

    @cached_property
    def scored_labels(self) -> list[tuple[str, str]]:
        labels = {column: set(self.labels(column)) for column in self.label_columns}
        return [(column, label) for column, label in self._whole.scored_labels if label in labels.get(column, ())]

    def scores(self, rows: Integers, labels: slice = slice(None)) -> Integers:
        places = {label: at for at, label in enumerate(self._whole.scored_labels)}
        wanted = np.array([places[label] for label in self.scored_labels[labels]], int)
        first, last = (wanted.min(), wanted.max()) if len(wanted) else (0, 0)
        return self._whole.scores(rows, slice(first, last + 1))[:, wanted - first]

    def _words(self, sql: str, *parameters: object) -> list[Any]:
        return self.shown.words.ask(self, sql, parameters)

    def find(self, work_id: str) -> int | None:
        row = super().find(work_id)
        return row if row is not None and self.shown.rows[row] else None

    def works(self, rows: Iterable[int], scores: bool = False) -> Iterator[tuple[int, Work]]:
        shown = self.shown.columns
        for row, work in super().works((row for row in rows if self.shown.rows[row]), scores):
            named: dict[str, Any] = {
                key: self._names(f"work.{key}").get(vars(work)[key]) for key in ("object", "plate", "family")
            }
            yield (
                row,
                replace(
                    work,
                    **named,
                    **self.shown_predictions({"predicted": work.predicted, "support": work.support}),
                    file="",
                    folders=[],
                    sets=None,
                    notes=None,
                    main_view=work.main_view and named["object"],
                    catalogue={column: cell for column, cell in work.catalogue.items() if column in shown},
                    iconclass={column: one for column, one in (work.iconclass or {}).items() if column in shown}
                    or None,
                ),
            )

    def shown_predictions(self, found: dict[str, Any]) -> dict[str, Any]:
        def is_shown(column: str, label: str) -> bool:
            return self.facet(f"either.{column}").code_of(label) is not None

        def kept(column: str, values: Any) -> Any:
            if isinstance(values, list):
                return [label for label in values if is_shown(column, label)]
            return {
                label: [one for one in value if self.find(one) is not None] if isinstance(value, list) else value
                for label, value in values.items()
                if is_shown(column, label)
            }

        parts = found.keys() & {"predicted", "support", "scores"}
        return found | {
            part: {column: kept(column, values) for column, values in found[part].items()} for part in parts
        }


class _PublicLog(Log):
    """Only the verdicts between shown works, without their notes and authors."""

    def __init__(self, snapshot: PublicSnapshot) -> None:
        super().__init__(snapshot._db)
        self._find = snapshot.find

    def _where(self, condition: str, *parameters: object) -> list[Decision]:
        return [
            replace(one, who="", undone=None, detail=one.detail | {"note": ""})
            for one in super()._where(f"kind = 'pair' AND {condition}", *parameters)
            if all(self._find(one.detail[role] or "") is not None for role in ("source", "query"))
        ]

    def latest(self, limit: int, offset: int = 0, work: str | None = None, who: str | None = None) -> list[int]:
        return []

    def photographs(self, digest: str | None = None) -> Iterator[Photograph]:
        return iter(())
