"""A column of very many labels is worked on in parts, and what is finished waits on disk."""

from collections.abc import Callable

from mappings.arrays import Floats

MAX_CELLS = 10_000_000  # works times labels in a part; learning takes about 50 bytes for each

Keep = Callable[[Floats], Floats]  # gives an equal array, which need not lie in memory


def in_memory(array: Floats) -> Floats:
    return array


def parts_of(works: int, labels: int) -> list[slice]:
    """Every so many labels, so that each part is a fair sample of the column."""
    count = min(-(-works * labels // MAX_CELLS), labels)
    return [slice(first, None, count) for first in range(count)]
