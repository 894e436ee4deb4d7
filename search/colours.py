"""Ranking by colour values, each with a share and a place if wanted: `3a6ea5`, `ochre:40`, `blue@top`."""

import re
from dataclasses import dataclass

import numpy as np

from indexer.errors import QueryError, did_you_mean
from indexer.features.swatches import SIDE, likeness, zone_vector
from indexer.store import Snapshot
from mappings.arrays import Floats, Integers, Pixels
from mappings.colour import HUE_SWATCHES
from mappings.vectors import to_bytes, to_unit
from search.backends.protocol import Backend, Selection

SPACE, SAMPLES = "colours", "colour-samples"
SHORTLIST = 2000  # whatever the page, as zones say little about small shares
# The likeness up to which a sample is another colour, and from which it is this one. Without a floor, a canvas of
# brown would add up to a touch of red.
OTHER, SAME = 0.35, 0.85
# As they appear in paintings, where a screen's pure blue or red hardly does.
NAMES = HUE_SWATCHES | {
    "blue": "#4f7cb0",
    "green": "#4d7d45",
    "red": "#b52e24",
    "yellow": "#e3c53a",
    "ochre": "#c0913f",
    "brown": "#6b4526",
    "gold": "#c9a23f",
    "pink": "#e0a0a5",
    "black": "#111111",
    "grey": "#8a8a88",
    "white": "#f5f3ee",
}
_OTHER_SPELLINGS = {
    "gray": "grey",
    "ocher": "ochre",
    "center": "centre",
    "middle": "centre",
    "above": "top",
    "below": "bottom",
}
_FORM = re.compile(r"(?P<colour>[^:@]+)(?::(?P<percent>\d+(?:\.\d+)?)%?)?(?:@(?P<place>.+))?")

_ALONG = (np.arange(SIDE) + 0.5) / SIDE
_NEAR = np.interp(_ALONG, (0.3, 0.55), (1, 0))  # a place fades out just past the middle
_INNER = np.interp(np.abs(_ALONG - 0.5), (0.15, 0.3), (1, 0))
_DOWN, _ACROSS = {"top": _NEAR, "bottom": _NEAR[::-1]}, {"left": _NEAR, "right": _NEAR[::-1]}
PLACES = {
    **{name: np.outer(down, np.ones(SIDE)) for name, down in _DOWN.items()},
    **{name: np.outer(np.ones(SIDE), across) for name, across in _ACROSS.items()},
    "centre": np.outer(_INNER, _INNER),
    **{f"{first}-{second}": np.outer(_DOWN[first], _ACROSS[second]) for first in _DOWN for second in _ACROSS},
}


@dataclass(frozen=True, eq=False)
class ColourTarget:
    name: str
    colour: Pixels  # (3,)
    share: float | None  # of its place
    place: str | None

    @property
    def weights(self) -> Floats:
        """(SIDE, SIDE), summing to one."""
        weights = PLACES[self.place] if self.place else np.ones((SIDE, SIDE))
        return np.asarray(weights / weights.sum())

    def satisfaction(self, found: Floats) -> Floats:
        """In 0..1. Without a share, the more the better."""
        if self.share is None:
            return found
        return np.asarray(np.minimum(found, self.share) / np.maximum(found, self.share))


def parse_target(text: str) -> ColourTarget:
    parts = _FORM.fullmatch(text.strip().lower())
    if not parts:
        raise QueryError(f"{text!r} is not a colour. Write COLOUR[:PERCENT][@PLACE], such as 3a6ea5:40@top.")
    name, place = (_OTHER_SPELLINGS.get(typed, typed) for typed in (parts["colour"], parts["place"]))
    digits = NAMES.get(name, name).removeprefix("#")
    if not re.fullmatch("([0-9a-f]{3}){1,2}", digits):
        raise QueryError(f"{name!r} is neither a colour's name nor hexadecimal. {did_you_mean(name, NAMES)}")
    if place and place not in PLACES:
        raise QueryError(f"{place!r} is not a place. {did_you_mean(place, PLACES)}")
    if parts["percent"] and not 1 <= float(parts["percent"]) <= 100:
        raise QueryError(f"{text!r}: a share is a percentage from 1 to 100.")
    colour = np.frombuffer(bytes.fromhex(digits if len(digits) == 6 else re.sub("(.)", r"\1\1", digits)), np.uint8)
    return ColourTarget(
        name if name in NAMES else f"#{digits}", colour, float(parts["percent"] or 0) / 100 or None, place
    )


@dataclass(frozen=True, eq=False)
class ColourRanker:
    snapshot: Snapshot
    targets: list[ColourTarget]

    def head(self, backend: Backend, selection: Selection, depth: int) -> Integers:
        """Shortlisted by zones, then ordered by the samples. Targets multiply, so a picture must meet them all."""
        zones = [zone_vector(np.broadcast_to(one.colour, (SIDE, SIDE, 3)), one.weights) for one in self.targets]
        vector = np.sqrt([one.share or 0.5 for one in self.targets]) @ to_unit(np.array(zones))
        rows = backend.nearest(SPACE, to_bytes(vector), selection, SHORTLIST).rows
        rows = np.sort(rows[rows < self.snapshot.size])
        met = [one.satisfaction(found) for one, found in zip(self.targets, self._shares(rows), strict=True)]
        return np.asarray(rows[np.argsort(-np.prod(np.add(met, 1e-4), axis=0), kind="stable")][:depth])

    def explain(self, rows: Integers) -> list[str]:
        places = [f" at the {one.place}" if one.place else "" for one in self.targets]
        return [
            ", ".join(
                f"{share:.0%} {one.name}{place}" for one, place, share in zip(self.targets, places, shares, strict=True)
            )
            for shares in self._shares(rows).T
        ]

    def _shares(self, rows: Integers) -> Floats:
        """(targets, rows): how much of each target's place has its colour."""
        near = likeness(
            self.snapshot.vectors(SAMPLES, rows).view(np.uint8), np.array([one.colour for one in self.targets])
        )
        near = ((near - OTHER) / (SAME - OTHER)).clip(0, 1)
        return np.asarray(np.einsum("ryxw,wyx->wr", near, np.array([one.weights for one in self.targets], np.float32)))


def colour_rankers(snapshot: Snapshot, colours: tuple[str, ...]) -> list[ColourRanker]:
    targets = list(map(parse_target, colours))
    return [ColourRanker(snapshot, targets)] if targets and SPACE in snapshot.spaces else []
