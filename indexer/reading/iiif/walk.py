"""Through a collection, its pages and its parts, to every canvas. Each address is asked for once, so loops end."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from indexer.progress import Progress
from indexer.reading.iiif import FetchError
from indexer.reading.iiif.fetcher import Fetcher, Link
from indexer.reading.iiif.manifests import Canvas, canvases_of
from indexer.reading.iiif.values import Node, count_of, id_of, nodes, type_of
from indexer.reading.iiif.zones import Zone

_KINDS = {"manifests": "Manifest", "collections": "Collection", "first": "Collection", "next": "Collection"}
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
    waiting, seen = deque[tuple[Link, Node, int]]([(start, {}, 0)]), {start.url}
    promised = 0
    while waiting:
        progress("Reading manifests", len(seen) - len(waiting), len(seen))
        link, listed_as, depth = waiting.popleft()
        try:
            if depth > MAX_DEPTH:
                raise FetchError(f"lies more than {MAX_DEPTH} collections deep; index it by its own address")
            document, origin = (listed_as, link) if _is_inline(listed_as) else fetcher.document(link)
            if type_of(document) not in ("Manifest", "Collection", "CollectionPage"):
                raise FetchError("is not a IIIF manifest or collection; give the address of one")
            # A server in trouble may answer with an empty list, which must not pass for a withdrawal.
            if type_of(document) != "Manifest" and not _members(document) and link is not start:
                raise FetchError("lists nothing; what it listed before is kept")
        except FetchError as error:
            if link is start:
                raise
            result.unread[link.url] = str(error)
            result.listed_all &= type_of(listed_as) == "Manifest"
            continue
        if type_of(document) == "Manifest":
            found = [Found(canvas, link.url, origin) for canvas in canvases_of(document)]
            result.found += found
            result.without_pictures += [] if found else [link.url]
        else:
            result.listed_all &= bool(members := _members(document))
            for member, step in members:
                if (inner := origin.to(id_of(member))).url not in seen or (_is_inline(member) and not id_of(member)):
                    seen.add(inner.url)
                    waiting.append((inner, member, depth + step))
        promised = max(promised, count_of(document.get("total")))
        if max(len(seen), promised) > MAX_DOCUMENTS or len(result.found) > MAX_CANVASES:
            raise FetchError(f"has over {MAX_DOCUMENTS:,} documents or {MAX_CANVASES:,} canvases; index its parts")
    result.listed_all &= promised < len(seen)
    result.zone = fetcher.zone(start.url)
    return result


def _members(collection: Node) -> list[tuple[Node, int]]:
    """Each one, and how much deeper it lies: a further page lies no deeper."""
    steps = {"items": 1, "members": 1, "collections": 1, "manifests": 1, "first": 0, "next": 0}
    return [
        ({"type": _KINDS.get(key, "")} | node if not type_of(node) else node, step)
        for key, step in steps.items()
        for node in nodes(collection.get(key))
        if id_of(node) or _is_inline(node)
    ]


def _is_inline(node: Node) -> bool:
    """Whether a collection is given whole where it is listed. A manifest there may be a mere summary."""
    return type_of(node) != "Manifest" and any(
        node.get(key) for key in ("items", "members", "collections", "manifests")
    )
