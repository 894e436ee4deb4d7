"""The title, creator and keywords written inside a picture file: each from XMP, else from IPTC.

Metadata that is broken, or past MAX_BYTES, is passed over: it never costs a picture its place.
"""

import io
import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

MAX_BYTES = 4_000_000
FIELDS = ("title", "creator", "keywords")

DUBLIN_CORE = "{http://purl.org/dc/elements/1.1/}"
RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
XMP_PROPERTIES = {
    "title": DUBLIN_CORE + "title",
    "creator": DUBLIN_CORE + "creator",
    "keywords": DUBLIN_CORE + "subject",
}
XMP_ROOT = re.compile(rb"<(\w{1,20}:(?:x[ma]pmeta|RDF))\b")

# IPTC's Information Interchange Model 4.2, by (record, dataset): Object Name, By-line, Keywords; Coded Character Set.
IPTC_DATASETS = {"title": (2, 5), "creator": (2, 80), "keywords": (2, 25)}
IPTC_CHARACTER_SET, IPTC_UTF8 = (1, 90), b"\x1b%G"
IPTC_MARKER = 0x1C
IPTC_LONG_LENGTH = 0x8000
PHOTOSHOP_IPTC = re.compile(rb"8BIM\x04\x04(.)", re.DOTALL)  # a resource's type, number, and the length of its name

PNG_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
PNG_XMP = b"XML:com.adobe.xmp"
# ImageMagick's chunks: a line with a name, a line with a length, then hexadecimal.
PNG_HEX_XMP, PNG_HEX_IPTC = b"Raw profile type xmp", (b"Raw profile type iptc", b"Raw profile type 8bim")
JP2_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
JP2_IPTC_UUID = bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")


def embedded_text(xmp: object = None, iptc: object = None) -> dict[str, str]:
    """The fields that are filled, several creators or keywords joined with `|`. What is not bytes counts as absent."""
    found = _read_xmp(xmp[:MAX_BYTES]) if isinstance(xmp, bytes) else {}
    if isinstance(iptc, bytes) and len(found) < len(FIELDS):
        found = _read_iptc(iptc[:MAX_BYTES]) | found
    return {name: found[name][0] if name == "title" else "|".join(found[name]) for name in FIELDS if name in found}


def sidecar_text(path: str) -> dict[str, str]:
    """Raises ValueError with the cause: unlike what lies within a picture, a sidecar can be mended."""
    from lxml import etree

    try:
        if os.path.getsize(path) > MAX_BYTES:
            raise ValueError(f"the sidecar is over {MAX_BYTES // 10**6} MB")
        with open(path, "rb") as file:
            root = etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()
    except (OSError, etree.XMLSyntaxError) as error:
        raise ValueError(f"the sidecar cannot be read ({error}); save it again") from error
    return embedded_text(etree.tostring(root))


def png_text(file: BinaryIO) -> dict[str, str]:
    """Walk a PNG's chunks, as decoders show neither those after the pixels nor more than the first few."""
    texts: dict[bytes, bytes] = {}
    file.seek(8)
    with suppress(struct.error, zlib.error, ValueError):
        for length, kind in iter(lambda: struct.unpack(">I4s", file.read(8)), (0, b"IEND")):
            end = file.tell() + length + 4
            if kind in PNG_TEXT_CHUNKS and length <= MAX_BYTES:
                name, _, body = file.read(length).partition(b"\0")
                if name in (PNG_XMP, PNG_HEX_XMP, *PNG_HEX_IPTC) and name not in texts:
                    text = _png_chunk_text(kind, body)
                    texts[name] = text if name == PNG_XMP else bytes.fromhex(text.split(b"\n", 3)[-1].decode())
            file.seek(end)
    return embedded_text(
        texts.get(PNG_XMP) or texts.get(PNG_HEX_XMP), next(filter(None, map(texts.get, PNG_HEX_IPTC)), None)
    )


def jpeg2000_text(file: BinaryIO) -> dict[str, str]:
    """Walk a JPEG 2000 file's outer boxes, on both sides of the pixels."""
    boxes: dict[bytes, bytes] = {}
    size, start = file.seek(0, os.SEEK_END), 0
    with suppress(struct.error):
        while start < size:
            file.seek(start)
            length, kind = struct.unpack(">I4s", file.read(8))
            if length == 1:  # the true length follows
                (length,) = struct.unpack(">Q", file.read(8))
            end = start + length if length else size
            if end < file.tell():
                break
            if kind == b"uuid" and (uuid := file.read(16)) in (JP2_XMP_UUID, JP2_IPTC_UUID) and uuid not in boxes:
                boxes[uuid] = file.read(min(max(end - file.tell(), 0), MAX_BYTES))
            start = end
    return embedded_text(boxes.get(JP2_XMP_UUID), boxes.get(JP2_IPTC_UUID))


def _png_chunk_text(kind: bytes, body: bytes) -> bytes:
    if kind == b"iTXt":  # a flag, a method, a language and a translated name come first
        compressed, body = body.startswith(b"\1"), body[2:].split(b"\0", 2)[-1]
    elif compressed := kind == b"zTXt":
        body = body[1:]
    return zlib.decompressobj().decompress(body, MAX_BYTES) if compressed else body


def _read_xmp(packet: bytes) -> dict[str, list[str]]:
    """Only the root element is parsed. Entities can be declared only before it, so none is ever expanded."""
    opening = XMP_ROOT.search(packet) if DUBLIN_CORE.strip("{}").encode() in packet else None
    if not opening:
        return {}
    from xml.etree import ElementTree

    closing = b"</" + opening[1]
    try:
        root = ElementTree.fromstring(packet[opening.start() :].partition(closing)[0] + closing + b">")
    except ElementTree.ParseError:
        return {}
    # Deeper descriptions are of other things, such as the pictures that this one was made from.
    descriptions = list(next(root.iter(RDF + "RDF"), ()))
    found: dict[str, list[str]] = {name: [] for name in FIELDS}
    for description in descriptions:
        for name, tag in XMP_PROPERTIES.items():
            found[name].append(description.get(tag, ""))
            for element in description.findall(tag):
                items = sorted(element.findall(f"*/{RDF}li"), key=lambda item: item.get(LANGUAGE) != "x-default")
                found[name] += [item.text or "" for item in items or [element]]
    return _filled(found)


def _read_iptc(block: bytes) -> dict[str, list[str]]:
    datasets: dict[tuple[int, int], list[bytes]] = {}
    for key, value in _iptc_datasets(block):
        datasets.setdefault(key, []).append(value)
    found = {name: datasets.get(key, []) for name, key in IPTC_DATASETS.items()}
    encoding = "utf-8" if IPTC_UTF8 in datasets.get(IPTC_CHARACTER_SET, []) else "cp1252"
    return _filled({name: [value.decode(encoding, "replace") for value in values] for name, values in found.items()})


def _iptc_datasets(block: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    """`block` holds the datasets bare, or among Photoshop's resources."""
    stream = io.BytesIO(block)
    if not block.startswith(bytes([IPTC_MARKER])) and (resource := PHOTOSHOP_IPTC.search(block)):
        stream.seek(resource.end() + (ord(resource[1]) | 1) + 4)  # past the padded name and the length
    while len(header := stream.read(5)) == 5 and header[0] == IPTC_MARKER:
        length = int.from_bytes(header[3:])
        if length >= IPTC_LONG_LENGTH:
            length = int.from_bytes(stream.read(length - IPTC_LONG_LENGTH))
        if length > len(block) - stream.tell():
            return
        yield (header[1], header[2]), stream.read(length)


def _filled(found: dict[str, list[str]]) -> dict[str, list[str]]:
    """Drop padding, repeats, and the fields left empty."""
    tidied = {name: (" ".join(value.replace("\0", " ").split()) for value in values) for name, values in found.items()}
    return {name: kept for name, values in tidied.items() if (kept := list(dict.fromkeys(filter(None, values))))}
