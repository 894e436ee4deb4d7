"""Routes for the collection, its searches and its works."""

from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import islice
from typing import Annotated, Any, cast

import orjson
from fastapi import APIRouter, Query, Response

from printroom.tables import csv_lines
from printroom.web import shapes
from printroom.web.answers import as_download, as_json, or_not_found
from printroom.web.asked import Exporting, Mapping, Matching, Searching, WorkId
from printroom.web.room import InRoom, Room
from printroom.web.uploads import PREFIX
from search import query

LINES_PER_CHUNK = 500
_EXPORT_TYPES = {"csv": "text/csv", "jsonl": "application/x-ndjson"}

routes = APIRouter(tags=["Searching"])


@routes.get("/progress", response_model=shapes.Progress)
def progress(room: InRoom) -> Response:
    """What is being done in the background. `revision` grows whenever a work changes."""
    state = room.background.state()  # first, so that the counts are never older than a job's end
    return as_json({"works": len(room.shown), "revision": room.shown.revision, **state})


@routes.get("/collection", response_model=shapes.Overview)
def collection(room: InRoom) -> Response:
    """The columns, the facets worth counting, and what the collection can do."""
    return as_json(room.shown.overview() | {"name": room.collection.folder.name, "read_only": room.access.read_only})


@routes.get("/search", response_model=shapes.Results)
def search(room: InRoom, asked: Annotated[Searching, Query()]) -> Response:
    """One page of matches. A value's or a bin's count is the total if it replaced its field's selection."""
    page = asked.model_dump(include={"facet_limit", "offset", "limit", "histogram"})
    return as_json(room.shown.search(_query_of(room, asked, facets=tuple(asked.facet), **page)).as_dict())


@routes.get("/export", response_class=Response, responses=shapes.file_of(*_EXPORT_TYPES.values()))
async def export(room: InRoom, asked: Annotated[Exporting, Query()]) -> Response:
    """Every match, as a file. Cells that a spreadsheet would run as formulas get an apostrophe."""
    return await as_download(_exported(room, asked), f"works.{asked.format}", _EXPORT_TYPES[asked.format])


@routes.get("/map", response_model=shapes.Map)
def map_of_matches(room: InRoom, asked: Annotated[Mapping, Query()]) -> Response:
    """The matches, each in a cell of a grid, alike ones together. With examples or colours, the best thousand."""
    with room.heavy:
        return as_json(room.shown.map(_query_of(room, asked), feature=asked.feature or None))


@routes.get("/works/{id}", response_model=shapes.WorkInFull)
def work(room: InRoom, id: WorkId) -> Response:
    """A work with its scores, and the rest of its family."""
    with or_not_found():
        found, relatives = room.shown.work(id), room.shown.relatives(id)
    brief = shapes.Relative.model_fields
    return as_json(found.as_dict() | {"relatives": [{key: getattr(one, key) for key in brief} for one in relatives]})


@routes.get("/works/{id}/neighbours", response_model=shapes.Graph)
def neighbours(room: InRoom, id: WorkId) -> Response:
    """The work, then those most like it, placed in the unit square so that thumbnails 0.1 across do not overlap."""
    room.picture(id)
    return as_json(room.shown.neighbours(id))


def _query_of(room: Room, asked: Matching, **rest: Any) -> query.Query:
    like, unlike = (
        tuple(room.uploads[name].content if name.startswith(PREFIX) else name for name in names)
        for names in (asked.like, asked.unlike)
    )
    rest |= {"meaning": asked.meaning, "by": asked.by or None, "sort": asked.sort, "colours": tuple(asked.colour)}
    return query.Query(words=asked.q, like=like, unlike=unlike, where=tuple(asked.where), **rest)


def _exported(room: Room, asked: Exporting) -> Generator[bytes]:
    hits = room.shown.export(_query_of(room, asked, limit=None, scores=asked.scores))
    lines: Iterable[bytes] = (orjson.dumps(hit.as_dict()) + b"\n" for hit in hits)
    if asked.format == "csv":
        rows = csv_lines(room.shown.columns().rows(hits, asked.scores))
        # Without the mark, Excel reads "Dürer" in the machine's own code page.
        lines = (row.encode("utf-8" if number else "utf-8-sig") for number, row in enumerate(rows))
    with closing(cast(Generator[query.Hit], hits)):
        while chunk := b"".join(islice(lines, LINES_PER_CHUNK)):
            yield chunk
