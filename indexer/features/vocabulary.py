"""The vocabulary tree of Nistér and Stewénius, as Carneiro 2011 (section 4.2) uses it.

Three levels of k-means with ten branches each make 1 + 10 + 100 + 1,000 nodes. A picture is the histogram of the nodes
that its descriptors pass on their way down, with commonly visited nodes counting for less. Nodes are numbered level by
level: the children of node n are 10n + 1 to 10n + 10.

Centres are whole numbers, like descriptors, so every product is exact in float32, and neither the tree nor a walk
down it depends on the processor or the number of threads.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indexer.features.sift import DIMENSIONS, Descriptors
from mappings.arrays import Floats, Integers

BRANCHES = 10  # Carneiro 2011, section 4.2
NODES = 1 + BRANCHES + BRANCHES**2 + BRANCHES**3
INNER_NODES = NODES - BRANCHES**3

MAX_DESCRIPTORS = 64_000  # clustered: 64 to a leaf
ROUNDS = 10  # of k-means at each node
# In a tf-idf product a shared word is weighted twice, once for each picture; an intersection weights it only once.
ENTROPY_POWER = 2


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A fitted tree: `centres` is (1111, 128) and `weights` is (1111,), all above zero."""

    centres: Descriptors
    weights: Floats

    def histogram(self, descriptors: Descriptors) -> Floats:
        """A picture's (1111,) weighted visits to each node, which sum to one."""
        weighted = self.visits(descriptors).astype(np.float32) * self.weights
        return np.asarray(weighted / weighted.sum(), np.float32)

    def visits(self, descriptors: Descriptors) -> Integers:
        """How many of the descriptors pass through each node: (1111,)."""
        points = descriptors.astype(np.float32)
        centres, half_squares = self._centres_and_half_squares
        top = _children(0)
        branches = top.start + _nearest(points, centres[top])
        paths = [np.zeros_like(branches), branches]
        for branch in range(top.start, top.stop):
            # A branch's 100 leaves lie side by side, and one product with them all is quicker than ten small ones.
            members, twigs = points[branches == branch], _children(branch)
            leaves = slice(_children(twigs.start).start, _children(twigs.stop).start)
            twig = (members @ centres[twigs].T - half_squares[twigs]).argmax(axis=1)
            closeness = (members @ centres[leaves].T - half_squares[leaves]).reshape(-1, BRANCHES, BRANCHES)
            leaf = closeness[np.arange(len(members)), twig].argmax(axis=1)
            paths += [twigs.start + twig, leaves.start + BRANCHES * twig + leaf]
        return np.bincount(np.concatenate(paths), minlength=NODES)

    @cached_property
    def _centres_and_half_squares(self) -> tuple[Floats, Floats]:
        centres = self.centres.astype(np.float32)
        return centres, _half_squares(centres)


def fit_vocabulary(descriptors: Sequence[Descriptors]) -> Vocabulary:
    """Grow the tree from the descriptors of one or more pictures, an array for each."""
    chance = np.random.RandomState(0)
    pooled = np.concatenate(descriptors)
    reaching = {0: pooled[chance.permutation(len(pooled))[:MAX_DESCRIPTORS]].astype(np.float32)}
    centres = np.zeros((NODES, DIMENSIONS), np.uint8)
    for node in range(INNER_NODES):
        points, children = reaching.pop(node), _children(node)
        centres[children] = _cluster(points) if len(points) else centres[node]
        if children.start < INNER_NODES:
            nearest = _nearest(points, centres[children].astype(np.float32))
            reaching |= {children.start + child: points[nearest == child] for child in range(BRANCHES)}

    unweighted = Vocabulary(centres, np.ones(NODES, np.float32))
    visitors = sum(unweighted.visits(picture) > 0 for picture in descriptors)
    # ln(pictures / visitors), smoothed so that it is finite where no picture goes and above zero where all do.
    entropy = np.log((len(descriptors) + 1) / (visitors + 0.5))
    return Vocabulary(centres, np.asarray(entropy**ENTROPY_POWER, np.float32))


def _children(node: int) -> slice:
    return slice(BRANCHES * node + 1, BRANCHES * (node + 1) + 1)


def _cluster(points: Floats) -> Floats:
    """Ten whole-numbered centres by k-means, started from the first distinct ones of these shuffled points."""
    distinct = np.sort(np.unique(points.sum(axis=1), return_index=True)[1])
    centres = points[np.resize(distinct, BRANCHES)]
    for _ in range(ROUNDS):
        members = _nearest(points, centres) == np.arange(BRANCHES)[:, None]
        sizes = members.sum(axis=1, keepdims=True)
        means = np.rint(members.astype(np.float32) @ points / np.maximum(sizes, 1))
        centres = np.where(sizes > 0, means, centres).astype(np.float32)
    return centres


def _nearest(points: Floats, centres: Floats) -> Integers:
    """The number of the centre nearest to each point."""
    return np.asarray((points @ centres.T - _half_squares(centres)).argmax(axis=1))


def _half_squares(centres: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", centres, centres) / 2)
