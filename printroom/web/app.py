"""The application: the page, the API, and how mistakes are told."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from indexer.errors import BusyError, PrintroomError, ServerError
from printroom.web import schemas
from printroom.web.guard import Guard
from printroom.web.responses import refusal
from printroom.web.routes import decisions, pages, pictures, search
from printroom.web.state import State

STATIC = Path(__file__).with_name("static")
PAGES = ("/", "/works/{id}", "/pages/{id}", "/sources", "/review", "/iconclass")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_ABOUT = (
    "All that the page does, as JSON. Repeat a parameter to give a list. "
    "If the server has a token, send `Authorization: Bearer TOKEN`."
)
_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.Error, "description": "A mistake in the request"},
    503: {"model": schemas.Error, "description": "Elasticsearch does not answer, or the collection is busy"},
}


def app_of(state: State) -> FastAPI:
    app = FastAPI(
        title="printroom",
        version=version("printroom"),
        description=_ABOUT,
        responses=_ERRORS,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    for suffix, media_type in _TYPES.items():  # Windows' registry may call a script plain text, which no browser runs
        mimetypes.add_type(media_type, suffix)
    app.state.shared = state
    for module in (search, pictures, pages, decisions):
        app.include_router(module.routes, prefix="/api")
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.add_route("/api/docs", lambda _: FileResponse(STATIC / "reference.html"), include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (PrintroomError, HTTPException, RequestValidationError, ClientDisconnect, TimeoutError):
        app.add_exception_handler(kind, _told)
    app.add_middleware(Guard, access=state.access)
    return app


async def _page(_: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _told(request: Request, error: Exception) -> Response:
    methods = request.app.openapi()["paths"].get(request.url.path) if getattr(error, "status_code", 0) == 405 else None
    if methods:  # Starlette would name only those of the path's first route
        allowed = ", ".join(methods).upper()
        return refusal(405, f"This address takes {allowed}.", {"allow": allowed})
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}. See /api/docs.")
    if isinstance(error, ClientDisconnect | TimeoutError):
        return refusal(408, "The upload did not arrive in time. Send it again, or send a smaller picture.")
    return refusal(503 if isinstance(error, BusyError | ServerError) else 400, str(error))
