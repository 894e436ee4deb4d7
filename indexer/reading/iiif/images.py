"""A canvas's picture at a fitting size: asked of its image service in a way that the service says it can answer."""

import math
from contextlib import suppress

import numpy as np

from indexer.errors import PictureError
from indexer.reading.iiif import FetchError, NotOfferedError
from indexer.reading.iiif.fetcher import Fetcher, Link
from indexer.reading.iiif.manifests import Canvas
from indexer.reading.iiif.values import Node, count_of, listed, nodes
from indexer.reading.pictures import jpeg_of, read_picture

SIDE = 1600  # pixels along the longer side: enough to find a borrowed figure, and a small part of a master's bytes
MAX_TURNED_SIDE, TURNED_QUALITY = 6000, 95
MAX_PICTURE_BYTES = 200_000_000


def fetch_picture(fetcher: Fetcher, canvas: Canvas, origin: Link) -> bytes:
    content = _as_served(fetcher, canvas, origin)
    return _turned(content, canvas.rotation) if canvas.rotation else content


def _turned(content: bytes, rotation: str) -> bytes:
    """Here and not by the service, as few can. A mirror comes first, and the angle is clockwise."""
    from PIL import Image, ImageOps

    try:
        image = Image.fromarray(read_picture(content, MAX_TURNED_SIDE).pixels)
    except PictureError as error:
        raise FetchError(str(error)) from error
    image = ImageOps.mirror(image) if rotation.startswith("!") else image
    image = image.rotate(-float(rotation.lstrip("!")), Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    return jpeg_of(np.asarray(image), MAX_TURNED_SIDE, TURNED_QUALITY)


def _as_served(fetcher: Fetcher, canvas: Canvas, origin: Link) -> bytes:
    """The picture that the manifest itself names is the last resort: it may be small, and is kept for good."""
    if not canvas.service:
        return _picture(fetcher, origin.to(canvas.picture))
    try:
        return _from_service(fetcher, origin.to(canvas.service))
    except NotOfferedError:
        if not canvas.picture:
            raise
    return _picture(fetcher, origin.to(canvas.picture))


def _from_service(fetcher: Fetcher, service: Link) -> bytes:
    def ask(request: str) -> bytes:
        return _picture(fetcher, service.to(f"{service.url}/{request}"))

    info: Node = {}
    with suppress(NotOfferedError):
        info, _ = fetcher.document(service.to(f"{service.url}/info.json"))
    *preferred, last = requests_for(info)
    for request in preferred:
        with suppress(NotOfferedError):
            return ask(request)
    try:
        return ask(last)
    except NotOfferedError:
        if not info.get("tiles"):
            raise
    from indexer.reading.iiif.tiles import stitched

    return stitched(info, SIDE, lambda region, *size: ask(f"{region}/{_spelt(info, *size)}/0/default.jpg"))


def _is_third(info: Node) -> bool:
    return "image/3" in str(info.get("@context")) or info.get("type") == "ImageService3"


def _spelt(info: Node, width: int, height: int) -> str:
    return f"{width},{height}" if _is_third(info) else f"{width},"


def requests_for(info: Node) -> list[str]:
    """What to ask of a service with this info.json, best first. Image API 1, 2 and 3 spell sizes differently."""
    context, profile = str(info.get("@context")), listed(info.get("profile"))
    quality = "native" if "image-api/1" in context or "image/1" in context else "default"
    whole = "max" if _is_third(info) else "full"
    width, height = count_of(info.get("width")), count_of(info.get("height"))
    offered = sorted((count_of(size.get("width")), count_of(size.get("height"))) for size in nodes(info.get("sizes")))
    offered = [size for size in offered if min(size)]
    sizes = [_spelt(info, *size) for size in offered if max(size) >= SIDE][:1]
    sizes += [whole, *(_spelt(info, *size) for size in offered[-1:])]
    if not width or not height:
        sizes.insert(0, f"!{SIDE},{SIDE}")
    elif any(word in f"{profile} {info.get('extraFeatures')}" for word in ("level1", "level2", "'sizeByW'")):
        scale = min(1, SIDE / max(width, height))
        for limits in (info, *nodes(profile)):
            widest = count_of(limits.get("maxWidth")) or math.inf
            tallest, area = count_of(limits.get("maxHeight")) or widest, count_of(limits.get("maxArea")) or math.inf
            scale = min(scale, widest / width, tallest / height, math.sqrt(area / (width * height)))
        sizes.insert(0, whole if scale == 1 else f"{max(1, int(round(width * scale, 6)))},")
    return [f"full/{size}/0/{quality}.jpg" for size in dict.fromkeys(sizes)]


def _picture(fetcher: Fetcher, link: Link) -> bytes:
    content = fetcher.get(link, MAX_PICTURE_BYTES).content
    if content[:100].lstrip()[:1] in (b"", b"<", b"{"):
        raise FetchError("gave a page instead of a picture; check that it needs no login")
    return content
