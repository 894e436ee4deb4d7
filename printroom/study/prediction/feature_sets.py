"""The thesis's feature sets. Each is a function that tabulates every work, fitted to the learning set alone."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from indexer.store import Snapshot
from mappings.arrays import Floats, Integers, Mask
from mappings.colour import HUES, LIGHTNESSES, VALUES
from mappings.work import Work
from printroom.study.prediction.sampling import Sample
from printroom.study.prediction.table import Attribute, Table, category, cut_shares
from printroom.study.prediction.tile_words import look_words, looks_of
from printroom.study.prediction.tiles import descriptors_of, label_tiles, tile_grid, tile_names, tiles_of

FeatureSet = Callable[[Mask], Table]

_SATURATIONS = ("greyish", "muted", "moderately saturated", "strong", "pure")
_SHARE_NAMES = {  # in the order of the histogram's axes
    "hue": [f"{hue}s" for hue in (*HUES, "grey")],
    "saturation": [f"{saturation} colours" for saturation in _SATURATIONS],
    "luma": [f"{lightness.replace('-', ' ')} tones" for lightness in LIGHTNESSES],
}
_LISTS = {"hues": "{} is {}a leading hue", "contrasts": "{} contrast is {}present"}
_QUALITIES = ("harmony", "temperature", "saturation", "lightness", "clarity")


def feature_sets(snapshot: Snapshot, sample: Sample) -> dict[str, FeatureSet]:
    sets = dict(_share_sets(snapshot.vectors("colour-histogram", sample.rows).astype(np.float32)))
    qualities = _qualities(sample.works)
    sets["harmonies and contrasts"] = lambda learning: qualities
    if names := descriptors_of(snapshot):
        looks = looks_of(*(tiles_of(snapshot, name, sample.rows) for name in ("colour-layout", "edge-histogram")))
        sets |= {f"{name} tiles": partial(_tiles, snapshot, sample.rows, name, looks) for name in names}
    return sets


def _share_sets(histograms: Floats) -> Iterator[tuple[str, FeatureSet]]:
    """From (works, 13, 5, 5) histograms."""
    shares = [histograms.sum(axis=others) for others in ((2, 3), (1, 3), (1, 2))]
    for (features, names), projection in zip(_SHARE_NAMES.items(), shares, strict=True):
        yield features, partial(cut_shares, projection, names)
    every_name = [name for names in _SHARE_NAMES.values() for name in names]
    yield "hue, saturation and luma", partial(cut_shares, np.hstack(shares), every_name)


def _qualities(works: list[Work]) -> Table:
    attributes, codes = [], []
    for quality in _QUALITIES:
        values = (*VALUES[quality], "unknown")
        attributes.append(category(f"the {quality}", values))
        codes.append([values.index(work.colour.get(quality) or "unknown") for work in works])
    for key, wording in _LISTS.items():
        for value in VALUES[key]:
            attributes.append(_presence(wording, value))
            codes.append([value in work.colour.get(key, ()) for work in works])
    return Table(attributes, np.column_stack(codes))


def _presence(wording: str, value: str) -> Attribute:
    return Attribute(2, False, lambda values: wording.format(value, "" if 1 in values else "not "))


def _tiles(snapshot: Snapshot, rows: Integers, name: str, looks: Floats, learning: Mask) -> Table:
    labels = label_tiles(name, tiles_of(snapshot, name, rows), learning)
    types = [f"of type {label + 1}" for label in range(labels.max() + 1)]
    for label in np.unique(labels[learning]):
        usual = np.median(looks[(labels == label) & learning[:, None]], axis=0)
        types[label] = f"{look_words(name, usual)} (type {label + 1})"
    return Table([category(f"the {place}", types) for place in tile_names(*tile_grid(snapshot))], labels)
