"""The application: the page, the API, and how mistakes are told."""

import logging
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

from indexer.errors import BusyError, ConflictError, PrintroomError, QueryError, ServerError
from printroom.web import schemas
from printroom.web.guard import HEALTH, Guard
from printroom.web.monitoring import Monitor
from printroom.web.responses import refusal
from printroom.web.routes import decisions, labels, pages, pictures, search, sets, trace
from printroom.web.state import State
from printroom.web.turnstile import Turnstile

STATIC = Path(__file__).with_name("static")
PAGES = (
    "/",
    "/works/{id}",
    "/pages/{id}",
    "/sources",
    "/trace",
    "/review",
    "/iconclass",
    "/history",
    "/sets",
    "/skipped",
)
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}
_LIMITS = {
    "le": "The most is {:,}.",
    "ge": "The least is {:,}.",
    "max_length": "It may be {:,} long.",
    "expected": "Choose {}.",
}
_log = logging.getLogger(__name__)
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
    for module in (search, pictures, trace, pages, labels, sets, decisions):
        app.include_router(module.routes, prefix="/api")
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.add_route("/api/docs", lambda _: FileResponse(STATIC / "reference.html"), include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (PrintroomError, HTTPException, RequestValidationError, ClientDisconnect, TimeoutError):
        app.add_exception_handler(kind, _told)
    monitor = Monitor(state)
    app.add_route(HEALTH, monitor.health, include_in_schema=False)
    app.add_route("/metrics", monitor.metrics, include_in_schema=False)
    app.add_middleware(Turnstile)
    app.add_middleware(Guard, state=state)
    app.add_middleware(monitor.around)
    return app


async def _page(_: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _told(request: Request, error: Exception) -> Response:
    methods = request.app.openapi()["paths"].get(request.url.path) if getattr(error, "status_code", 0) == 405 else None
    if methods:  # Starlette would name only those of the path's first route
        allowed = ", ".join(methods).upper()
        return refusal(request, 405, f"This address takes {allowed}.", {"allow": allowed})
    if isinstance(error, HTTPException):
        message = "There is nothing at this address." if error.detail == "Not Found" else error.detail
        return refusal(request, error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError):
        return refusal(request, 422, _in_words(error.errors()[0]))
    if isinstance(error, ClientDisconnect | TimeoutError):
        return refusal(request, 408, "The upload did not arrive in time. Send it again, or send a smaller picture.")
    status = 503 if isinstance(error, BusyError | ServerError) else 409 if isinstance(error, ConflictError) else 400
    if request.app.state.shared.access.read_only and not isinstance(
        error, QueryError
    ):  # it may name a path or a server
        _log.warning("%s", error)
        return refusal(request, status, "The collection cannot answer that. Try another picture, or try again later.")
    return refusal(request, status, str(error))


def _in_words(error: dict[str, Any]) -> str:
    name = next(part for part in reversed(error["loc"]) if isinstance(part, str))
    if error["type"] in ("missing", "json_invalid"):
        return f"The request lacks a proper {name}. See /api/docs."
    limits = [words.format(error["ctx"][key]) for key, words in _LIMITS.items() if key in error.get("ctx", ())]
    given = f"“{str(error['input'])[:40]}”" if isinstance(error["input"], str | int | float) else "That"
    return f"{given} will not do as the {name}. {limits[0] if limits else 'Check the address, or see /api/docs.'}"
