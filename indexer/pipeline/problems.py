"""What is known of each picture and each label, laid out for the annotator."""

from dataclasses import replace
from functools import partial

import numpy as np

from indexer.annotation.features import Features, Kind
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN, Problem
from indexer.store.database import Database
from indexer.store.decisions import Labelling
from indexer.store.postings import Postings
from indexer.store.published import NONE, Published
from mappings.arrays import Floats, Integers
from mappings.fields import NETWORK_BLOCKS

NAMES_VERSION = 2
_BLOCKS: dict[Kind, tuple[str, ...]] = {"networks": NETWORK_BLOCKS, "words": ("words",)}


def feature_kinds(published: Published) -> list[Kind]:
    """The kinds of features that the collection has, best first."""
    return [kind for kind, blocks in _BLOCKS.items() if set(blocks) <= published.steps_by_array.keys()]


def described_rows(published: Published, kind: Kind) -> Integers:
    """The works that have these features, in id order."""
    rows = published.rows.in_id_order
    for block in _BLOCKS[kind]:
        rows = rows[published.slots(published.steps_by_array[block])[rows] != NONE]
    return rows


def features_of(published: Published, kind: Kind, rows: Integers) -> Features:
    return Features(kind, {block: published.vectors(block, rows) for block in _BLOCKS[kind]})


def problems_of(published: Published, rows: Integers, named: bool, to_learn: bool = True) -> dict[str, Problem]:
    """A problem for each label column that has labels, over these rows. `named` adds the vectors of their names.

    `to_learn` hides what is known of an object's further views: a verso or a detail need not show its subject.
    """
    labelling = Labelling(published.db, published.settings)
    problems = {column: _problem(published, labelling, column, rows) for column in published.label_columns}
    further = np.isin(rows, Postings.of(published.db, "work.main-view").rows_with("no"))
    for problem in problems.values() if to_learn else ():
        problem.states[further] = UNKNOWN
    return {
        column: replace(problem, names=_names(published, labelling, column, problem)) if named else problem
        for column, problem in problems.items()
        if problem.labels
    }


def remember_names(db: Database, problems: dict[str, Problem]) -> None:
    """So that confirming a label need not load the text network."""
    labelling = Labelling(db, Published(db).settings)
    wanted = {
        _name_blob(labelling.description(column, label)): vector
        for column, problem in problems.items()
        if problem.names is not None
        for label, vector in zip(problem.labels, problem.names, strict=True)
    }
    stored = {f"name/{name}" for name in db.blob_names("name/")}
    for name in wanted.keys() - stored:
        db.save(name, {"vector": wanted[name]})


def _problem(published: Published, labelling: Labelling, column: str, rows: Integers) -> Problem:
    present, rejected = (Postings.of(published.db, f"{group}.{column}") for group in ("labels", "rejected"))
    cells = Postings.of(published.db, f"catalogue.{column}") if column in published.settings.labels else Postings()
    labels = tuple(sorted({*present.values, *labelling.added(column)}))
    one_of = published.settings.label_column(column).one_of

    # A filled cell speaks against the catalogue's other labels, but not against those added since.
    filled = np.zeros(published.size, bool)
    filled[cells.rows] = True
    catalogued = {labelling.catalogued(column, typed) for typed in cells.values}
    absent = np.outer(filled, [label in catalogued for label in labels]) != 0
    has = present.matrix(labels, published.size)
    if one_of:  # someone who chose one label chose it over all the others
        absent[list(filter(None, map(published.find, labelling.confirmed_works(column))))] = True

    states = np.zeros((len(rows), len(labels)), np.int8)
    states[(absent | rejected.matrix(labels, published.size))[rows]] = ABSENT
    states[has[rows]] = PRESENT
    return Problem(labels=labels, one_of=one_of, states=states)


def _names(published: Published, labelling: Labelling, column: str, problem: Problem) -> Floats:
    texts = [labelling.description(column, label) for label in problem.labels]
    found = {text: published.db.load(_name_blob(text), lambda stored: stored["vector"]) for text in texts}
    if new := [text for text, vector in found.items() if vector is None]:
        from indexer.features.networks import read_texts
        from indexer.features.pooling import name_vectors

        found |= zip(new, name_vectors(new, partial(read_texts, folder=published.settings.model_path)), strict=True)
    return np.array([found[text] for text in texts], np.float32)


def _name_blob(text: str) -> str:
    return f"name/{NAMES_VERSION}/{text}"
