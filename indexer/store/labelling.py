"""The catalogue's labels, as the active decisions amend them.

A decision's `detail` has the names that were used, and its `refs` the identities of its `column` and `label`.

| Kind | Detail | Further refs |
| `label` | `present` | `replaced`: the labels that a confirmation in a one-of column took the place of |
| `add` | `description` | |
| `remove` | | |
| `rename` | `to` | `into`: the label that it merges with, or `alias`: the identity of a name that was free |
| `respell` | `to`: the catalogue's new name for the label or, without a label, for the column | `alias` |
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from indexer.reading.catalogue import iconclass
from indexer.store.log import NAMING, Decision, Json, Log
from indexer.store.settings import Settings
from indexer.store.vocabulary import Vocabulary, key_of
from mappings.fields import EMBEDDED, split_cell
from mappings.work import ByColumn

Spellings = Mapping[str, Sequence[str]]  # by column: its labels, each as the catalogue mostly spells it


class Labelling:
    def __init__(
        self,
        log: Log,
        settings: Settings,
        spellings: Spellings,
        rows: Sequence[int] | None = None,
        naming: Iterable[Decision] | None = None,
    ) -> None:
        """Given `rows`, only the decisions on those works are read. `naming` stands in for the log's."""
        self._log, self._rows, self._spellings, self.settings = log, rows, spellings, settings
        self._naming: list[Decision] = []
        self._labels: dict[str, Vocabulary] = {}
        self._columns = Vocabulary(settings.labels)
        naming = log.active(*NAMING) if naming is None else naming
        self.basis = settings.labels, spellings, naming  # while this stays the same, so does what each name means
        for decision in naming:
            self._replay(decision)

    def _replay(self, decision: Decision) -> None:
        detail, refs = decision.detail, decision.refs
        if detail["label"] is None:
            self._columns.respell(refs["column"], refs["alias"], detail["column"], detail["to"])
            self._labels.clear()
        else:
            self._columns.mention(refs["column"], detail["column"])
            self._naming.append(decision)
            if (column := self._column_of(decision)) in self._labels:
                _apply(decision, self._labels[column])

    def _vocabulary(self, column: str) -> Vocabulary:
        if column not in self._labels:
            self._labels[column] = Vocabulary(self._spellings.get(column, ()))
            for decision in self._naming:
                if self._column_of(decision) == column:
                    _apply(decision, self._labels[column])
        return self._labels[column]

    def _column_of(self, decision: Decision) -> str:
        return self._columns.name(decision.refs["column"], decision.detail["column"])

    def label_of(self, decision: Decision) -> tuple[str, str]:
        """Its column and label, by today's names."""
        column = self._column_of(decision)
        return column, self._vocabulary(column).name(decision.refs["label"], decision.detail["label"])

    def catalogued(self, column: str, typed: str) -> str:
        """The label that a value in a catalogue cell stands for."""
        labels = self._vocabulary(column)
        name = labels.name(labels.in_catalogue(typed), typed)
        return (":".join(iconclass.notations_in(name)) or name) if self.settings.has_notations(column) else name

    @cached_property
    def added(self) -> dict[str, dict[str, str]]:
        """By column, the labels that people made or described, each with its description or else its name."""
        found: dict[str, dict[str, str]] = {}
        for decision in self._naming:
            if decision.kind == "add" and self.label_of(decision) not in self.removed:
                column, label = self.label_of(decision)
                described = found.setdefault(column, {})
                described[label] = decision.detail["description"] or described.get(label, label)
        return found

    @cached_property
    def removed(self) -> set[tuple[str, str]]:
        """Adding a label again brings it back."""
        latest = {self.label_of(one): one.kind for one in self._naming if one.kind in ("add", "remove")}
        return {label for label, kind in latest.items() if kind == "remove"}

    def description(self, column: str, label: str) -> str:
        described = self.added.get(column, {}).get(label, label)
        if described == label and self.settings.has_notations(column) and (entry := iconclass.entry(label)):
            return entry["text"]["en"]
        return described

    @cached_property
    def _decided(self) -> dict[str | None, list[Decision]]:
        by_work = defaultdict(list)
        for decision in self._log.active("label", rows=self._rows):
            by_work[decision.work].append(decision)
        return by_work

    def confirmed_works(self, column: str) -> list[str]:
        """The works whose latest word on some label of this column is a confirmation."""
        return [work for work in self._decided if work and column in self.of(work, {})[0]]

    def stranded(self) -> dict[str, int]:
        """How many decisions there are on each label that neither the catalogue nor a person has made."""
        found: dict[str, int] = defaultdict(int)
        used = {column: {self.catalogued(column, one) for one in self._spellings[column]} for column in self._spellings}
        for decision in (decision for decisions in self._decided.values() for decision in decisions):
            column, label = self.label_of(decision)
            if (column, label) not in self.removed and not (
                label in used.get(column, ()) or label in self.added.get(column, ()) or column.startswith(EMBEDDED)
            ):
                found[f"{column}={label}"] += 1
        return dict(found)

    def of(self, work_id: str, cells: Mapping[str, str]) -> tuple[ByColumn, ByColumn]:
        """A work's labels and its rejected labels."""
        known = {
            column: {self.catalogued(column, typed): True for typed in split_cell(cells[column], how.separators)}
            for column, how in self.settings.labels.items()
            if column in cells
        }
        confirmed = set()
        for decision in self._decided.get(work_id, ()):
            column, label = self.label_of(decision)
            said, gone = known.get(column, {}), {key_of(label)}
            if (replaced := decision.refs.get("replaced")) is not None:
                gone |= {key_of(self._vocabulary(column).name(one, one)) for one in replaced}
                one_of = self.settings.label_column(column).one_of
                gone |= {key_of(other) for other in said if one_of or (column, other) in confirmed}
            kept = {other: has for other, has in said.items() if other == label or not has or key_of(other) not in gone}
            known[column] = kept | {label: decision.detail["present"]}
            confirmed.add((column, label))

        def those(wanted: bool) -> ByColumn:
            found = {
                column: [label for label in said if said[label] == wanted and (column, label) not in self.removed]
                for column, said in known.items()
            }
            return {column: labels for column, labels in found.items() if labels}

        return those(True), those(False)

    def refs(self, kind: str, detail: Json, cells: Mapping[str, str] | None = None) -> dict[str, Any]:
        """What the names in a decision stand for at present. `cells` are those of its work."""
        refs: dict[str, Any] = {"column": self._columns.identify(detail["column"], new=kind == "add")}
        column = self._columns.name(refs["column"], detail["column"])
        if detail["label"] is None:
            return refs | {"alias": self._columns.identify(detail["to"], new=True)}
        labels, how = self._vocabulary(column), self.settings.label_column(column)
        if kind == "respell":
            return refs | {"label": labels.in_catalogue(detail["label"]), "alias": key_of(detail["to"])}
        refs["label"] = labels.identify(detail["label"], new=kind == "add")
        if kind == "rename":
            target = labels.identify(detail["to"], new=True)
            refs["into" if target in labels.names else "alias"] = target
        elif detail.get("present") and how.one_of:
            catalogued = split_cell((cells or {}).get(column, ""), how.separators)
            refs["replaced"] = sorted({*map(labels.in_catalogue, catalogued)} - {refs["label"]})
        return refs

    def identified(self, log: Iterable[Decision], cells_of: Callable[[str], Mapping[str, str]]) -> list[Decision]:
        """A log with the `refs` that format 1 lacked, found by going through it from the start."""
        replay, found = Labelling(self._log, self.settings, self._spellings, naming=()), []
        for one in log:
            if not one.refs and one.kind in ("label", *NAMING):
                one = replace(one, refs=replay.refs(one.kind, one.detail, cells_of(one.work) if one.work else None))
            if one.kind in NAMING and one.state == "active":
                replay._replay(one)
            found.append(one)
        return found


def _apply(decision: Decision, labels: Vocabulary) -> None:
    detail, refs = decision.detail, decision.refs
    if decision.kind in ("add", "remove"):
        labels.mention(refs["label"], detail["label"])
    elif decision.kind == "respell":
        labels.respell(refs["label"], refs["alias"], detail["label"], detail["to"])
    elif "into" in refs:
        labels.join(refs["label"], refs["into"], detail["to"], chosen=True)
    else:  # the label keeps its identity, so decisions made from now on stay with it if this is undone
        labels.join(refs["alias"], refs["label"], detail["to"], chosen=True)
