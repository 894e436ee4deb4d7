"""Pictures that visitors bring. They are held in memory, the least recently used giving way, and never written."""

import io
import threading
from dataclasses import dataclass

from cachetools import LRUCache
from starlette.exceptions import HTTPException

from indexer.errors import PictureError
from indexer.reading.pictures import PNG_SIGNATURE, SIGNATURE_BYTES, jpeg_of, read_named
from indexer.reading.pictures.indexed import digest_of

PREFIX = "upload-"
MAX_BYTES = 64 * 2**20
MAX_PIXELS = 120_000_000  # a little over a 108-megapixel phone's
MAX_BYTES_KEPT = 256 * 2**20
MAX_ARRIVING = 4  # at one time, as each is held whole
THUMBNAIL_SIDE = 400


@dataclass(frozen=True)
class Upload:
    id: str
    width: int
    height: int
    content: bytes
    thumbnail: bytes


class Uploads:
    def __init__(self, most_bytes: int = MAX_BYTES_KEPT) -> None:
        self._kept = LRUCache[str, Upload](most_bytes, lambda upload: len(upload.content) + len(upload.thumbnail))
        self._lock = threading.Lock()

    def add(self, content: bytes, name: str | None = None) -> Upload:
        _check_pixels(content)
        picture = read_named(content, THUMBNAIL_SIDE)
        name = name or f"{PREFIX}{digest_of(content)}"  # the digest that verdicts know it by
        upload = Upload(name, picture.width, picture.height, content, jpeg_of(picture.pixels, THUMBNAIL_SIDE))
        with self._lock:
            self._kept[name] = upload
        return upload

    def __contains__(self, name: str) -> bool:
        return name in self._kept

    def __getitem__(self, name: str) -> Upload:
        with self._lock:
            if name not in self._kept:
                raise HTTPException(404, "That picture is no longer on the server. Add it again.")
            return self._kept[name]


def _check_pixels(content: bytes) -> None:
    """From the header alone, as a small file can unpack into gigabytes."""
    from PIL import Image

    from indexer.reading.pictures.pillow import DECODING_ERRORS, open_image

    too_many = HTTPException(413, f"The picture has over {MAX_PIXELS // 10**6} megapixels. Save it smaller.")
    try:
        file = io.BytesIO(content)
        with (
            Image.open(file)
            if content.startswith(PNG_SIGNATURE)
            else open_image(file, content[:SIGNATURE_BYTES]) as image
        ):
            if image.width * image.height > MAX_PIXELS:
                raise too_many
    except Image.DecompressionBombError as error:
        raise too_many from error
    except (*DECODING_ERRORS, PictureError) as error:
        raise HTTPException(400, "That is not a picture that can be read. Save it as JPEG or PNG.") from error
