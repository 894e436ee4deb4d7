"""What is known of each label of each work, laid out for the annotator."""

import numpy as np

from indexer.annotation.problem import ABSENT, PRESENT, Problem
from indexer.store.decisions import Labelling
from indexer.store.postings import Postings, stored_facets
from indexer.store.published import Published
from mappings.arrays import Integers


def label_columns(published: Published) -> list[str]:
    """The catalogue's label columns, then those that only decisions have."""
    groups = (facet.partition(".") for facet in stored_facets(published.db))
    decided = [column for group, _, column in groups if group in ("labels", "rejected")]
    return list(dict.fromkeys([*published.settings.labels, *decided]))


def problems_of(published: Published, rows: Integers) -> dict[str, Problem]:
    """A problem for each label column that has labels, over these rows."""
    labelling = Labelling(published.db, published.settings)
    problems = {column: _problem(published, labelling, column, rows) for column in label_columns(published)}
    return {column: problem for column, problem in problems.items() if problem.labels}


def _problem(published: Published, labelling: Labelling, column: str, rows: Integers) -> Problem:
    present, rejected = (Postings.of(published.db, f"{group}.{column}") for group in ("labels", "rejected"))
    cells = Postings.of(published.db, f"catalogue.{column}") if column in published.settings.labels else Postings()
    labels = tuple(present.values)
    one_of = published.settings.label_column(column).one_of

    # A filled cell speaks against the catalogue's other labels, but not against those added since.
    filled = np.zeros(published.size, bool)
    filled[cells.rows] = True
    if one_of:
        filled[present.rows] = True
    catalogued = {labelling.catalogued(column, typed) for typed in cells.values}
    absent = np.outer(filled, [label in catalogued for label in labels]) != 0

    states = np.zeros((len(rows), len(labels)), np.int8)
    states[(absent | rejected.matrix(labels, published.size))[rows]] = ABSENT
    states[present.matrix(labels, published.size)[rows]] = PRESENT
    return Problem(labels=labels, one_of=one_of, states=states)
