"""How one work fits one view of the query, and what that says of the query as a whole."""

from typing import NamedTuple

import numpy as np

from indexer.matching.geometry import MIRROR, bounds, centres, is_sound, onto, send, shared_outline, with_perspective
from mappings.arrays import Floats, Mask
from search.sources.views import View

COVER_GRID = (20, 20)


class Alignment(NamedTuple):
    row: int
    score: float
    view: View
    transform: Floats  # (3, 3), from the view's unit square to the work's
    support: Floats  # (cells,), as in `Agreement`
    targets: Floats  # (cells, 2)

    @classmethod
    def of(cls, row: int, score: float, view: View, fit: Floats) -> Alignment:
        """From a map of the whole query, which may reverse it."""
        frame = MIRROR if np.linalg.det(fit) < 0 else np.eye(3)
        cells = view.patches.shape[0] * view.patches.shape[1]
        return cls(row, score, view._replace(frame=frame), fit @ frame, np.zeros(cells), np.zeros((cells, 2)))

    def widened(self) -> tuple[Floats, Floats]:
        """The query's frame, mirrored if the view is, and the map from there to the work.

        A perspective too steep to be carried that far keeps to the view's own frame.
        """
        whole = MIRROR if np.linalg.det(self.view.frame) < 0 else np.eye(3)
        transform = self.transform @ np.linalg.inv(self.view.frame) @ whole
        return (whole, transform) if is_sound(transform) else (self.view.frame, self.transform)

    def covered(self) -> Mask:
        """Which cells of a fine grid over the query fall within the work."""
        sent = send(self.transform @ np.linalg.inv(self.view.frame), centres(*COVER_GRID))
        return np.asarray(((sent > 0) & (sent < 1)).all(axis=1)).reshape(COVER_GRID)

    def straightened(self) -> tuple[Floats, Floats]:
        """Frames on the query and on the work that show what the two share, as the work shows it."""
        places = centres(*self.view.patches.shape[:2])
        exact = self._replace(transform=with_perspective(self.transform, places, self.targets, self.support))
        frame, transform = exact.widened()
        in_work = onto(*bounds(send(transform, shared_outline(transform))))
        return frame @ np.linalg.inv(transform) @ in_work, in_work
