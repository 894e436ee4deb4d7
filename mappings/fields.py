"""The facets and vectors of a work. The embedded index, the Elasticsearch mapping, filters and export follow from here.

A facet's full name is `group.name`. The groups `work`, `colour` and `tiles` are fixed; the others have one facet for
each column of the user's catalogue, so their names are users' text and may hold anything, dots included.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Literal

from mappings import colour
from mappings.work import Work

LABEL_GROUPS = ("labels", "predicted", "either", "rejected")  # `either` is `labels` and `predicted` together
COLUMN_GROUPS = ("catalogue", *LABEL_GROUPS)
DESCRIPTORS = (
    "scalable-colour",
    "colour-layout",
    "colour-structure",
    "dominant-colour",
    "edge-histogram",
    "homogeneous-texture",
)
EMBEDDED = "embedded "  # begins the name of a column that comes from a picture's own XMP or IPTC
EMBEDDED_ROLES = {"title": "embedded title", "maker": "embedded creator", "subjects": "embedded keywords"}
MAIN_VIEW = ""  # no column has this name, so among a work's stored cells it can hold the file of its main view
OBJECT = " "  # likewise for the name of its object
ICONCLASS = "iconclass"  # the label column for notations, where the catalogue has none
MAX_VALUE_LENGTH = 500  # characters of a cell that tell facet values apart
CellValues = Callable[[str, str], list[str]]  # from a column and a cell to the values that it lists


@dataclass(frozen=True)
class Facet:
    values_of: Callable[[Work], Iterable[str]]
    vocabulary: tuple[str, ...] = ()  # values that are valid even when no work has them


def _colour_facet(name: str) -> Facet:
    def values_of(work: Work) -> list[str]:
        value = work.colour.get(name) or []
        return [value] if isinstance(value, str) else value

    return Facet(values_of, colour.VALUES[name])


def _tile_facet(descriptor: str) -> Facet:
    def values_of(work: Work) -> list[str]:
        rows = enumerate((work.tiles or {}).get(descriptor, []), 1)
        return [f"r{row}c{column}:{code}" for row, codes in rows for column, code in enumerate(codes, 1)]

    return Facet(values_of)


def _makers(work: Work, qualifier: str | None) -> list[str]:
    return sorted({f"{one['name']}"[:MAX_VALUE_LENGTH] for one in work.makers if one["qualifier"] == qualifier})


FIXED_FACETS = {
    "work.folder": Facet(lambda work: work.folders),
    "work.missing": Facet(lambda work: ["yes" if work.missing else "no"], ("yes", "no")),
    "work.made-by": Facet(lambda work: _makers(work, None)),
    "work.made-after": Facet(lambda work: _makers(work, "after")),
    "work.qualifier": Facet(lambda work: sorted({one["qualifier"] for one in work.makers if one["qualifier"]})),
    "work.main-view": Facet(lambda work: ["no" if work.main_view else "yes"], ("yes", "no")),
    "work.object": Facet(lambda work: filter(None, [work.object])),
    "work.blank": Facet(lambda work: ["yes" if work.blank else "no"], ("yes", "no")),
    "work.set": Facet(lambda work: work.sets or ()),
    "work.noted": Facet(lambda work: ["yes"] * bool(work.notes), ("yes",)),
    "work.plate": Facet(lambda work: filter(None, [work.plate])),
    "work.family": Facet(lambda work: filter(None, [work.family])),
    **{f"colour.{name}": _colour_facet(name) for name in colour.VALUES},
    **{f"tiles.{name}": _tile_facet(name) for name in DESCRIPTORS},
}


@dataclass(frozen=True)
class Space:
    """A kind of vector: signed bytes whose direction alone counts."""

    step: str  # the indexing step that makes it
    dimensions: int
    # Neighbours are found by cosine, then ordered by this.
    measure: Literal["cosine", "intersection", "transport", "descriptor"] = "cosine"
    for_examples: bool = True  # whether users may compare pictures by it
    large: int | None = None  # its dimensions with the large network


SPACES = {
    "words": Space("words", 1111, "intersection"),  # square roots of the visual-word histogram
    "colours": Space("swatches", 1125),  # which colours lie in each ninth of the picture
    "subject": Space("subject", 768, large=1024),  # SigLIP 2: what a picture shows, in the space of texts
    "composition": Space("structure", 768),  # DINOv2's class token beside its mean patch
    "layout": Space("structure", 1024, for_examples=False),  # shortlists sources: what lies where
    "motifs": Space("structure", 3072, for_examples=False),  # shortlists details: what is there, wherever it lies
    "hue": Space("colour", 13, "transport"),
    "saturation": Space("colour", 8, "transport"),
    "lightness": Space("colour", 8, "transport"),
    "harmony": Space("colour", 17),  # the scheme, whatever its key
    **{
        name: Space("descriptors", dimensions, "descriptor")
        for name, dimensions in zip(DESCRIPTORS, (65, 13, 65, 66, 81, 63), strict=True)
    },
}
NETWORK_STEPS = ("subject", "structure")
NETWORK_BLOCKS = ("subject", "variety", "composition")  # the arrays that labels are learnt from


def split_cell(cell: str, separators: str) -> list[str]:
    """The distinct values of a cell that may list several. Brackets and entities stay whole."""
    if not any(map(cell.__contains__, separators)):  # as is usual
        return [value] if (value := cell.strip()[:MAX_VALUE_LENGTH]) else []
    parts = re.findall(rf"(?:\([^()|]{{0,200}}\)|&#?\w{{1,10}};|[^{re.escape(separators)}])+", cell)
    return list(dict.fromkeys(value for part in parts if (value := part.strip()[:MAX_VALUE_LENGTH])))


def facet_values(work: Work, values_of: CellValues, only: tuple[str, ...] = ("",)) -> dict[str, list[str]]:
    """A work's non-empty facets whose full names begin as in `only`."""
    values = {name: list(facet.values_of(work)) for name, facet in _fixed_facets(only)}
    for column, cell in work.catalogue.items():
        if (name := f"catalogue.{column}").startswith(only):
            values[name] = values_of(column, cell)
    for group, columns in (("labels", work.labels), ("predicted", work.predicted), ("rejected", work.rejected)):
        for column, labels in columns.items():
            values[f"{group}.{column}"] = labels
    for column in work.labels.keys() | work.predicted.keys():
        values[f"either.{column}"] = work.labels.get(column, []) + work.predicted.get(column, [])
    for column, notations in (work.iconclass or {}).items():  # a notation stands for the broader ones too
        for name in values.keys() & {f"{group}.{column}" for group in COLUMN_GROUPS if group != "rejected"}:
            paths = (notations[value]["path"] if value in notations else [value] for value in values[name])
            values[name] = list(dict.fromkeys(chain(*paths)))
    return {name: found for name, found in values.items() if found and name.startswith(only)}


@lru_cache
def _fixed_facets(only: tuple[str, ...]) -> list[tuple[str, Facet]]:
    return [(name, facet) for name, facet in FIXED_FACETS.items() if name.startswith(only)]
