"""Through a collection, its pages and its parts, to every canvas. Each address is asked for once, so loops end."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.progress import Progress
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetcher import Fetcher, Link
from indexer.reading.iiif.manifests import Canvas, canvases_of
from indexer.reading.iiif.values import Node, id_of, nodes, type_of
from indexer.reading.iiif.zones import Zone

MAX_DEPTH = 10  # of collections within collections
MAX_DOCUMENTS = 100_000
MAX_CANVASES = 200_000


class Found(NamedTuple):
    canvas: Canvas
    manifest: str  # the address under which it is listed
    origin: Link


@dataclass
class Walk:
    zone: Zone  # of the address at which it began
    found: list[Found] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # address → cause
    without_pictures: list[str] = field(default_factory=list)
    listed_all: bool = True  # False if what is unread may be a collection, whose manifests are then unknown


def walk(fetcher: Fetcher, start: Link, progress: Progress) -> Walk:
    """Raises FetchError if the first document cannot be had, or if the whole is past a limit."""
    result = Walk(start.reach)
    waiting, seen = deque([(start, "", 0)]), {start.url}
    while waiting:
        progress("Reading manifests", len(seen) - len(waiting), len(seen))
        link, expected, depth = waiting.popleft()
        try:
            if depth > MAX_DEPTH:
                raise FetchError(f"lies more than {MAX_DEPTH} collections deep; index it by its own address")
            document, origin = fetcher.document(link)
            if type_of(document) not in ("Manifest", "Collection", "CollectionPage"):
                raise FetchError("is not a IIIF manifest or collection; give the address of one")
        except FetchError as error:
            if link is start:
                raise
            result.unread[link.url] = str(error)
            result.listed_all &= expected == "Manifest"
            continue
        if type_of(document) == "Manifest":
            found = [Found(canvas, link.url, origin) for canvas in canvases_of(document)]
            result.found += found
            result.without_pictures += [] if found else [link.url]
        else:
            for member, kind, step in _members(document):
                if (inner := origin.to(member)).url not in seen:
                    seen.add(inner.url)
                    waiting.append((inner, kind, depth + step))
        total = document.get("total")
        if max(len(seen), total if isinstance(total, int) else 0) > MAX_DOCUMENTS or len(result.found) > MAX_CANVASES:
            raise FetchError(f"has over {MAX_DOCUMENTS:,} documents or {MAX_CANVASES:,} canvases; index its parts")
    result.zone = fetcher.zone(start.url)
    return result


def _members(collection: Node) -> list[tuple[str, str, int]]:
    """Each one's address, its type, and how much deeper it lies: a further page lies no deeper."""
    steps = {"items": 1, "members": 1, "collections": 1, "manifests": 1, "first": 0, "next": 0}
    return [
        (id_of(node), "Manifest" if key == "manifests" else type_of(node), step)
        for key, step in steps.items()
        for node in nodes(collection.get(key))
        if id_of(node)
    ]
