"""The application: the page, the API, and how mistakes are told."""

from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from indexer.errors import BusyError, PrintroomError, ServerError
from printroom.web import deciding, pictures, searching
from printroom.web.answers import refusal
from printroom.web.guard import Guard
from printroom.web.room import Room

STATIC = Path(__file__).with_name("static")
PAGES = ("/", "/works/{id}", "/sources", "/review")


def app_of(room: Room) -> FastAPI:
    app = FastAPI(
        title="printroom",
        version=version("printroom"),
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.room = room
    for module in (searching, pictures, deciding):
        app.include_router(module.routes, prefix="/api")
    for path in PAGES:
        app.add_route(path, _page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (PrintroomError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _told)
    app.add_middleware(Guard, access=room.access)
    return app


async def _page(_: Request) -> Response:
    return FileResponse(STATIC / "index.html")


async def _told(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}. See /api/docs.")
    return refusal(503 if isinstance(error, BusyError | ServerError) else 400, str(error))
