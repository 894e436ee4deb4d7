"""Everything that a study finds, gathered once for the report and the tables alike."""

from dataclasses import dataclass, field

import numpy as np

from indexer.progress import Progress
from indexer.store import Snapshot
from mappings.arrays import Integers
from printroom.study.differences import MIN_WORKS, Difference, find_differences
from printroom.study.groups import Grouping
from printroom.study.maps import Map, map_of
from printroom.study.prediction import TileSignificance, Trial, predict_groups, tile_significance
from printroom.study.profiles import Colours, Profile

FOLDS = 3  # as in the thesis
MAX_DRAWN = 40  # groups: the tables have them all
MAX_MAPPED = 900  # works


@dataclass
class Findings:
    grouping: Grouping
    profiles: dict[str, Profile]
    differences: dict[str, list[Difference]]
    repeats: int  # impressions that the differences leave out
    drawn: list[str]  # the groups that the report shows
    map: Map
    trials: list[Trial] = field(default_factory=list)
    tiles: TileSignificance | None = None

    @property
    def predicted_works(self) -> int:
        return int(self.trials[0].confusion.sum()) if self.trials else 0

    @property
    def notices(self) -> list[str]:
        """What was left out, and what was counted twice."""
        by, works, groups = self.grouping.by, len(self.grouping.rows), len(self.profiles)
        several, small = int((self.grouping.memberships > 1).sum()), groups - len(self.differences)
        lines = {
            f"Works left out for having no {by}: {self.grouping.left_out:,}.": self.grouping.left_out,
            f"Works in several groups, counted in each but not predicted: {several:,}.": several,
            f"The report draws the {MAX_DRAWN} largest of {groups:,} groups. The tables describe them all.": (
                groups > MAX_DRAWN
            ),
            f"Groups not compared, as that takes {MIN_WORKS} works inside and as many outside: {small:,}.": small,
            f"Repeats of a plate or picture, drawn but not compared: {self.repeats:,}.": self.repeats,
            f"Prediction uses {self.predicted_works:,} of the {works:,} works.": 0 < self.predicted_works < works,
        }
        return [line for line, applies in lines.items() if applies]


def examine(snapshot: Snapshot, grouping: Grouping, map_by: str | None, tiles: bool, progress: Progress) -> Findings:
    drawn = grouping.largest(MAX_DRAWN)
    progress("Laying out the map", 0, 0)
    grid_map = map_of(snapshot, _sample(grouping, drawn), map_by)
    progress("Comparing groups", 0, 0)
    colours = Colours.of(snapshot, grouping.rows)
    profiles = {name: colours.profile(members) for name, members in grouping.members.items()}
    witnesses = grouping.one_per_plate(snapshot.facet("work.plate"))
    repeats = len(grouping.rows) - len(witnesses.rows)
    findings = Findings(grouping, profiles, _differences(snapshot, witnesses), repeats, drawn, grid_map)
    rows, groups = grouping.exclusive(drawn, FOLDS)
    if len(set(groups)) > 1:
        findings.trials = predict_groups(snapshot, rows, groups, progress, folds=FOLDS)
        findings.tiles = tile_significance(snapshot, rows, groups) if tiles else None
    return findings


def _differences(snapshot: Snapshot, grouping: Grouping) -> dict[str, list[Difference]]:
    colours = Colours.of(snapshot, grouping.rows)
    # That warm works are named warm is no finding.
    traits = {name: has for name, has in colours.traits().items() if grouping.field != f"colour.{name.split(':')[0]}"}
    return find_differences(colours.amounts(), traits, grouping.members)


def _sample(grouping: Grouping, names: list[str]) -> Integers:
    """Works of these groups at even steps through their ids, which are hashes."""
    positions = np.unique(np.concatenate([grouping.members[name] for name in names]))
    steps = np.linspace(0, len(positions) - 1, min(len(positions), MAX_MAPPED)).round().astype(int)
    return np.asarray(grouping.rows[positions[steps]])
