"""What is known of each picture and each label, laid out for the annotator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from indexer.annotation.features import Features, Kind
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from indexer.store import NONE, Snapshot
from indexer.store.labelling import Labelling
from indexer.store.postings import Postings
from mappings.arrays import Arrays, Floats, Integers, Vectors
from mappings.fields import NETWORK_BLOCKS

NAMES_VERSION = 3
BLOCKS: dict[Kind, tuple[str, ...]] = {"networks": NETWORK_BLOCKS, "words": ("words",)}


@dataclass(frozen=True, eq=False)
class Pictures:
    """What is annotated: the works in these rows, then any pictures from outside, given by their arrays."""

    snapshot: Snapshot
    kind: Kind
    rows: Integers
    visitors: Sequence[Arrays] = ()

    def features(self, works: Integers | slice = slice(None), blocks: Sequence[str] = ()) -> Features:
        """Of some of the works, and all the visitors."""
        found = {name: self.snapshot.vectors(name, self.rows[works]) for name in blocks or BLOCKS[self.kind]}
        if self.visitors:
            found = {name: np.vstack([block, *(one[name] for one in self.visitors)]) for name, block in found.items()}
        has_regions = self.kind == "networks" and "regions" in self.snapshot.steps_by_array
        return Features(self.kind, found, partial(self._regions, self.rows[works]) if has_regions else None)

    def _regions(self, rows: Integers, works: Integers) -> Vectors:
        visitors = [self.visitors[work - len(rows)]["regions"][None] for work in works[works >= len(rows)].tolist()]
        return np.concatenate([self.snapshot.vectors("regions", rows[works[works < len(rows)]]), *visitors])


def feature_kinds(snapshot: Snapshot) -> list[Kind]:
    """The kinds of features that the collection has, best first."""
    return [kind for kind, blocks in BLOCKS.items() if set(blocks) <= snapshot.steps_by_array.keys()]


def described_rows(snapshot: Snapshot, kind: Kind) -> Integers:
    """The works that have these features, in id order."""
    rows = snapshot.rows.in_id_order
    for block in BLOCKS[kind]:
        rows = rows[snapshot.slots(snapshot.steps_by_array[block])[rows] != NONE]
    return rows


def features_of(snapshot: Snapshot, kind: Kind, rows: Integers) -> Features:
    return Pictures(snapshot, kind, rows).features()


def problems_of(snapshot: Snapshot, rows: Integers, named: bool, to_learn: bool = True) -> dict[str, Problem]:
    """A problem for each label column that has labels, over these rows. `named` adds the vectors of their names.

    `to_learn` hides what is known of an object's further views: a verso or a detail need not show its subject.
    """
    labelling = snapshot.labelling()
    problems = {column: _problem(snapshot, labelling, column, rows) for column in snapshot.label_columns}
    further = np.isin(
        rows, np.append(snapshot.facet("work.main-view").rows_with("no"), snapshot.facet("work.blank").rows_with("yes"))
    )
    for problem in problems.values() if to_learn else ():
        problem.states[further] = UNKNOWN
    return {
        column: replace(problem, names=_names(snapshot, labelling, column, problem)) if named else problem
        for column, problem in problems.items()
        if problem.labels
    }


def name_vectors_of(snapshot: Snapshot, problems: dict[str, Problem]) -> dict[str, Floats]:
    labelling = snapshot.labelling()
    return {
        _name_key(snapshot, labelling.description(column, label)): vector
        for column, problem in problems.items()
        if problem.names is not None
        for label, vector in zip(problem.labels, problem.names, strict=True)
    }


def _problem(snapshot: Snapshot, labelling: Labelling, column: str, rows: Integers) -> Problem:
    present, rejected = (snapshot.facet(f"{group}.{column}") for group in ("labels", "rejected"))
    cells = snapshot.facet(f"catalogue.{column}") if column in snapshot.settings.labels else Postings()
    labels = tuple(sorted({*present.values, *labelling.added.get(column, ())}))
    one_of = bool(snapshot.settings.label_column(column).one_of)

    # A filled cell speaks against the catalogue's other labels, but not against those added since.
    filled, catalogued = np.unique(cells.rows), {labelling.catalogued(column, typed) for typed in cells.values}
    # Someone who chose one label chose it over all the others.
    chosen = np.fromiter(filter(None, map(snapshot.find, labelling.confirmed_works(column) if one_of else ())), int)
    places = np.full(snapshot.size, len(rows))  # the works that are not asked for share a spare place
    places[rows] = np.arange(len(rows))
    states = np.zeros((len(labels), len(rows) + 1), np.int8)
    for label, said in zip(labels, states, strict=True):
        for lacking in (filled if label in catalogued else filled[:0], chosen, rejected.rows_with(label)):
            said[places[lacking]] = ABSENT
        said[places[present.rows_with(label)]] = PRESENT
    return Problem(labels=labels, one_of=one_of, states=states[:, :-1].T)


def _names(snapshot: Snapshot, labelling: Labelling, column: str, problem: Problem) -> Floats:
    texts = [labelling.description(column, label) for label in problem.labels]
    found = {text: snapshot.predictions.name_vector(_name_key(snapshot, text)) for text in texts}
    if new := [text for text, vector in found.items() if vector is None]:
        from indexer.features.networks import SUBJECT_NETWORKS
        from indexer.features.pooling import name_vectors

        network, folder = SUBJECT_NETWORKS[snapshot.settings.network], snapshot.settings.model_path
        found |= zip(
            new,
            network.distinctive(name_vectors(new, partial(network.embed_texts, folder=folder)), folder),
            strict=True,
        )
    return np.array([found[text] for text in texts], np.float32)


def _name_key(snapshot: Snapshot, text: str) -> str:
    return f"{NAMES_VERSION}/{snapshot.settings.network}/{text}"
