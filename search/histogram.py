"""Round-numbered spans of years that cover a collection, for counting its works by date."""

from itertools import count

from search.backends.protocol import Overlaps

MAX_BINS = 45  # the round widths then give between 18 and 45


def date_bins(years: tuple[int, int] | None) -> list[Overlaps]:
    """They depend on no query, so a chart keeps its axis while the filters change."""
    if years is None:
        return []
    first, last = years
    widths = (digit * 10**power for power in count() for digit in (1, 2, 5))
    width = next(width for width in widths if last // width - first // width < MAX_BINS)
    return [Overlaps(start, start + width - 1) for start in range(first - first % width, last + 1, width)]
