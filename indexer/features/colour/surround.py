"""Find the work within its photograph, leaving out mounts, scanner borders, rulers and colour charts.

All of these are plain, and meet the work along a straight edge or, round a tondo, an ellipse. A painted background
may be as plain, but it ends at a figure's outline; a sky may end at a straight horizon, but it lies on one side only
and is no scanner's black or white. Differences are in 8-bit levels, in the channel that differs most.
"""

import cv2
import numpy as np

from indexer.features.colour.spaces import largest_channel
from mappings.arrays import Mask, Pixels

MAX_LAYERS = 4  # a chart, a scanner's bed and a double mount
MIN_SIDE = 24  # pixels: anything smaller is left whole
MIN_AREA = 0.2  # of the photograph, for the work
NOISE = 4  # what compression does to a plain area
MAX_UNEVENNESS = 20  # of a mount's grain and lighting
STRAY_SHARE = 0.04  # of a line of backdrop, for dust and pencil marks
EDGE_SHARE = 0.55  # of a straight edge must be visible: the work may match its mount in places
OVAL_SHARE = 0.8  # the same round a tondo, where a head or a fruit must not pass
OVAL_INSET = 0.97  # of its radius is kept: few are exact ellipses
RINGING = 0.5  # of an edge's height, at most
VIVID_BACKDROP = 40  # between its channels
COLOUR_BLEED = 2  # pixels by which JPEG spreads such a colour into the work
MAX_STRIP = 0.3  # of the photograph, for a chart or ruler
STEP = 12  # across the edge of a strip
PLAIN_RULER = 0.9  # of its area; the side of a woodcut is as black and white, but busier
BLACK, WHITE = 28, 232
CHART_HUES = 5  # of twelve; a chart has at least red, yellow, green, cyan, blue and magenta


def without_surround(pixels: Pixels) -> Pixels:
    """Return the part of the picture that is the work itself."""
    least_size = MIN_AREA * pixels.size
    for _ in range(MAX_LAYERS):
        if min(pixels.shape[:2]) < MIN_SIDE:
            break
        inner = _inside_backdrop(pixels)
        if not least_size <= inner.size < pixels.size:
            inner = _without_strips(pixels)
        if not least_size <= inner.size < pixels.size:
            break
        pixels = np.ascontiguousarray(inner)
    return pixels


def _difference(first: Pixels, second: Pixels) -> Pixels:
    return largest_channel(np.maximum(first, second) - np.minimum(first, second))


def _inside_backdrop(pixels: Pixels) -> Pixels:
    """Cut out the largest rectangle lying on a backdrop of one colour, if there is one."""
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    backdrop = np.sort(rim, axis=0, kind="stable")[len(rim) // 2]
    unevenness = int(np.median(_difference(rim, backdrop)))
    if unevenness > MAX_UNEVENNESS / 2:
        return pixels
    tolerance = min(NOISE + 3 * unevenness, MAX_UNEVENNESS)
    distance = _difference(pixels, np.tile(backdrop, (pixels.shape[1], 1)))
    covered = distance > tolerance

    columns = _fullest_run(covered)
    rows = _fullest_run(covered[:, columns].T)
    columns = _fullest_run(covered[rows])
    sheet = covered[rows, columns]
    if min(sheet.shape) < MIN_SIDE * 2 // 3 or sheet.sum() < covered.sum() / 2:
        return pixels
    if _is_oval(sheet):
        return _unless_plain(_squared(pixels[rows, columns]), pixels)

    height, width = covered.shape
    framed = np.array([rows.start > 0, rows.stop < height, columns.start > 0, columns.stop < width])
    inside = distance[rows, columns]
    depths = np.array([_edge_depth(lines, tolerance) for lines in (inside, inside[::-1], inside.T, inside.T[::-1])])
    straight = framed & (depths >= 0)
    # Edges that face each other, or three of the four: one or two alone may be a horizon and a wall.
    if not (straight[:2].all() or straight[2:].all()) or (framed.sum() == 3 and straight.sum() < 3):
        return pixels
    bleed = COLOUR_BLEED if np.ptp(backdrop) > VIVID_BACKDROP else 0
    top, bottom, left, right = np.where(straight, depths + bleed, 0)
    inner = pixels[rows.start + top : rows.stop - bottom, columns.start + left : columns.stop - right]
    return _unless_plain(inner, pixels)


def _unless_plain(inner: Pixels, pixels: Pixels) -> Pixels:
    """One plain field on another is an abstract picture."""
    middle = inner[len(inner) // 2, inner.shape[1] // 2]
    return pixels if (_difference(inner[::4, ::4], middle) <= NOISE).mean() > 0.9 else inner


def _is_oval(covered: Mask) -> bool:
    """Whether the work fills the ellipse within these bounds, and leaves the corners bare."""
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in covered.shape)
    radius = np.hypot(down[:, None], across)
    return bool(covered[radius > 1.06].mean() < STRAY_SHARE and covered[abs(radius - 0.95) < 0.03].mean() > OVAL_SHARE)


def _squared(pixels: Pixels) -> Pixels:
    """Spread the ellipse over a rectangle, keeping the shares of its area (Shirley and Chiu 1997)."""
    height, width = pixels.shape[:2]
    across, down = np.meshgrid(*((np.arange(side) + 0.25) * 2 / side - 1 for side in (width - 1, height - 1)))
    wide = abs(across) > abs(down)
    radius, along = np.where(wide, across, down), np.where(wide, down, across)
    angle = np.pi / 4 * along / radius
    turn = np.where(wide, angle, np.pi / 2 - angle)
    x, y = (1 + OVAL_INSET * radius * part(turn) for part in (np.cos, np.sin))
    return np.asarray(pixels[(y * height / 2).astype(np.intp), (x * width / 2).astype(np.intp)])


def _fullest_run(covered: Mask) -> slice:
    """Of the runs of columns that bare backdrop separates, return the one with most in it."""
    counts = np.count_nonzero(covered, axis=0)
    occupied = np.concatenate([[False], counts > STRAY_SHARE * len(covered), [False]])
    runs = [slice(start, stop) for start, stop in np.flatnonzero(np.diff(occupied)).reshape(-1, 2)]
    return max(runs, key=lambda run: counts[run].sum(), default=slice(0, len(counts)))


def _edge_depth(distances: Pixels, tolerance: int) -> int:
    """Return how many lines blur and tilt take up before the work starts, or -1 if its edge is not straight."""
    lines = distances[: 3 + len(distances) // 30]
    shares, means = (lines > tolerance).mean(axis=1), lines.mean(axis=1)
    if shares.max() < EDGE_SHARE:
        return -1
    # Compression rings beside an edge, so a line must also be nearly as far from the backdrop as the next.
    rising = np.append(means[:-1] < RINGING * means[1:], False)
    return int(np.argmax((shares >= 0.9 * shares.max()) & ~rising))


def _without_strips(pixels: Pixels) -> Pixels:
    """Cut off borders, rulers and charts that run along a side."""
    turned = np.asarray(cv2.transpose(pixels), np.uint8)
    top, bottom, left, right = map(_strip_depth, (pixels, pixels[::-1], turned, turned[::-1]))
    return pixels[top : len(pixels) - bottom, left : len(turned) - right]


def _strip_depth(lines: Pixels) -> int:
    """Return how many of the first lines of (lines, length, 3) belong to a border, ruler or chart."""
    outer = lines[: int(MAX_STRIP * len(lines))]
    steps = _difference(outer[2:], outer[:-2])
    edges = np.count_nonzero(steps > STEP, axis=1) > EDGE_SHARE * steps.shape[1]
    # An edge shows in two or three lines in a row; try the first of each, from the innermost out.
    for edge in np.flatnonzero(edges & ~np.concatenate([[False], edges[:-1]]))[::-1]:
        strip = outer[: edge + 1]
        if edge and (steps[:edge] <= NOISE).mean() > 0.5 and _is_chart(strip):
            return int(edge) + 2 + COLOUR_BLEED
        plain = (steps[:edge] <= STEP).mean() if edge else (np.ptp(strip, axis=1) <= STEP).all()
        if plain > PLAIN_RULER and _is_black_and_white(strip):
            return int(edge) + 2
    return 0


def _is_black_and_white(strip: Pixels) -> bool:
    brightest, darkest = largest_channel(strip), 255 - largest_channel(255 - strip)
    grey = brightest - darkest <= STEP
    black, white = (grey & (brightest <= BLACK)).mean(), (grey & (darkest >= WHITE)).mean()
    return bool(grey.mean() > 0.95 and black + white > 0.7)


def _is_chart(strip: Pixels) -> bool:
    hue, saturation, value = cv2.cvtColor(np.ascontiguousarray(strip), cv2.COLOR_RGB2HSV).reshape(-1, 3).T
    vivid = np.bincount((hue[(saturation > 100) & (value > 90)].astype(int) + 7) // 15 % 12, minlength=12)
    return bool(np.count_nonzero(vivid > 0.015 * len(hue)) >= CHART_HUES)
