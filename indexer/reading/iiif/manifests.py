"""From a manifest of either version to its canvases, each with a picture and a row for the catalogue."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from indexer.reading.catalogue.headings import headings_by_role
from indexer.reading.iiif.values import Node, id_of, listed, nodes, text_of, texts_of, type_of

FILE, MANIFEST, CANVAS, IMAGE = "file", "manifest", "canvas", "image address"
OTHER_LANGUAGES = "other languages"
_ROLES = ("title", "maker", "date")
# "credit", because in a catalogue "attribution" names the maker.
COLUMNS = (FILE, *_ROLES, "manifest label", "canvas label", "description", "rights", "credit", MANIFEST, CANVAS, IMAGE)
_MERGED = {"attribution": "credit", "credit": "credit", "rights": "rights", "description": "description"}
_ROTATION = re.compile(r"!0|!?(?!(?:0|360)$)\d{1,3}(?:\.\d+)?")
_MAX_WRAPPINGS = 4  # of choices and selections around a picture
_MAX_HEADING_LENGTH = 80


@dataclass(frozen=True)
class Canvas:
    key: str  # unique within its manifest
    picture: str  # the address of the picture as the manifest gives it, if any
    service: str  # that of its image service, if any
    cells: dict[str, str]
    rotation: str = ""  # as the Image API writes it, such as 90 or !180


def canvases_of(manifest: Node) -> Iterator[Canvas]:
    """Those that show a picture. A canvas's own metadata outranks the manifest's."""
    sequences = nodes(manifest.get("sequences"))
    shared, label = _described(manifest), text_of(manifest.get("label"))
    shared_translations = list(_translations(manifest))
    seen: Counter[str] = Counter()
    for canvas in nodes(sequences[0].get("canvases") if sequences else manifest.get("items")):
        image, rotation = next(_images(canvas), (None, ""))
        if image is None:
            continue
        picture, service = id_of(image), _service(image)
        cells = {"title": label, **shared, **_described(canvas), "canvas label": text_of(canvas.get("label"))}
        if cells["title"] != label:
            cells["manifest label"] = label
        if translations := dict.fromkeys([*shared_translations, *_translations(canvas)]):
            cells[OTHER_LANGUAGES] = "|".join(translations)
        name = id_of(canvas) or service or picture
        seen[name] += 1
        yield Canvas(f"{name} {seen[name]}", picture, service, cells | {CANVAS: id_of(canvas)}, rotation)


def _images(canvas: Node) -> Iterator[tuple[Node, str]]:
    pages = [annotation for page in nodes(canvas.get("items")) for annotation in nodes(page.get("items"))]
    for annotation in nodes(canvas.get("images")) + pages:
        for body in nodes(annotation.get("resource") or annotation.get("body")):
            rotation = ""
            for _ in range(_MAX_WRAPPINGS):
                turns = (f"{selector.get('rotation')}" for selector in nodes(body.get("selector")))
                rotation = next(filter(_ROTATION.fullmatch, turns), rotation)
                inner = (one for key in ("default", "items", "item", "source", "full") for one in nodes(body.get(key)))
                body = next((one for one in inner if id_of(one) != "rdf:nil"), body)
            if type_of(body).lower() in ("image", "") and (id_of(body) or _service(body)):
                yield body, rotation


def _service(image: Node) -> str:
    for service in nodes(image.get("service")):
        declared = [type_of(service), *listed(service.get("profile")), *listed(service.get("@context"))]
        said = " ".join(one for one in declared if isinstance(one, str)).lower()
        if not said.strip() or "image" in said or "level" in said:
            return id_of(service).removesuffix("/info.json").rstrip("/")
    return ""


def _described(node: Node) -> dict[str, str]:
    pairs = [(text_of(entry.get("label")), text_of(entry.get("value"))) for entry in nodes(node.get("metadata"))]
    pairs = [(label.rstrip(": ")[:_MAX_HEADING_LENGTH].strip() or "note", value) for label, value in pairs if value]
    pairs += [("credit", text_of(statement.get("value"))) for statement in nodes(node.get("requiredStatement"))]
    pairs += [("credit", text_of(node.get("attribution")))]
    pairs += [("rights", text_of(node.get("rights") or node.get("license")))]
    pairs += [("description", text_of(node.get("summary") or node.get("description")))]
    by_role = headings_by_role([label for label, _ in pairs if label.lower() not in _MERGED])
    chosen = {by_role[role][0]: role for role in _ROLES if role in by_role}
    values: dict[str, dict[str, None]] = {}
    for label, value in pairs:
        if value:
            values.setdefault(_MERGED.get(label.lower()) or chosen.get(label) or _set_apart(label), {})[value] = None
    if "date" not in values and (day := text_of(node.get("navDate")).partition("T")[0]):
        values["date"] = {day: None}
    return {column: "; ".join(texts) for column, texts in values.items()}


def _translations(node: Node) -> Iterator[str]:
    values = [node.get(key) for key in ("label", "summary", "description")]
    for value in values + [entry.get("value") for entry in nodes(node.get("metadata"))]:
        yield from texts_of(value)[1:]


def _set_apart(label: str) -> str:
    """A further label must not be taken for one of the fixed columns."""
    clashes = label.lower() in COLUMNS or headings_by_role([label]).keys() & {FILE, *_ROLES}
    return f"{label} (metadata)" if clashes else label
