"""A canvas's picture at a fitting size: asked of its image service in a way that the service says it can answer."""

import math
from contextlib import suppress
from typing import Any

from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetching import Fetcher, Link
from indexer.reading.iiif.manifests import Canvas
from indexer.reading.iiif.values import Node, listed, nodes

SIDE = 1600  # pixels along the longer side: enough to find a borrowed figure, and a small part of a master's bytes
MOST_PICTURE_BYTES = 200_000_000


def fetch_picture(fetcher: Fetcher, canvas: Canvas, origin: Link) -> bytes:
    """The picture that the manifest itself names is the last resort."""
    urls = [canvas.picture] if canvas.picture else []
    if canvas.service:
        info: Node = {}
        with suppress(FetchError):
            info, _ = fetcher.document(origin.to(f"{canvas.service}/info.json"))
        urls = [f"{canvas.service}/{request}" for request in requests_for(info)] + urls
    *preferred, last = dict.fromkeys(urls)
    for url in preferred:
        with suppress(FetchError):
            return _picture(fetcher, origin.to(url))
    return _picture(fetcher, origin.to(last))


def requests_for(info: Node) -> list[str]:
    """What to ask of a service with this info.json, best first. Image API 1, 2 and 3 spell sizes differently."""
    context, profile = str(info.get("@context")), listed(info.get("profile"))
    third = "image/3" in context or info.get("type") == "ImageService3"
    quality = "native" if "image-api/1" in context or "image/1" in context else "default"
    whole = "max" if third else "full"

    def spelt(width: int, height: int) -> str:
        return f"{width},{height}" if third else f"{width},"

    width, height = _number(info.get("width")), _number(info.get("height"))
    offered = sorted((_number(size.get("width")), _number(size.get("height"))) for size in nodes(info.get("sizes")))
    offered = [size for size in offered if min(size)]
    sizes = [spelt(*size) for size in offered if max(size) >= SIDE][:1]
    sizes += [whole, *(spelt(*size) for size in offered[-1:])]
    if not width or not height:
        sizes.insert(0, f"!{SIDE},{SIDE}")
    elif any(word in f"{profile} {info.get('extraFeatures')}" for word in ("level1", "level2", "'sizeByW'")):
        scale = min(1, SIDE / max(width, height))
        for limits in (info, *nodes(profile)):
            widest = _number(limits.get("maxWidth")) or math.inf
            tallest, area = _number(limits.get("maxHeight")) or widest, _number(limits.get("maxArea")) or math.inf
            scale = min(scale, widest / width, tallest / height, math.sqrt(area / (width * height)))
        sizes.insert(0, whole if scale == 1 else f"{max(1, int(round(width * scale, 6)))},")
    return [f"full/{size}/0/{quality}.jpg" for size in dict.fromkeys(sizes)]


def _number(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and value >= 1 else 0


def _picture(fetcher: Fetcher, link: Link) -> bytes:
    content = fetcher.get(link, MOST_PICTURE_BYTES).content
    if content[:100].lstrip()[:1] in (b"", b"<", b"{"):
        raise FetchError("gave a page instead of a picture; check that it needs no login")
    return content
