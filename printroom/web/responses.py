"""Turning what Collection returns, or raises, into HTTP."""

import asyncio
import tempfile
import threading
import zlib
from collections.abc import AsyncIterator, Callable, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from html import escape
from pathlib import Path

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse

from indexer.errors import QueryError

FIGURE_TYPES = {"png": "image/png", "pdf": "application/pdf"}
_drawing = threading.Lock()  # Matplotlib's fonts are not safe between threads
_REFUSED = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>printroom</title><main><h1>That did not work</h1><p>{}</p><p><a href="/">Go to the collection</a></p></main>"""


def as_json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """Skips FastAPI's own encoding, which takes longer than a search."""
    return Response(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY), status, headers, "application/json")


def refusal(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """A page for a browser that came here itself, and JSON for programs."""
    line = " ".join(message.encode(errors="replace").decode().split())
    if request.headers.get("accept", "").startswith("text/html"):
        return HTMLResponse(_REFUSED.format(escape(line)), status, headers)
    return as_json({"error": line}, status, headers)


def as_jpeg(request: Request, jpeg: bytes) -> Response:
    """A browser keeps it, and asks each time whether it has changed, as it does with a rescan."""
    headers = {"etag": f'"{len(jpeg):x}-{zlib.crc32(jpeg):x}"'}
    if headers["etag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(jpeg, headers=headers, media_type="image/jpeg")


def attachment(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}


def as_figure(name: str, kind: str, write: Callable[[Path], object]) -> Response:
    with _drawing, tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, f"{name}.{kind}"))
        return Response(path.read_bytes(), headers=attachment(path.name), media_type=FIGURE_TYPES[kind])


async def as_download(chunks: Generator[bytes], name: str, media_type: str) -> Response:
    """The first chunk is made before answering, so that a mistake is still told as an error."""
    stream = _in_one_thread(chunks)
    first = await anext(stream, b"")

    async def whole() -> AsyncIterator[bytes]:
        yield first
        async for chunk in stream:
            yield chunk

    return StreamingResponse(whole(), headers=attachment(name), media_type=media_type)


async def _in_one_thread(chunks: Generator[bytes]) -> AsyncIterator[bytes]:
    """SQLite lets only the thread that opened a connection use it, or close it."""
    thread = ThreadPoolExecutor(1)
    try:
        while chunk := await asyncio.wrap_future(thread.submit(next, chunks, b"")):
            yield chunk
    finally:
        thread.submit(chunks.close)
        thread.shutdown(wait=False)


@contextmanager
def or_not_found() -> Iterator[None]:
    try:
        yield
    except QueryError as error:
        raise HTTPException(404, str(error)) from error
