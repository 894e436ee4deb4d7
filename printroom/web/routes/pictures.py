"""Routes for pictures: uploading, showing and labelling them, and finding and comparing their sources."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from indexer.errors import QueryError
from printroom.web import schemas
from printroom.web.requests import Comparing, Drawing, Picture, Tracing, Zooming, region_of
from printroom.web.responses import FIGURE_TYPES, as_figure, as_jpeg, as_json, or_not_found
from printroom.web.state import AppState
from printroom.web.uploads import PREFIX

UPLOAD_SECONDS = 300
_BYTES = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}

routes = APIRouter(tags=["Pictures"])


@routes.post("/uploads", response_model=schemas.Picture, openapi_extra={"requestBody": _BYTES})
async def upload(state: AppState, request: Request) -> Response:
    """Keep a picture for a while, outside the collection. The body is the file itself."""

    def keep(content: bytes) -> Response:
        with state.heavy:
            return picture(state, state.uploads.add(content).id)

    async with state.receiving:
        return await run_in_threadpool(keep, await asyncio.wait_for(request.body(), UPLOAD_SECONDS))


@routes.get("/pictures/{picture}", response_model=schemas.Picture)
def picture(state: AppState, picture: Picture) -> Response:
    """The size of the upright picture."""
    with or_not_found():
        found = state.upload(picture) if picture.startswith(PREFIX) else state.shown.work(picture)
    return as_json({"id": picture, "width": found.width, "height": found.height})


@routes.get("/pictures/{picture}/thumbnail", response_class=Response, responses=schemas.JPEG)
def thumbnail(state: AppState, request: Request, picture: Picture) -> Response:
    """A small JPEG, which other sites may show. Instead of the token it accepts `?key=`, the thumbnail key."""
    if picture.startswith(PREFIX):
        return as_jpeg(request, state.upload(picture).thumbnail)
    with or_not_found():
        return as_jpeg(request, state.shown.thumbnail(picture))


@routes.get("/pictures/{picture}/image", response_class=Response, responses=schemas.JPEG)
def image(state: AppState, request: Request, picture: Picture, asked: Annotated[Zooming, Query()]) -> Response:
    """A JPEG of the full-resolution scan, or of a region of it."""
    with state.heavy:
        jpeg = state.shown.image(state.picture(picture), side=asked.side, region=region_of(asked.region))
    return as_jpeg(request, jpeg)


@routes.get("/pictures/{picture}/predictions", response_model=schemas.Predictions)
def predictions(state: AppState, picture: Picture) -> Response:
    """The labels predicted for it, with their scores and the works that support them."""
    given = state.picture(picture)
    if isinstance(given, str):
        work = state.shown.work(given)
        return as_json({name: getattr(work, name) for name in schemas.Predictions.model_fields})
    with state.heavy:
        return as_json(state.shown.predict(given)[0])


@routes.get("/sources", response_model=schemas.Sources)
def sources(state: AppState, asked: Annotated[Tracing, Query()]) -> Response:
    """What a picture, or a region of it, may have been copied from."""
    if asked.earlier and asked.before is not None:
        raise QueryError("Give `before` or `earlier`, not both.")
    with state.heavy:
        found = state.shown.sources(
            state.picture(asked.picture),
            region=region_of(asked.region),
            before=asked.earlier or asked.before,
            **asked.model_dump(include={"where", "limit", "collapse"}),
        )
    return as_json(found.as_dict())


@routes.get("/compare", response_model=schemas.Match)
def compare(state: AppState, asked: Annotated[Comparing, Query()]) -> Response:
    """The best alignment of one pair, however weak. `transform` takes the picture's pixels to the source's."""
    with state.heavy:
        match = state.shown.compare(state.picture(asked.picture), asked.source, region=region_of(asked.region))
    return as_json({name: value for name, value in vars(match).items() if name != "row"})


@routes.get("/figure", response_class=Response, responses=schemas.file_of(*FIGURE_TYPES.values()))
def figure(state: AppState, asked: Annotated[Drawing, Query()]) -> Response:
    """The pair side by side and overlaid, fit for print."""
    picture, region = state.picture(asked.picture), region_of(asked.region)
    return as_figure(
        f"comparison-{asked.source}",
        asked.format,
        lambda path: state.shown.compare(picture, asked.source, region=region, figure=path),
    )
