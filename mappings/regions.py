"""The overlapping squares of a picture that get a vector of their own, so that words can find small things."""

from mappings.work import Region

# By the width of the vectors, the side of each size of square as a share of the picture's, and how many lie across it.
# Either way they take under 15 kB.
_SIZES = {768: ((5 / 14, 4),), 1024: ((6 / 16, 3), (9 / 16, 2))}


def regions(dimensions: int, width: int, height: int) -> list[Region]:
    """Within a picture, or a grid of patches, of this size."""
    found = []
    for share, across in _SIZES[dimensions]:
        w, h = max(round(share * width), 1), max(round(share * height), 1)
        lefts, tops = ([round(room * at / (across - 1)) for at in range(across)] for room in (width - w, height - h))
        found += [(x, y, w, h) for y in tops for x in lefts]
    return found
