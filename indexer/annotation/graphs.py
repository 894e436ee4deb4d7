"""The four graph methods of Carneiro 2011 (sections 4.3 to 4.6), for a batch of pictures at a time.

Each turns u, the (pictures, examples) similarities of eq. 8, into the mass that reaches each example. The adjacency of
eq. 9 differs for every picture, but only by a factor on each row: W = diag(u) A, where A(i, j) = s_y(i, j) s_x(i, j).
So whatever is costly is done once, on A. An example of weight w counts as w copies of itself.
"""

from collections.abc import Callable

import numpy as np

from mappings.arrays import Floats, Mask

STEPS = 10  # of a random walk (section 4.4)
ALPHA = 0.9  # eq. 13, where it is left open; a walk then lasts ten steps on average

Reach = Callable[[Floats], Floats]  # (pictures, examples) similarities to masses of the same shape


def label_propagation(weights: Floats, neighbours: int) -> Reach:
    """Eq. 10: the nearest examples, each by its similarity."""

    def reach(similarities: Floats) -> Floats:
        nearest = np.argpartition(-similarities, min(neighbours, len(weights)) - 1, axis=1)[:, :neighbours]
        near = np.zeros(similarities.shape, bool)
        np.put_along_axis(near, nearest, True, axis=1)
        return near * similarities * weights

    return reach


def combinatorial_harmonic(weights: Floats) -> Reach:
    """Eq. 18. Every neighbour of the one free node is known, so a walk ends at its first step, and A plays no part."""
    return lambda similarities: similarities * weights


def adjacency(similarities: Floats, has_label: Mask) -> Floats:
    """A, from (examples, examples) similarities with a zero diagonal, and the (examples, labels) of all columns.

    Every λ is one and Z_y counts the labels. Works with no label share that lack: the paper's all have a theme.
    """
    labels = np.column_stack([has_label, ~has_label.any(axis=1)]).astype(np.float32)
    return np.asarray(similarities * (labels @ labels.T) / has_label.shape[1], np.float32)


def random_walk(weights: Floats, edges: Floats) -> Reach:
    """The expected value of eq. 1, which the paper estimates from 100 walks.

    In eq. 11 the factor u cancels, so all pictures share P. A walk of k steps counts for the k-th root of eq. 2, which
    is a product over its steps; the sum over all such walks is therefore a product of matrices.
    """
    transitions = over_row_sums(edges * weights)
    roots = {length: np.float32(1 / length) for length in range(1, STEPS + 1)}
    steps = {length: transitions * edges**root for length, root in roots.items()}

    def reach(similarities: Floats) -> Floats:
        start, visits = over_row_sums(similarities * weights), np.zeros_like(similarities)
        for length, root in roots.items():
            arriving = similarities**root
            walks = start * arriving / weights.sum() ** root
            for _ in range(length - 1):
                walks = walks @ steps[length] * arriving
            visits += walks
        return visits

    return reach


def stationary_solution(weights: Floats, edges: Floats) -> Reach:
    """Eq. 13. With Â for A normalised as in eq. 12, S = √u Â / √u, and so v ∝ √u (I − αÂ)⁻¹ √u: one inverse for all."""
    degrees = (edges @ weights).astype(float)
    scale = np.divide(1, np.sqrt(degrees), out=np.zeros_like(degrees), where=degrees > 0)
    normalised = scale[:, None] * edges * scale * weights
    spreading = np.linalg.inv(np.eye(len(edges)) - ALPHA * normalised).T.clip(min=0).astype(np.float32)

    def reach(similarities: Floats) -> Floats:
        roots = np.sqrt(similarities)
        return np.asarray(roots @ spreading * roots * weights)

    return reach


def over_row_sums(masses: Floats) -> Floats:
    """Rows that sum to one; an empty row stays empty."""
    sums = masses.sum(axis=1, keepdims=True)
    return np.asarray(np.divide(masses, sums, out=np.zeros_like(masses), where=sums > 0))
