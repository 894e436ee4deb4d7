"""Why a work is among the results, in words."""

from collections.abc import Iterator, Sequence

from mappings.fields import LABEL_GROUPS, CellValues, facet_values
from mappings.text import notation_texts
from mappings.work import Work
from search.backends.protocol import Overlaps, Scored
from search.filters import Filter
from search.query import Match
from search.words import Words


def word_reason(work: Work, words: Words, match: Match) -> str:
    if match != "catalogue":
        return "the picture looks like the words" if match == "picture" else "the picture looks a little like the words"
    places = {**work.catalogue, **{column: " ".join(labels) for column, labels in work.labels.items()}}
    places["Iconclass"] = " ".join(notation_texts(work))
    places |= {"a note": " ".join(note["text"] for note in work.notes or ()), "a set": " ".join(work.sets or ())}
    return f"words in {', '.join(place for place, text in places.items() if words.are_in(text)) or 'the file name'}"


def filter_reasons(work: Work, filters: Sequence[Filter], values_of: CellValues) -> Iterator[str]:
    values = facet_values(work, values_of, tuple(one.field for one in filters))
    for one in filters:
        group, _, name = one.field.partition(".")
        if one.operator == "!=":
            yield f"{name} is not {one.typed or 'empty'}"
        elif isinstance(one.selection, Overlaps | Scored):
            yield f"{name} in {one.typed}"
        elif not one.typed and one.field not in values:
            yield f"no {name}"
        for value in one.values if one.operator != "!=" else ():
            if value in values.get(one.field, ()):
                yield f"{name}: {value}{_standing(work, name, value) if group in LABEL_GROUPS else ''}"


def _standing(work: Work, column: str, label: str) -> str:
    values = facet_values(work, lambda *_: [], ("labels.", "predicted."))
    if label in values.get(f"labels.{column}", ()):
        return " (catalogued)"
    return " (predicted)" if label in values.get(f"predicted.{column}", ()) else " (rejected)"
