"""LIDO and Dublin Core as rows, bare or within an OAI-PMH response. The file is streamed, a record at a time."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from lxml import etree

from indexer.errors import CatalogueError
from indexer.reading.catalogue.headings import is_picture_name, path_in_address
from indexer.reading.catalogue.makers import with_qualifiers

MAX_RECORDS = 2_000_000
Pairs = Iterator[tuple[str, str]]  # columns and values

_DUBLIN_CORE = ("{http://purl.org/dc/elements/1.1/}", "{http://purl.org/dc/terms/}")
_OAI = "{http://www.openarchives.org/OAI/2.0/}"
_LINKS = ("isShownBy", "object", "hasView")  # Europeana's, beside Dublin Core
_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT.*Z")
# By an element's parent and its own name, its column.
_LIDO = {
    ("lido", "lidoRecID"): "record",
    ("repositorySet", "workID"): "inventory number",
    ("titleSet", "appellationValue"): "title",
    ("objectWorkType", "term"): "object type",
    ("classification", "term"): "classification",
    ("objectDescriptionSet", "descriptiveNoteValue"): "description",
    ("inscriptions", "inscriptionTranscription"): "inscription",
    ("objectMeasurementsSet", "displayObjectMeasurements"): "measurements",
    ("subjectSet", "displaySubject"): "subject description",
    ("subjectConcept", "term"): "subjects",
    ("rightsWorkSet", "creditLine"): "credit",
    ("rightsType", "term"): "rights",
    ("recordInfoSet", "recordInfoLink"): "link",
}
# Other columns repeat their values, which are then held once.
_UNIQUE = {"record", "inventory number", "identifier", "title", "description", "measurements", "link", "file"}
_EVENT = {
    "date": ["eventDate/displayDate"],
    "earliest date": ["date/earliestDate"],
    "latest date": ["date/latestDate"],
    "place": ["eventPlace/displayPlace", "namePlaceSet/appellationValue"],
    "medium": ["termMaterialsTech/term", "eventMaterialsTech/displayMaterialsTech"],
}
_LIDO_TAGS = [f"{{*}}{name}" for name in {*(name for _, name in _LIDO), "conceptID", "event", "resourceSet"}]
# Other events, such as an acquisition, have actors and dates too.
_MAKING = re.compile(
    "lido00007|lido00012|produ|creat|herstell|entsteh|vervaard|fabric|crea[cz]|realiz|valmist|tillverk|execut|ausführ"
    "|print|druck|engrav|paint|gemalt|drawn|gezeichnet",
    re.IGNORECASE,
)
_DESIGNING = re.compile("design|entw[ou]rf|vorlage|ontwerp|schöpf", re.IGNORECASE)
_SMALL = re.compile("thumb|preview|lido00451", re.IGNORECASE)


def read_xml(path: Path, is_lido: bool, notes: list[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each record's line and cells. No entity is expanded, and nothing that the file refers to is fetched."""
    tags = ["{*}lido", f"{_OAI}error", f"{_OAI}resumptionToken"] if is_lido else None
    count, record = 0, None
    try:
        with path.open("rb") as file:
            for _, element in etree.iterparse(file, tag=tags, resolve_entities=False, remove_comments=True):
                if not count:
                    _refuse_entities(path, element)
                if element.tag == f"{_OAI}error":
                    raise CatalogueError(f"{path} is a server's error ({element.get('code')}); harvest it again")
                if element.tag == f"{_OAI}resumptionToken" and _text(element):
                    notes.append("this is one page of an OAI-PMH list; name each other page with --catalogue too")
                if record is None and element.tag.startswith(_DUBLIN_CORE) and _name(element) != "dc":
                    record = element.getparent()
                if _name(element) == "lido" if is_lido else element is record:
                    if (count := count + 1) > MAX_RECORDS:
                        raise CatalogueError(f"{path} has over {MAX_RECORDS:,} records; export fewer")
                    yield element.sourceline, _cells(_lido(element) if is_lido else _dublin_core(element))
                    _forget(element)
                    record = None
    except etree.XMLSyntaxError as error:
        raise CatalogueError(f"{path} is not whole, valid XML ({error.msg}); export it again") from error
    if not count:
        raise CatalogueError(f"{path} has no LIDO or Dublin Core records; export one of those, or CSV")


def _refuse_entities(path: Path, element: Any) -> None:
    if (declared := element.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise CatalogueError(f"{path} declares entities, which are never expanded; export it without them")


def _forget(element: Any) -> None:
    element.clear()
    for one in (element, *element.iterancestors()):
        while one.getprevious() is not None and one.getparent() is not None:
            del one.getparent()[0]


def _name(element: Any) -> str:
    return _without_namespace(element.tag)


@lru_cache(maxsize=1024)
def _without_namespace(tag: object) -> str:
    return f"{tag}".rpartition("}")[2]


def _text(element: Any) -> str:
    return " ".join(("".join(element.itertext()) if len(element) else element.text or "").split())


def _texts(element: Any) -> dict[str, list[str]]:
    """All those within it, each under `parent/name`."""
    found = defaultdict(list)
    for one in element.iterdescendants():
        if one.text and (text := " ".join(one.text.split())):
            found[f"{_name(one.getparent())}/{_name(one)}"].append(text)
    return found


def _cells(pairs: Pairs) -> dict[str, str]:
    values: dict[str, dict[str, None]] = {}
    for column, value in pairs:
        if value:
            values.setdefault(sys.intern(column), {})[value] = None
    cells = ((column, "|".join(found)) for column, found in values.items())
    return {column: cell if column in _UNIQUE else sys.intern(cell) for column, cell in cells}


def _dublin_core(record: Any) -> Pairs:
    for element in record.iterchildren("{*}*"):
        name, text = _name(element), _text(element) or element.get(_RESOURCE, "")
        address = path_in_address(text)
        if name in _LINKS or (
            name != "title" and is_picture_name(address or text) and not text.lower().endswith(".pdf")
        ):
            yield "thumbnail" if name == "object" or _SMALL.search(text) else "file", text
        elif name == "identifier" and (address is not None or text.startswith(("oai:", "urn:"))):
            yield "link", text
        else:  # repositories date their own records to the second
            yield "record date" if name == "date" and _TIMESTAMP.fullmatch(text) else name, text


def _lido(record: Any) -> Pairs:
    events = []
    for element in record.iter(_LIDO_TAGS):
        name, parent = _name(element), _name(element.getparent())
        if column := _LIDO.get((parent, name)):
            yield column, _text(element)
        elif parent == "subjectConcept" and "iconclass" in f"{element.text} {element.values()}".lower():
            yield "iconclass", _text(element).rpartition("iconclass.org/")[2]
        elif name == "event" and parent == "eventSet":
            events.append((" ".join(map(_text, element.iterchildren("{*}eventType"))), element))
        elif name == "resourceSet":
            links = [one for one in element.iter("{*}linkResource") if _text(one)]
            if links:
                yield "file", _text(min(links, key=lambda link: bool(_SMALL.search(f"{link.getparent().values()}"))))
    making = [event for kind, event in events if not kind or _MAKING.search(kind)]
    designing = [event for kind, event in events if _DESIGNING.search(kind) and event not in making]
    for event in making or designing:
        yield from _event(event)
    for event in designing if making else ():
        yield from (("maker", f"after {name}") for column, name in _event(event) if column == "maker")


def _event(event: Any) -> Pairs:
    for actor in map(_texts, event.iterchildren("{*}eventActor")):
        said = actor["attributionQualifierActor/term"] + actor["actorInRole/attributionQualifierActor"]
        for name in (actor["nameActorSet/appellationValue"] or actor["eventActor/displayActorInRole"])[:1]:
            yield "maker", with_qualifiers(name, said + actor["roleActor/term"])
    texts = _texts(event)
    for column, places in _EVENT.items():
        found = next(filter(None, map(texts.get, places)), [])
        yield from ((column, text) for text in (found if column == "medium" else found[:1]))
