"""Routes for tracing, and for plates."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from printroom.tables import csv_lines
from printroom.web import schemas
from printroom.web.requests import Following, Printing, region_of
from printroom.web.responses import FIGURE_TYPES, as_figure, as_json, attachment
from printroom.web.routes.search import query_of
from printroom.web.state import AppState
from search.tracing.motifs import Detail

_TYPES = {"csv": "text/csv", "graphml": "application/graphml+xml"}

routes = APIRouter(tags=["Tracing"])


@routes.get("/trace", response_model=schemas.Trace, responses=schemas.file_of(*_TYPES.values()))
def trace(state: AppState, asked: Annotated[Following, Query()]) -> Response:
    """The chains and motifs of a search's matches. The first time, it takes about a tenth of a second for each work."""
    with state.tracing:
        found = state.shown.trace(query_of(state, asked), within=asked.within)
    if asked.format == "json":
        return as_json(found.as_dict())
    content = found.graphml() if asked.format == "graphml" else "".join(csv_lines(found.table())).encode("utf-8-sig")
    return Response(content, headers=attachment(f"trace.{asked.format}"), media_type=_TYPES[asked.format])


@routes.get("/plate", response_class=Response, responses=schemas.file_of(*FIGURE_TYPES.values()))
def plate(state: AppState, asked: Annotated[Printing, Query()]) -> Response:
    """A figure of works or details, with numbered captions."""
    works: list[str | Detail] = []
    for work, _, rest in (one.partition(",") for one in asked.work):
        region = region_of(rest.removesuffix(",r") or None)
        works.append(Detail(work, region, rest.endswith("r")) if region else work)
    how = asked.model_dump(include={"caption", "columns", "aligned"})
    return as_figure("plate", asked.format, lambda path: state.shown.plate(works, path, **how))
