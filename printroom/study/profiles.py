"""The colour of each work as numbers, and of each group as their mean. Every work weighs the same."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from indexer.features.colour.wheel import LEVELS, SHAPE, WARMTH_BY_HUE
from indexer.store import Snapshot
from mappings.arrays import Floats, Integers, Mask
from mappings.colour import HUES, LIGHTNESSES, VALUES

HUE_NAMES = (*HUES, "grey")
LEVEL_CENTRES = (np.arange(LEVELS) + 0.5) / LEVELS
LEVEL_NAMES = tuple(f"{100 * level // LEVELS}–{100 * (level + 1) // LEVELS}%" for level in range(LEVELS))
EXAMPLES = 6
_IS_WARM = np.interp(range(len(HUES)), list(WARMTH_BY_HUE), list(WARMTH_BY_HUE.values())) > 0


@dataclass(frozen=True)
class Profile:
    """One group's colour."""

    works: int
    histogram: Floats  # (13, 5, 5) by hue, saturation and luma; sums to 1
    counts: dict[str, dict[str, int]]  # facet → value → works
    typical: Integers  # positions of the works nearest to the histogram, nearest first


@dataclass(frozen=True)
class Colours:
    """The colour of n works."""

    histograms: Floats  # (n, 13, 5, 5)
    facets: dict[str, Mask]  # each (n, values of the facet)

    @classmethod
    def of(cls, snapshot: Snapshot, rows: Integers) -> Self:
        histograms = np.asarray(snapshot.vectors("colour-histogram", rows), np.float32).reshape(-1, *SHAPE)
        facets = {
            facet: snapshot.facet(f"colour.{facet}").matrix(values, snapshot.size)[rows]
            for facet, values in VALUES.items()
        }
        return cls(histograms, facets)

    def profile(self, members: Integers) -> Profile:
        histograms = self.histograms[members]
        mean = histograms.mean(axis=0, dtype=np.float64)
        distances = np.abs(histograms - mean).sum(axis=(1, 2, 3))
        counts = {
            facet: dict(zip(VALUES[facet], has[members].sum(axis=0).tolist(), strict=True))
            for facet, has in self.facets.items()
        }
        return Profile(len(members), mean, counts, members[np.argsort(distances, kind="stable")[:EXAMPLES]])

    def amounts(self) -> dict[str, Floats]:
        """What can be measured of each work, from 0 to 1: each (n,)."""
        hue, saturation, luma = (self.histograms.sum(axis=others) for others in ((2, 3), (1, 3), (1, 2)))
        return {
            "mean luma": luma @ LEVEL_CENTRES,
            "mean saturation": saturation @ LEVEL_CENTRES,
            "warm area": hue[:, :-1] @ _IS_WARM,
            "cold area": hue[:, :-1] @ ~_IS_WARM,
            "black, grey or white area": hue[:, -1],
            **{f"{name} area": share for name, share in zip(HUES, hue[:, :-1].T, strict=True)},
            **{f"{name} area": share for name, share in zip(LIGHTNESSES, luma.T, strict=True) if name != "middle"},
        }

    def traits(self) -> dict[str, Mask]:
        """What each work has or lacks: each (n,). Hues are left to `amounts`, which measures them."""
        return {
            f"{facet}: {value}": has
            for facet, matrix in self.facets.items()
            for value, has in zip(VALUES[facet], matrix.T, strict=True)
            if facet != "hues"
        }
