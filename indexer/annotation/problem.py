"""What an annotation method is given about one label column, and what it gives back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mappings.arrays import Floats, Mask

PRESENT = 1
ABSENT = -1
UNKNOWN = 0

type States = NDArray[np.int8]  # (works, labels) of PRESENT, ABSENT or UNKNOWN


@dataclass(frozen=True, eq=False)
class Problem:
    """One label column. A work has at most one of its labels if `one_of`, else any number.

    `states` is (works, labels). Each entry stands alone: a work may be known for one label and not the next, and a
    label may have positive examples only, or no known work at all.
    """

    labels: tuple[str, ...]
    one_of: bool
    states: States
    names: Floats | None = None  # (labels, dimensions): their names or descriptions, in the "subject" space

    def undecided(self) -> Mask:
        """(works, labels): where a label may be predicted. A new label can reach a work that already has another."""
        unknown: Mask = self.states == UNKNOWN
        return unknown


@dataclass(frozen=True, eq=False)
class Annotation:
    """A method's answer to a `Problem`. Both arrays are (works, labels).

    `scores` lie in 0..1, larger meaning likelier, and cover known works too. `predicted` is true only where the problem
    is undecided, and for at most one label of a work in a one-of problem.
    """

    scores: NDArray[np.float32]
    predicted: Mask
