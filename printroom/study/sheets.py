"""The study's tables: one observation to a row, ready for a pivot table. Shares run from 0 to 1."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, fields

import numpy as np

from indexer.store import Snapshot
from mappings.work import id_of
from printroom.study.differences import Difference
from printroom.study.profiles import HUE_NAMES, LEVEL_NAMES
from printroom.study.results import Findings

Table = Iterator[Sequence[object]]
_DECIMALS = 5


def tables_of(snapshot: Snapshot, findings: Findings) -> dict[str, Table]:
    ids = snapshot.rows.id
    tables = {
        "groups": _groups(snapshot, findings),
        "distributions": _distributions(findings),
        "hue-luma": _hue_against_luma(findings),
        "qualities": _qualities(findings),
        "differences": _table(
            [field.name for field in fields(Difference)],
            (astuple(one) for differences in findings.differences.values() for one in differences),
        ),
    }
    groups = findings.grouping.groups_by_row()
    placed = zip(findings.map.rows.tolist(), findings.map.cells.tolist(), strict=True)
    tables["map"] = _table(
        ["id", "group", "column", "line"], ([id_of(ids[row]), groups[row], *at] for row, at in placed)
    )
    return tables | _predictions(findings) | _tiles(findings)


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    yield headings
    for row in rows:
        yield [round(float(cell), _DECIMALS) if isinstance(cell, float | np.floating) else cell for cell in row]


def _groups(snapshot: Snapshot, findings: Findings) -> Table:
    ids = snapshot.rows.id[findings.grouping.rows]
    rows = ([name, one.works, list(map(id_of, ids[one.typical]))] for name, one in findings.profiles.items())
    return _table(["group", "works", "typical"], rows)


def _distributions(findings: Findings) -> Table:
    axes = (("hue", HUE_NAMES, (1, 2)), ("saturation", LEVEL_NAMES, (0, 2)), ("luma", LEVEL_NAMES, (0, 1)))
    rows = (
        [group, axis, name, share]
        for group, profile in findings.profiles.items()
        for axis, names, others in axes
        for name, share in zip(names, profile.histogram.sum(axis=others), strict=True)
    )
    return _table(["group", "axis", "bin", "share"], rows)


def _hue_against_luma(findings: Findings) -> Table:
    rows = (
        [group, HUE_NAMES[hue], LEVEL_NAMES[luma], share]
        for group, profile in findings.profiles.items()
        for (hue, luma), share in np.ndenumerate(profile.histogram.sum(axis=1))
    )
    return _table(["group", "hue", "luma", "share"], rows)


def _qualities(findings: Findings) -> Table:
    rows = (
        [group, facet, value, count, count / profile.works]
        for group, profile in findings.profiles.items()
        for facet, counts in profile.counts.items()
        for value, count in counts.items()
    )
    return _table(["group", "facet", "value", "works", "share"], rows)


def _predictions(findings: Findings) -> dict[str, Table]:
    trials, trial = findings.trials, ["features", "classifier"]
    accuracy = ([one.features, one.classifier, one.accuracy, *one.interval] for one in trials)
    confusion = (
        [one.features, one.classifier, one.groups[actual], one.groups[predicted], int(count)]
        for one in trials
        for (actual, predicted), count in np.ndenumerate(one.confusion)
    )
    rules = ([one.features, one.classifier, rule] for one in trials for rule in one.rules)
    tables = {
        "accuracy": _table([*trial, "accuracy", "low", "high"], accuracy),
        "confusion": _table([*trial, "group", "predicted", "works"], confusion),
        "rules": _table([*trial, "rule"], rules),
    }
    return tables if trials else {}


def _tiles(findings: Findings) -> dict[str, Table]:
    if findings.tiles is None:
        return {}
    rows = (
        [descriptor, line + 1, column + 1, significance]
        for descriptor, grid in {"overall": findings.tiles.overall, **findings.tiles.by_descriptor}.items()
        for (line, column), significance in np.ndenumerate(grid)
    )
    return {
        "tiles": _table(["descriptor", "row", "column", "significance"], rows),
        "tile-contrasts": _table(["contrast", "difference", "low", "high"], findings.tiles.contrasts),
    }
