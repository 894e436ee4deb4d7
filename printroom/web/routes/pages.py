"""Routes for the pages that illustrations were cut from."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from indexer.errors import QueryError
from printroom.pages import Page
from printroom.web import schemas
from printroom.web.requests import BoxChange, OneBatch, PageName, Zooming, region_of
from printroom.web.responses import as_jpeg, as_json, or_not_found
from printroom.web.state import AppState, Person

routes = APIRouter(tags=["Pages"])


@routes.get("/pages/{name}", response_model=Page)
def page(state: AppState, name: PageName) -> Response:
    """A page with its boxes."""
    with or_not_found():
        return as_json(state.shown.pages.get(name))


@routes.get("/pages/{name}/image", response_class=Response, responses=schemas.JPEG)
def page_image(state: AppState, request: Request, name: PageName, asked: Annotated[Zooming, Query()]) -> Response:
    """A JPEG of the page, or of a region of it."""
    with state.heavy, or_not_found():
        return as_jpeg(request, state.shown.pages.image(name, asked.side, region_of(asked.region)))


@routes.post("/pages/{name}/boxes", response_model=OneBatch)
def change_box(state: AppState, person: Person, name: PageName, body: BoxChange) -> Response:
    """Add, adjust or delete a box. It answers when the illustration has been indexed."""
    pages = state.collection.pages
    with or_not_found():
        found = pages.get(name)
    if body.work in [box.work for box in found.boxes if box.work]:
        work = str(body.work)
        batch = (
            pages.adjust(work, body.region, who=person or body.who)
            if body.region
            else pages.delete(work, who=person or body.who)
        )
    elif body.region and not body.work:
        batch = pages.add(name, body.region, who=person or body.who)
    else:
        raise QueryError("Give a region, or a work that is on this page. Someone may have changed it; reload.")
    return as_json({"batch": batch})
