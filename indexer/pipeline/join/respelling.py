"""Telling when the catalogue has given a label or a label column another name, so that decisions can follow.

Where the evidence is thin nothing is assumed, and the run lists the decisions that are left behind.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

import orjson

from indexer.pipeline.join.catalogues import columns_of, infer_column
from indexer.reading.catalogue.columns import Catalogue
from indexer.store.labelling import Labelling, Spellings
from indexer.store.records import Record
from indexer.store.settings import Settings
from indexer.store.vocabulary import key_of
from mappings.fields import split_cell
from mappings.text import fold, spellings_of, terms_of

MIN_LIKENESS = 0.8  # of two spellings, by difflib's ratio: "schip" and "ship" reach it, "Mary" and "Mark" do not


def renamed_columns(before: Settings, spellings: Spellings, catalogues: Sequence[Catalogue]) -> dict[str, str]:
    """For each label column whose heading is gone, a new one that is spelt alike or has most of its labels."""
    now, renamed = columns_of(catalogues), {}
    new = [column for column in now if column not in before.columns]
    for old in before.labels.keys() - now:
        known = set(map(key_of, spellings.get(old, ())))
        fitting = [column for column in new if fold(column) == fold(old)] or [
            column
            for column in new
            if 2 * len(known & {*map(key_of, infer_column(catalogues, column, before.labels[old])[1])}) > len(known)
        ]
        fitting = [column for column in fitting if column in before.chosen_labels] or fitting
        if len(fitting) == 1:
            renamed[old] = fitting[0]
    return renamed


def renamed_labels(
    before: Labelling,
    columns: tuple[str, str],
    labels: tuple[Sequence[str], Sequence[str]],
    works: Sequence[tuple[Record, Mapping[str, str]]],
) -> Iterator[tuple[str, str]]:
    """Each label that has left a column, with the one that most of its works have gained.

    `columns` and `labels` are the old and the new. `works` are as they were, each with its new cells.
    """
    old, new = ({key_of(label): label for label in side} for side in labels)
    gone, separators = old.keys() - new.keys(), before.settings.label_column(columns[0]).separators
    had, gained, vouched = Counter[str](), defaultdict[str, Counter[str]](Counter), set()
    for work, cells in works if gone else ():
        earlier = orjson.loads(work.catalogue)
        was, now = (
            {*map(key_of, split_cell(row.get(column, ""), separators))}
            for row, column in zip((earlier, cells), columns, strict=True)
        )
        for key in was & gone:
            had[key] += 1
            gained[key].update((now - was) & new.keys())
            # A cell that somebody had overruled may simply have been corrected.
            if before.catalogued(columns[0], old[key]) in before.of(work.id, earlier)[0].get(columns[0], ()):
                vouched |= {(key, other) for other in now - was}
    for key, counts in sorted(gained.items()):
        likeness = {other: SequenceMatcher(None, fold(key), fold(other)).ratio() for other in counts}
        leading = [other for other, count in counts.items() if 2 * count > had[key]]
        leading = [other for other in leading if likeness[other] >= MIN_LIKENESS] or leading
        if len(leading) == 1:
            (other,) = leading
            signs = (other not in old) + (counts[other] > 1) + (likeness[other] >= MIN_LIKENESS)
            if terms_of(spellings_of(key)[0]) == terms_of(spellings_of(other)[0]) != [] or (
                (key, other) in vouched and signs >= 2
            ):
                yield old[key], new[other]
