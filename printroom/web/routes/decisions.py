"""Routes for verdicts, and for the history of all decisions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response

from indexer.store.log import Verdict
from printroom.decisions.history import Event
from printroom.web.requests import Batches, NewVerdict, OneBatch, Paging, Picture, Recalling
from printroom.web.responses import as_json
from printroom.web.state import AppState, Person
from printroom.web.uploads import PREFIX

routes = APIRouter(tags=["Deciding"])


@routes.get("/history", response_model=list[Event])
def history(state: AppState, asked: Annotated[Recalling, Query()]) -> Response:
    """Batches of decisions, the latest first."""
    return as_json([one.as_dict() for one in state.shown.decisions.history(**asked.model_dump())])


@routes.get("/disagreements", response_model=list[list[Event]])
def disagreements(state: AppState, asked: Annotated[Paging, Query()]) -> Response:
    """Each person's last word, wherever those differ. Of each list, the last stands."""
    found = state.shown.decisions.disagreements(**asked.model_dump())
    return as_json([[one.as_dict() for one in sides] for sides in found])


@routes.post("/decisions/undo", response_model=Batches)
def undo_decisions(state: AppState, person: Person, body: Batches) -> Response:
    """Take back these batches of any kind, the latest first. They stay in the history."""
    for batch in sorted(set(body.batches), reverse=True):
        state.decided(state.collection.decisions.undo(batch, who=person, follow=False))
    return as_json({"batches": body.batches})


@routes.get("/verdicts", response_model=list[Verdict])
def verdicts(state: AppState, picture: Picture | None = None) -> Response:
    """The latest verdict on each pair and region. A `photograph` is a picture, as `upload-` and its digest."""
    return as_json(state.shown.verdicts.standing(picture and picture.removeprefix(PREFIX)))


@routes.post("/verdicts", response_model=OneBatch)
def record_verdict(state: AppState, person: Person, body: NewVerdict) -> Response:
    """Say how a picture stands to a source. An upload is then kept in the collection."""
    told: dict[str, Any] = body.model_dump(exclude={"picture"}) | {"who": person or body.who}
    return state.decided(state.collection.verdicts.record(state.picture(body.picture), **told, follow=False))


@routes.post("/verdicts/undo", response_model=OneBatch)
def undo_verdict(state: AppState, person: Person, body: OneBatch) -> Response:
    """Take back a verdict."""
    return state.decided(state.collection.verdicts.undo(body.batch, who=person, follow=False))
