"""Iconclass notations for a picture, with no example: its likeness to their texts, pooled over each branch.

One text among thousands is often near by chance, but a whole branch of them seldom is. The texts' vectors come with
the package, as reading them takes a quarter of an hour. `benchmarks/iconclass.py` makes them and measures this.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mappings.arrays import Floats, Integers
from mappings.vectors import to_unit

VECTORS = Path(__file__).with_name("notations.npz")
SHARPNESS = 70  # per unit of cosine
# Iconclass is finest where art is richest. These are the powers of a notation's descendants, and of a branch's texts.
SIZE_POWER, BREADTH_POWER = 0.25, 0.3
PARENT_POWER = 0.3
MIN_BRANCH_SHARE = 0.25  # of its parent's evidence; with less, the parent is suggested
MIN_CHILD_SHARE = 0.6  # of its branch's evidence; with as much, the child is


@dataclass(frozen=True)
class _Tree:
    notations: list[str]
    vectors: Floats  # (notations, dimensions)
    weights: Floats
    branches: list[str]
    branch_of: Integers  # by notation
    parent_of: Integers  # by branch


def likely_notations(picture: Floats, neighbours: Floats, limit: int) -> list[str]:
    """Best first, from SigLIP's vectors of a picture and of those most like it, which together have an equal say."""
    tree = _tree()
    evidence = np.exp(SHARPNESS * to_unit(np.vstack([picture, neighbours])) @ tree.vectors.T) * tree.weights
    evidence /= evidence.sum(axis=1, keepdims=True)
    pooled = evidence[0] + evidence[1:].sum(axis=0) / max(len(neighbours), 1)
    by_branch = np.bincount(tree.branch_of, pooled)
    by_parent = np.bincount(tree.parent_of, by_branch)[tree.parent_of]
    found: list[str] = []
    for branch in np.argsort(-by_branch * by_parent**PARENT_POWER, kind="stable"):
        members = np.flatnonzero(tree.branch_of == branch)
        child = members[pooled[members].argmax()]
        name = tree.branches[branch]
        if pooled[child] >= MIN_CHILD_SHARE * by_branch[branch]:
            name = tree.notations[child]
        if by_branch[branch] < MIN_BRANCH_SHARE * by_parent[branch] and not any(n[:3] == name[:3] for n in found):
            name = name[:3]
        if len(found := [*found, name]) == limit:
            break
    return found


@cache
def _tree() -> _Tree:
    with np.load(VECTORS) as stored:
        notations = stored["notations"].tolist()
        vectors = stored["levels"] * stored["scales"][:, None] @ stored["basis"].astype(np.float32)
        sizes = stored["sizes"]
    # A doubled letter, as in 25FF, marks a variant and not a level.
    branches, branch_of = np.unique([one[: 4 + (one[2] == one[3:4])] for one in notations], return_inverse=True)
    weights = (sizes + 1) ** SIZE_POWER * np.bincount(branch_of)[branch_of] ** BREADTH_POWER
    parent_of = np.unique([one[:3] for one in branches], return_inverse=True)[1]
    return _Tree(notations, vectors, weights, branches.tolist(), branch_of, parent_of)
