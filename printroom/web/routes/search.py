"""Routes for the collection, its searches and its works."""

from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Annotated, cast

import orjson
from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from indexer.store.log import login
from mappings.work import Work
from printroom.tables import as_records, csv_lines
from printroom.web import schemas
from printroom.web.requests import Exporting, Mapping, Searching, WorkId
from printroom.web.responses import as_download, as_json, or_not_found
from printroom.web.state import AppState, Person, State
from printroom.web.uploads import PREFIX
from search import query

LINES_PER_CHUNK = 500
VIEWS_EACH_WAY = 6
_EXPORT_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}

routes = APIRouter(tags=["Searching"])


@routes.get("/progress", response_model=schemas.Progress)
def progress(state: AppState) -> Response:
    """What is being done in the background. `revision` grows whenever a work changes."""
    jobs = state.background.state()  # first, so that the counts are never older than a job's end
    if state.access.read_only:  # these may name paths
        jobs |= {"stage": "", "error": None, "summary": None}
    return as_json(
        {"works": len(state.shown), "revision": state.shown.revision, "decided": state.shown.decided, **jobs}
    )


@routes.get("/collection", response_model=schemas.Overview)
def collection(state: AppState, person: Person) -> Response:
    """The columns, the facets worth counting, and what the collection can do."""
    read_only, skipped = state.access.read_only, len(state.shown.skipped())
    own = {
        "name": state.collection.folder.name,
        "read_only": read_only,
        "who": None if read_only else person or login(),
    }
    return as_json(state.shown.overview() | own | {"skipped": skipped})


@routes.get("/skipped", response_model=dict[str, str])
def skipped(state: AppState) -> Response:
    """The files that the last run could not index, with the causes."""
    return as_json(state.shown.skipped())


@routes.get("/search", response_model=schemas.Results)
def search(state: AppState, asked: Annotated[Searching, Query()]) -> Response:
    """One page of matches. A value's or a bin's count is the total if it replaced its field's selection."""
    return as_json(state.shown.search(query_of(state, asked)).as_dict())


@routes.get("/export", response_class=Response, responses=schemas.file_of(*_EXPORT_TYPES.values()))
async def export(state: AppState, asked: Annotated[Exporting, Query()]) -> Response:
    """Every match, as a file. Cells that a spreadsheet would run as formulas get an apostrophe."""
    return await as_download(_exported(state, asked), f"works.{asked.format}", _EXPORT_TYPES[asked.format])


@routes.get("/map", response_model=schemas.Map)
def map_of_matches(state: AppState, asked: Annotated[Mapping, Query()]) -> Response:
    """The matches, each in a cell of a grid, alike ones together. With examples or colours, the best thousand."""
    with state.heavy:
        return as_json(state.shown.map(query_of(state, asked), feature=asked.feature or None))


@routes.get("/works/{id}", response_model=schemas.WorkInFull)
def work(state: AppState, id: WorkId) -> Response:
    """A work with its scores, the rest of its family, and the views of its object."""
    with or_not_found():
        found, relatives = state.shown.work(id), state.shown.relatives(id)
        views = state.shown.views(id, VIEWS_EACH_WAY)
    values_of = state.shown.columns().values_of
    values = {column: values_of(column, cell) for column, cell in found.catalogue.items()}

    def brief(works: list[Work], schema: type[BaseModel]) -> list[dict[str, object]]:
        return [{key: getattr(one, key) for key in schema.model_fields} for one in works]

    return as_json(
        found.as_dict()
        | {"values": values, "relatives": brief(relatives, schemas.Relative), "views": brief(views, schemas.View)}
    )


@routes.get("/notations", response_model=dict[str, schemas.Branch])
def notations(state: AppState, column: Annotated[str, Query(max_length=500)]) -> Response:
    """The Iconclass tree, as far as a column uses it."""
    return as_json(state.shown.notations(column))


@routes.get("/works/{id}/neighbours", response_model=schemas.Graph)
def neighbours(state: AppState, id: WorkId) -> Response:
    """The work, then those most like it, placed in the unit square so that thumbnails 0.1 across do not overlap."""
    state.picture(id)
    return as_json(state.shown.neighbours(id))


def query_of(state: State, asked: BaseModel) -> query.Query:
    given = asked.model_dump(include=set(query.PARAMETERS))
    for name in query.EXAMPLES:  # an id is never taken for a file's name
        given[name] = [state.upload(one).content if one.startswith(PREFIX) else one for one in given[name]]
    given |= {name: tuple(given[name]) for name in query.LISTS if name in given}
    given["by"] = given["by"] or None
    return query.Query(**given)


def _exported(state: State, asked: Exporting) -> Generator[bytes]:
    hits = state.shown.export(query_of(state, asked))
    table = state.shown.columns().rows(hits, asked.scores, bool(asked.words), asked.columns)
    if asked.format == "jsonl":
        records = as_records(table) if asked.columns else (hit.as_dict() for hit in hits)
        lines: Iterable[bytes] = (orjson.dumps(record) + b"\n" for record in records)
    else:
        rows = csv_lines(table)
        # Without the mark, Excel reads "Dürer" in the machine's own code page.
        lines = (row.encode("utf-8" if number else "utf-8-sig") for number, row in enumerate(rows))
    with closing(cast(Generator[query.Hit], hits)):
        while chunk := b"".join(islice(lines, LINES_PER_CHUNK)):
            yield chunk
