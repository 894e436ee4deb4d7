"""Round-numbered spans of years that cover a collection, for counting its works by date."""

from itertools import count

import numpy as np

from indexer.store.published import Rows
from mappings.work import OPEN_END
from search.backends.protocol import Overlaps

MOST_BINS = 45  # ours: the round widths then give between 18 and 45


def date_bins(rows: Rows) -> list[Overlaps]:
    """They depend on no query, so a chart keeps its axis while the filters change."""
    dated = rows.dated & rows.live
    ends = np.concatenate([rows.earliest[dated], rows.latest[dated]])
    years = ends[np.abs(ends) < OPEN_END]
    if len(years) == 0:
        return []
    first, last = int(years.min()), int(years.max())
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    width = next(width for width in widths if last // width - first // width < MOST_BINS)
    return [Overlaps(start, start + width - 1) for start in range(first - first % width, last + 1, width)]
