import io
import struct
import zlib

import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from indexer.reading.pictures import read_picture
from indexer.reading.pictures.embedded import JP2_XMP_UUID, MAX_BYTES, embedded_text

TEXT = {"title": "Melencolia I", "creator": "Dürer, Albrecht", "keywords": "angel|magic square"}
XMP = """<?xpacket begin="\ufeff"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" dc:creator="Dürer, Albrecht">
<dc:source><rdf:Description><dc:title>Another picture</dc:title></rdf:Description></dc:source>
<dc:title><rdf:Alt><rdf:li xml:lang="de">Melancholie</rdf:li><rdf:li xml:lang="x-default">Melencolia I</rdf:li>
</rdf:Alt></dc:title>
<dc:subject><rdf:Bag><rdf:li>angel</rdf:li><rdf:li/><rdf:li>magic square</rdf:li><rdf:li>angel</rdf:li></rdf:Bag>
</dc:subject></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>\0""".encode()


def dataset(record, number, value):
    return struct.pack(">3BH", 0x1C, record, number, len(value)) + value


def iptc(encoding="utf-8", title=TEXT["title"]):
    values = [(5, title), (80, TEXT["creator"]), (25, "angel"), (25, "magic square")]
    declaration = dataset(1, 90, b"\x1b%G") if encoding == "utf-8" else b""
    return declaration + b"".join(dataset(2, number, text.encode(encoding)) for number, text in values)


def resource(block):
    return b"8BIM\4\4\0\0" + struct.pack(">I", len(block)) + block


def saved(kind, **options):
    image, file = Image.new("RGB", (16, 16), "grey"), io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, kind, **options)
    return file.getvalue()


def png_ending_with(kind, body):
    plain = saved("PNG")
    return plain[:-12] + struct.pack(f">I4s{len(body)}sI", len(body), kind, body, zlib.crc32(kind + body)) + plain[-12:]


def with_xmp(kind, packet):
    if kind == "PNG":
        return png_ending_with(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(packet))
    if kind == "JPEG2000":
        return saved(kind) + struct.pack(">I4s", 24 + len(packet), b"uuid") + JP2_XMP_UUID + packet
    if kind == "GIF":
        return saved(kind)[:-1] + b"!\xff\x0bXMP DataXMP" + packet + bytes([1, *range(255, -1, -1), 0]) + b";"
    return saved(kind, tiffinfo={700: packet}) if kind == "TIFF" else saved(kind, xmp=packet)


def with_iptc(kind, block):
    if kind == "PNG":
        lines = f"\niptc\n{len(block):8}\n{block.hex()}\n".encode()
        return png_ending_with(b"zTXt", b"Raw profile type iptc\0\0" + zlib.compress(lines))
    if kind == "TIFF":
        return saved(kind, tiffinfo={34377: resource(block)})
    segment = b"Photoshop 3.0\0" + resource(block)
    return b"\xff\xd8\xff\xed" + struct.pack(">H", len(segment) + 2) + segment + saved(kind)[2:]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "JPEG2000", "GIF"])
def test_xmp_is_read_from_every_format_and_broken_xmp_costs_no_picture(kind):
    assert read_picture(with_xmp(kind, XMP)).embedded == TEXT
    assert read_picture(with_xmp(kind, XMP[:400] + b"\xff<")).embedded == {}
    assert read_picture(saved(kind)).embedded == {}


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_iptc_is_read_in_its_declared_encoding(kind, encoding):
    assert read_picture(with_iptc(kind, iptc(encoding))).embedded == TEXT


def test_each_field_comes_from_xmp_else_from_iptc():
    assert embedded_text(XMP.replace(b"dc:subject", b"dc:type"), iptc(title="Older title")) == TEXT


def test_entities_are_never_expanded():
    packet = b'<!DOCTYPE x [<!ENTITY a "expanded">]>' + XMP.partition(b"?>")[2].replace(b"angel", b"&a;")
    assert embedded_text(packet) == {}
    assert embedded_text(XMP.replace(b"angel", b"cup &amp; ball"))["keywords"] == "cup & ball|magic square"


def test_metadata_that_inflates_past_the_limit_is_passed_over():
    assert read_picture(with_xmp("PNG", b" " * MAX_BYTES + XMP)).embedded == {}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["JPEG", "PNG", "TIFF"]), st.integers(0, 600), st.binary(min_size=1, max_size=6))
def test_damaged_metadata_never_fails_a_picture(kind, at, damage):
    for embed, block in ((with_xmp, XMP), (with_iptc, iptc())):
        cut = at % len(block)
        assert set(read_picture(embed(kind, block[:cut] + damage + block[cut + 1 :])).embedded) <= set(TEXT)
