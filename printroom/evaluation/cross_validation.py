"""Cross-validating the annotation methods on a collection's own labels, as in section 5 of Carneiro 2011."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from indexer.annotation.features import Features, Kind
from indexer.annotation.folds import scorable, split
from indexer.annotation.harmonic import build_graph
from indexer.annotation.harmonic.label_names import name_matches
from indexer.annotation.harmonic.outsiders import belonging
from indexer.annotation.measures import MEASURES, trial
from indexer.annotation.methods import METHODS, NEIGHBOURS, annotator
from indexer.annotation.problem import PRESENT, Problem
from indexer.errors import PrintroomError, did_you_mean
from indexer.pipeline.predict.problems import described_rows, feature_kinds, features_of, problems_of
from indexer.progress import Progress, no_progress
from indexer.store import Snapshot
from indexer.store.postings import Postings
from mappings.arrays import Floats, Integers
from printroom.evaluation.results import Evaluation as Evaluation
from printroom.evaluation.results import LabelFigures, MethodFigures
from search.query import listed

PROPAGATIONS = ("lp1", "lp10", "lp20")
TABLE = (*PROPAGATIONS, "rw", "ch", "ss", "rf", "svm", "harmonic")  # the paper's Table 1, then ours
CURVE_SHARES = (0.05, 0.1, 0.25, 0.5)  # of a fold's training works; the table's own figures end the curve
MAX_FOLDS = 100

Names = str | Iterable[str]


@dataclass(frozen=True)
class _Entry:
    """A row of the table, and the shares of the training works at which it is tried."""

    name: str
    kind: Kind
    shares: tuple[float, ...]

    @property
    def method(self) -> str:
        return "lp" if self.name.startswith("lp") else self.name

    @property
    def neighbours(self) -> int:
        return int(self.name.removeprefix("lp")) if self.method == "lp" else NEIGHBOURS


def evaluate(
    snapshot: Snapshot,
    *,
    methods: Names = (),
    features: Names = (),
    columns: Names = (),
    group: str | None = None,
    folds: int = 10,
    curve: bool = False,
    progress: Progress = no_progress,
) -> Evaluation:
    """Hide each fold's labels in turn, and measure how well each method finds them again. Nothing is written.

    By default every method is tried on every kind of features that the collection has, for all label columns. Works
    with the same value in the catalogue column `group` share a fold. `curve` also tries smaller training sets.
    """
    if not 2 <= folds <= MAX_FOLDS:
        raise PrintroomError(f"Cannot evaluate with {folds} folds. Choose from 2 to {MAX_FOLDS}.")
    entries = _entries(listed(methods), _kinds(snapshot, listed(features)), curve)
    kinds = list(dict.fromkeys(entry.kind for entry in entries))
    rows = described_rows(snapshot, kinds[0])
    rows = rows[np.isin(rows, described_rows(snapshot, kinds[-1]))]
    named = "networks" in kinds
    by_column = _chosen(problems_of(snapshot, rows, named), listed(columns))
    problems = list(by_column.values())
    states = np.hstack([problem.states for problem in problems])
    held_out = split(states, _groups(snapshot, group)[rows], folds)
    if not held_out:
        apart = f", from different values of {group!r}," if group else ""
        raise PrintroomError(
            f"Too few labels to evaluate: two folds{apart} each need a work known to have a label and one known to "
            "lack it. Label more works, or reject some suggestions."
        )

    known = np.random.default_rng(0).permutation(np.concatenate(held_out))
    training = [known[~np.isin(known, fold)] for fold in held_out]
    described = {kind: features_of(snapshot, kind, rows) for kind in kinds}
    done, total = count(), len(held_out) * sum(len(entry.shares) for entry in entries)
    table: list[MethodFigures] = []
    points: list[MethodFigures] = []
    per_label: list[LabelFigures] = []
    for entry in entries:
        annotate = annotator(entry.method, described[entry.kind], entry.neighbours)
        for share in entry.shares:
            shown = [works[: max(1, round(share * len(works)))] for works in training]
            trials = []
            for works, fold in zip(shown, held_out, strict=True):
                progress("Evaluating", next(done), total)
                trials.append(trial(annotate, problems, works, fold))
            size = round(np.mean([len(works) for works in shown]))
            overall = MethodFigures(**_figures(entry, np.nanmean(trials, axis=1)), training_works=size)
            points += [overall] if len(entry.shares) > 1 else []
        table.append(overall)
        per_label += _per_label(entry, by_column, np.array(trials))

    untested = int((~np.any([scorable(states[fold]) for fold in held_out], axis=0)).sum())
    notices = []
    if len(held_out) < folds:
        notices.append(f"Only {len(held_out)} folds: with more, one would have no label to test.")
    if untested:
        notices.append(f"Left out {untested:,} of the labels: no fold has works known both to have and to lack them.")
    outsiders = _outsiders(described[kinds[-1]], by_column)
    for column, share in outsiders.items():
        notices.append(
            f"{column}: about {share:.0%} of the collection is unlike anything labelled. The figures leave that out."
        )
    return Evaluation(len(known), len(held_out), table, per_label, points, notices, outsiders)


def _outsiders(features: Features, problems: Mapping[str, Problem]) -> dict[str, float]:
    """For each column that has unlabelled works, the share of the collection that is among them and an outsider."""
    unknown = {column: ~problem.states.any(axis=1) for column, problem in problems.items()}
    if not any(works.any() for works in unknown.values()):
        return {}
    graph = build_graph(features)
    return {
        column: float(
            ((1 - belonging(graph, problem.states, name_matches(features, problem))) * unknown[column]).mean()
        )
        for column, problem in problems.items()
        if unknown[column].any()
    }


def _kinds(snapshot: Snapshot, asked: Sequence[str]) -> list[Kind]:
    """Visual words come first, as the paper's."""
    present = feature_kinds(snapshot)[::-1]
    for kind in asked:
        if kind not in present:
            raise PrintroomError(f"The collection has no features called {kind!r}. {did_you_mean(kind, present)}")
    if not present:
        raise PrintroomError("The collection has no pictures to evaluate on. Run `printroom index` first.")
    return [kind for kind in present if kind in asked or not asked]


def _entries(methods: Sequence[str], kinds: Sequence[Kind], curve: bool) -> list[_Entry]:
    """Unless methods are named, the curve is drawn for the paper's method and for ours."""
    names = [name for typed in map(str.lower, methods) for name in (PROPAGATIONS if typed == "lp" else [typed])]
    for name in names:
        if name not in METHODS and not re.fullmatch(r"lp[1-9][0-9]{0,3}", name):
            raise PrintroomError(f"Cannot evaluate the method {name!r}. {did_you_mean(name, TABLE)}")
    pairs = [(name, kind) for kind in kinds for name in dict.fromkeys(names or TABLE)]
    drawn = pairs if names else [("ch", kinds[0]), ("harmonic", kinds[-1])]
    return [_Entry(*pair, (*CURVE_SHARES, 1) if curve and pair in drawn else (1,)) for pair in pairs]


def _chosen(problems: dict[str, Problem], columns: Sequence[str]) -> dict[str, Problem]:
    if not problems:
        raise PrintroomError("The collection has no labels to evaluate. Index with --labels COLUMN.")
    for column in columns:
        if column not in problems:
            raise PrintroomError(f"{column!r} is not a label column. {did_you_mean(column, problems)}")
    return {column: problems[column] for column in columns or problems}


def _groups(snapshot: Snapshot, column: str | None) -> Integers:
    """By row: a number that works with a value in common share. A cell that lists several values joins their groups."""
    if column is not None and column not in snapshot.settings.columns:
        suggestion = did_you_mean(column, snapshot.settings.columns)
        raise PrintroomError(f"Cannot group by {column!r}: the catalogue has no such column. {suggestion}")
    cells = Postings() if column is None else snapshot.facet(f"catalogue.{column}")
    first_with_value = np.repeat(cells.rows[cells.starts[:-1]], np.diff(cells.starts))
    links = coo_array((np.ones(len(cells.rows)), (cells.rows, first_with_value)), (snapshot.size, snapshot.size))
    return np.asarray(connected_components(links, directed=False)[1])


def _per_label(entry: _Entry, problems: Mapping[str, Problem], trials: Floats) -> Iterator[LabelFigures]:
    """From (folds, labels, measures)."""
    labels = [
        (column, label, int(examples))
        for column, problem in problems.items()
        for label, examples in zip(problem.labels, (problem.states == PRESENT).sum(axis=0), strict=True)
    ]
    for (column, label, examples), by_fold in zip(labels, trials.swapaxes(0, 1), strict=True):
        tested = by_fold[~np.isnan(by_fold[:, 0])]
        if len(tested):
            yield LabelFigures(**_figures(entry, tested), column=column, label=label, examples=examples)


def _figures(entry: _Entry, by_fold: Floats) -> dict[str, Any]:
    """The fields of `Figures`, from (folds, measures)."""
    fields: dict[str, Any] = {"method": entry.name, "features": entry.kind}
    for measure, values in zip(MEASURES, by_fold.T, strict=True):
        fields[measure] = float(values.mean())
        fields[f"{measure}_deviation"] = float(values.std(ddof=1)) if len(values) > 1 else None
    return fields
