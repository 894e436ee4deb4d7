"""A work among its nearest neighbours, as a graph laid out by multidimensional scaling (the paper's Figure 4)."""

from typing import Any

import numpy as np

from indexer.store import Snapshot
from mappings.arrays import Floats
from mappings.vectors import to_unit
from mappings.work import Work
from search.backends.protocol import AllOf, Among, Backend, Not
from search.examples import example_rankers
from search.query import Query
from search.ranking import leading

NEIGHBOURS = 18
LINKS = 2  # besides the work, each neighbour is joined to this many of its own nearest
SPACING = 0.125  # between centres, across or down: a thumbnail of 0.1, and a gap
_PLACES = np.arange(SPACING / 2, 1 - SPACING / 2 + 1e-9, SPACING / 8)


def neighbourhood(snapshot: Snapshot, backend: Backend, row: int) -> dict[str, list[dict[str, Any]]]:
    """`nodes`, the work first, and `edges`. The neighbours are those that a search by this example lists first."""
    rankers = example_rankers(snapshot, Query(like=(snapshot.work(row).id,)))
    others = AllOf((Not(Among((row,))),))
    nearest = leading(rankers, backend, others, NEIGHBOURS)[:NEIGHBOURS].tolist()
    found = dict(snapshot.works([row, *nearest]))
    works, rows = list(found.values()), np.array(list(found))
    units = [to_unit(snapshot.vectors(ranker.space, rows)) for ranker in rankers]
    similarity = np.mean([unit @ unit.T for unit in units], axis=0, dtype=float).clip(-1, 1)
    nodes = [
        {name: getattr(work, name) for name in ("id", "file", "width", "height", "catalogue", "labels")}
        | {"x": x, "y": y}
        for work, (x, y) in zip(works, spread(scaled(similarity)).tolist(), strict=True)
    ]
    edges = [
        {
            "from": works[one].id,
            "to": works[other].id,
            "similarity": float(similarity[one, other]),
            "shared": _shared(works[one], works[other]),
        }
        for one, other in _links(similarity)
    ]
    return {"nodes": nodes, "edges": edges}


def scaled(similarity: Floats) -> Floats:
    """(works, 2) from (works, works) cosines, by classical scaling, with the first work at the origin."""
    centring = np.eye(len(similarity)) - 1 / len(similarity)
    values, vectors = np.linalg.eigh(centring @ similarity @ centring)
    points = np.zeros((len(similarity), 2))
    points[:, : len(values)] = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    return np.asarray(points - points[0])


def spread(points: Floats) -> Floats:
    """(works, 2) in 0..1. In order, each takes the free place nearest to its own, so the first has the centre."""
    wanted = 0.5 + points * (0.5 - _PLACES[0]) / np.maximum(np.abs(points).max(axis=0), 1e-6)
    free = np.stack(np.meshgrid(_PLACES, _PLACES), axis=-1).reshape(-1, 2)
    for point in wanted:
        point[:] = free[np.linalg.norm(free - point, axis=1).argmin()]
        free = free[np.abs(free - point).max(axis=1) >= SPACING]
    return np.asarray(wanted)


def _links(similarity: Floats) -> list[tuple[int, int]]:
    links = {(0, other) for other in range(1, len(similarity))}
    for one in range(1, len(similarity)):
        nearest = [other for other in np.argsort(-similarity[one]).tolist() if other not in (0, one)]
        links.update((min(one, other), max(one, other)) for other in nearest[:LINKS])
    return sorted(links)


def _shared(one: Work, other: Work) -> list[str]:
    return [label for column, labels in one.labels.items() for label in labels if label in other.labels.get(column, ())]
