"""Each work's nearest neighbours, without comparing every work with every other.

A small collection is searched exhaustively, a block of rows at a time. A large one is divided into cells by k-means,
and each work looks only in the few cells nearest to it (an inverted file).
"""

from collections.abc import Callable

import numpy as np

from mappings.arrays import Floats, Integers
from mappings.vectors import to_unit

MAX_EXHAUSTIVE = 10_000  # works; beyond this the cells are quicker
CELL_SIZE = 256  # works in an average cell
LARGEST_CELL = 16 * CELL_SIZE  # a larger one, such as a heap of blank pages, is searched in parts
PROBES = 8  # cells in which each work looks
FITTED_PER_CELL = 32
FITTING_ROUNDS = 4
BLOCK_ROWS = 1024


def nearest_neighbours(vectors: Floats, count: int) -> tuple[Integers, Floats]:
    """The rows nearest to each of (works, dimensions) unit vectors, and their cosines, both (works, count).

    The nearest comes first, and a work is not its own neighbour. Places that cannot be filled hold -1 and -inf.
    """
    works = np.arange(len(vectors))
    nearest = Nearest(len(works), count)
    for seekers, members in [(works, works)] if len(works) <= MAX_EXHAUSTIVE else _cells(vectors):
        candidates = vectors[members]
        for rows in blocks_of(seekers):
            nearest.offer(rows, rows, members, vectors[rows] @ candidates.T)
    return nearest.works, nearest.cosines


def neighbours_after(
    origins: Integers, nearest: Integers, cosines: Floats, vectors: Callable[[Integers], Floats]
) -> tuple[Integers, Floats]:
    """The lists of `nearest_neighbours` after works have come and gone. A newcomer also enters the others' lists.

    `origins` has each work's former place, or -1 if it is new. `vectors` gives the unit vectors of some of the works.
    """
    everyone, found = np.arange(len(origins)), Nearest(len(origins), nearest.shape[1])
    new, moved_to = origins < 0, places_now(origins, len(nearest))
    intact = np.flatnonzero((moved_to[:-1] >= 0) & ((moved_to[nearest] >= 0) | (nearest < 0)).all(axis=1))
    found.works[moved_to[intact]], found.cosines[moved_to[intact]] = moved_to[nearest[intact]], cosines[intact]
    seeks = ~np.isin(everyone, moved_to[intact])  # the new, and those who lost a neighbour
    if seeks.sum() > MAX_EXHAUSTIVE:
        return nearest_neighbours(vectors(everyone), nearest.shape[1])
    seeking = [(block, vectors(block)) for block in blocks_of(everyone[seeks])]
    for members in blocks_of(everyone) if seeking else ():
        theirs = vectors(members)
        for seekers, own in seeking:
            between = own @ theirs.T
            offered = between[new[seekers]]
            gains = ~seeks[members] & (offered.max(axis=0, initial=-np.inf) > found.cosines[members, -1])
            if gains.any():
                found.offer(members[gains], members[gains], seekers[new[seekers]], offered.T[gains])
            found.offer(seekers, seekers, members, between)
    return np.where(np.isfinite(found.cosines), found.works, -1), found.cosines


def places_now(origins: Integers, before: int) -> Integers:
    """By former place, the present one or -1. A last -1 makes it map -1 to itself."""
    places = np.full(before + 1, -1, np.int32)
    places[origins[origins >= 0]] = np.flatnonzero(origins >= 0)
    return places


class Nearest:
    """The nearest works seen so far for each of several searches, the nearest first."""

    def __init__(self, searches: int, count: int) -> None:
        self.works = np.full((searches, count), -1, np.int32)
        self.cosines = np.full((searches, count), -np.inf, np.float32)

    def offer(self, searches: Integers, seekers: Integers, candidates: Integers, cosines: Floats) -> None:
        """Consider ascending candidates, spoiling their (seekers, candidates) cosines. No seeker finds itself."""
        own = np.searchsorted(candidates, seekers).clip(max=len(candidates) - 1)
        inside = np.flatnonzero(candidates[own] == seekers)
        cosines[inside, own[inside]] = -np.inf
        best, theirs = _largest(cosines, self.works.shape[1])
        self.merge(searches, candidates[best], theirs)

    def merge(self, searches: Integers, works: Integers, cosines: Floats) -> None:
        """Consider a few works for each search, which it has not seen before. Both are (searches, few)."""
        merged = np.hstack([self.cosines[searches], cosines])
        kept = np.argsort(-merged, axis=1, kind="stable")[:, : self.works.shape[1]]
        self.works[searches] = np.take_along_axis(np.hstack([self.works[searches], works]), kept, axis=1)
        self.cosines[searches] = np.take_along_axis(merged, kept, axis=1)


def blocks_of(places: Integers, size: int = BLOCK_ROWS) -> list[Integers]:
    """In parts whose vectors stay in the processor's cache."""
    return [places[start : start + size] for start in range(0, len(places), size)]


def _largest(values: Floats, count: int) -> tuple[Integers, Floats]:
    """The columns of each row's `count` largest values, largest first, and those values. It spoils `values`."""
    rows, columns, found = np.arange(len(values)), [], []
    for _ in range(min(count, values.shape[1])):  # for so few, argmax's vector instructions beat a partition
        columns.append(values.argmax(axis=1))
        found.append(values[rows, columns[-1]])
        values[rows, columns[-1]] = -np.inf
    return np.column_stack(columns), np.column_stack(found)


def _cells(vectors: Floats) -> list[tuple[Integers, Integers]]:
    """For each cell, the works that look in it and the works that lie in it, both ascending."""
    centres = _centres(vectors)
    home = _nearest_centres(vectors, centres, PROBES)
    seekers = [places // home.shape[1] for places in _grouped(home.ravel(), len(centres))]
    cells = []
    for looking, members in zip(seekers, _grouped(home[:, 0], len(centres)), strict=True):
        if len(members):
            parts = -(-len(members) // LARGEST_CELL)
            cells += [(looking[part::parts], members[part::parts]) for part in range(parts)]
    return cells


def _centres(vectors: Floats) -> Floats:
    sample = vectors[:: CELL_SIZE // FITTED_PER_CELL]
    centres = sample[::FITTED_PER_CELL]
    for _ in range(FITTING_ROUNDS):
        groups = _grouped(_nearest_centres(sample, centres, 1)[:, 0], len(centres))
        centres = to_unit(np.array([sample[group].sum(axis=0) for group in groups if len(group)]))
    return centres


def _nearest_centres(vectors: Floats, centres: Floats, count: int) -> Integers:
    """(vectors, count), the nearest first."""
    blocks = blocks_of(np.arange(len(vectors)))
    return np.concatenate([_largest(vectors[block] @ centres.T, count)[0] for block in blocks])


def _grouped(cells: Integers, count: int) -> list[Integers]:
    """The ascending places at which each cell's number occurs."""
    return list(np.split(np.argsort(cells, kind="stable"), np.cumsum(np.bincount(cells, minlength=count))[:-1]))
