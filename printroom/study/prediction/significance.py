"""Which parts of a picture tell most about its group.

A tile's significance is the mutual information between its label and the group, less what shuffled groups give, as a
share of the groups' entropy: 0 is chance. Intervals come from a jackknife, since a bootstrap's repeated works would
pass for information.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from indexer.store import NONE, Snapshot
from mappings.arrays import Floats, Integers, Mask
from printroom.study.prediction.sampling import SEED, Sample
from printroom.study.prediction.tiles import descriptors_of, label_tiles, tile_grid, tiles_of

SHUFFLES = 20
JACKKNIFE_PARTS = 20


@dataclass(frozen=True)
class TileSignificance:
    by_descriptor: dict[str, Floats]  # (rows, columns)
    overall: Floats  # their mean
    contrasts: list[tuple[str, float, float, float]]  # name, difference, and the ends of its 95% interval


def tile_significance(snapshot: Snapshot, rows: Integers, groups: list[str]) -> TileSignificance | None:
    """None without tiles, or with too few works to compare. One impression stands for each plate."""
    names = descriptors_of(snapshot)
    if not names:
        return None
    sample = Sample.of(snapshot, rows, groups, least=2)
    chosen = np.unique(sample.plates, return_index=True)[1]
    chosen = chosen[snapshot.slots(snapshot.steps_by_array[f"tiles-{names[0]}"])[sample.rows[chosen]] != NONE]
    if len(np.unique(sample.truth[chosen])) < 2:
        return None
    everything = np.ones(len(chosen), bool)
    labels = {name: label_tiles(name, tiles_of(snapshot, name, sample.rows[chosen]), everything) for name in names}
    return significance_of(labels, sample.truth[chosen], tile_grid(snapshot))


def significance_of(labels: dict[str, Integers], truth: Integers, grid: tuple[int, int]) -> TileSignificance:
    """From each descriptor's (works, tiles) labels."""
    from scipy.stats import entropy, t

    random = np.random.default_rng(SEED)
    parts = min(JACKKNIFE_PARTS, len(truth))
    part_of = random.permutation(len(truth)) % parts
    shuffles = [random.permutation(truth) for _ in range(SHUFFLES)]
    scores = {}
    for name, codes in labels.items():
        chance = np.mean([_information(codes, shuffled, part_of) for shuffled in shuffles], axis=0)
        scores[name] = (_information(codes, truth, part_of) - chance) / entropy(np.bincount(truth))
    overall = np.mean(list(scores.values()), axis=0)

    contrasts = []
    for name, first, second in _zones(*grid):
        differences = overall[:, first.ravel()].mean(axis=1) - overall[:, second.ravel()].mean(axis=1)
        whole = float(differences[0])
        margin = float(t.ppf(0.975, parts - 1) * np.sqrt((parts - 1) * differences[1:].var()))
        contrasts.append((name, whole, whole - margin, whole + margin))
    by_descriptor = {name: score[0].reshape(grid) for name, score in scores.items()}
    return TileSignificance(by_descriptor, overall[0].reshape(grid), contrasts)


def _information(labels: Integers, truth: Integers, part_of: Integers) -> Floats:
    """(1 + parts, tiles) of mutual information in nats: over all the works, then without each part in turn."""
    tiles = labels.shape[1]
    shape = (part_of.max() + 2, tiles, labels.max() + 1, truth.max() + 1)
    cells = np.ravel_multi_index((part_of[:, None] + 1, np.arange(tiles), labels, truth[:, None]), shape)
    left_out = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
    joint = left_out.sum(axis=0) - left_out
    counts = np.arange(len(truth) + 1)
    n_log_n = counts * np.log(np.maximum(counts, 1))
    works = joint.sum(axis=(2, 3))
    margins = n_log_n[joint.sum(axis=2)].sum(axis=2) + n_log_n[joint.sum(axis=3)].sum(axis=2)
    return np.asarray((n_log_n[joint].sum(axis=(2, 3)) + n_log_n[works] - margins) / works)


def _zones(rows: int, columns: int) -> Iterator[tuple[str, Mask, Mask]]:
    """The comparisons that the grid allows. A middle row or column belongs to neither half."""
    down, across = np.indices((rows, columns))
    left, upper = across < columns // 2, down < rows // 2
    centre = (down > 0) & (down < rows - 1) & (across > 0) & (across < columns - 1)
    for name, first, second in (
        ("left minus right", left, left[:, ::-1]),
        ("upper minus lower", upper, upper[::-1]),
        ("centre minus border", centre, ~centre),
    ):
        if first.any():
            yield name, first, second
