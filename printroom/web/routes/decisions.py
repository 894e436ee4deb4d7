"""Routes for labels and verdicts. A write answers at once; predictions and families follow in the background."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from indexer.errors import QueryError
from indexer.store.log import Verdict
from printroom.web import schemas
from printroom.web.requests import Batches, NewDecisions, NewLabel, NewVerdict, OneBatch, Proposing, Suggesting
from printroom.web.responses import as_json
from printroom.web.state import AppState
from search.notations import Proposal
from search.suggestions import Suggestion

routes = APIRouter(tags=["Deciding"])


@routes.get("/labels", response_model=list[schemas.LabelCount])
def labels(state: AppState) -> Response:
    """Every label, with the number of works that have it, lack it or are predicted it."""
    return as_json(state.shown.labels.counts())


@routes.post("/labels", response_model=schemas.AddedLabel)
def add_label(state: AppState, body: NewLabel) -> Response:
    """Make a label, or describe one that exists."""
    labels = state.collection.labels
    batch = labels.add(body.label, body.description, who=body.who, follow=False).batch
    state.background.refresh_soon()
    detail = next(decision.detail for decision in reversed(labels.history()) if decision.batch == batch)
    return as_json({"batch": batch, "column": detail["column"], "label": detail["label"]})


@routes.get("/suggestions", response_model=list[Suggestion])
def suggestions(state: AppState, asked: Annotated[Suggesting, Query()]) -> Response:
    """The works and labels most worth reviewing."""
    return as_json([one.as_dict() for one in state.shown.labels.suggestions(**asked.model_dump())])


@routes.get("/suggestions/iconclass", response_model=list[Proposal])
def notations(state: AppState, asked: Annotated[Proposing, Query()]) -> Response:
    """Iconclass notations for the works that have no label."""
    with state.heavy:
        return as_json([one.as_dict() for one in state.shown.labels.notations(**asked.model_dump())])


@routes.post("/decisions", response_model=Batches)
def decide(state: AppState, body: NewDecisions) -> Response:
    """Confirm a label for some works and reject it for others. Each of the two makes a batch."""
    if both := set(body.confirm) & set(body.reject):
        raise QueryError(f"{min(both)}: is both confirmed and rejected. Choose one.")
    for work in body.reject if body.confirm else ():  # so that a wrong id leaves nothing half done
        state.picture(work)
    labels, batches = state.collection.labels, []
    for judge, works in ((labels.confirm, body.confirm), (labels.reject, body.reject)):
        if works:
            batches.append(judge(body.label, works, who=body.who, follow=False).batch)
            state.background.refresh_soon()
    return as_json({"batches": batches})


@routes.post("/decisions/undo", response_model=Batches)
def undo_decisions(state: AppState, body: Batches) -> Response:
    """Take back these batches, the latest first. They stay in the history."""
    for batch in sorted(set(body.batches), reverse=True):
        state.collection.labels.undo(batch, follow=False)
        state.background.refresh_soon()
    return as_json({"batches": body.batches})


@routes.get("/verdicts", response_model=list[Verdict])
def verdicts(state: AppState) -> Response:
    """The latest verdict on each pair and region. A `photograph` has a thumbnail, as `upload-` and its digest."""
    return as_json(state.shown.verdicts.standing())


@routes.post("/verdicts", response_model=OneBatch)
def record_verdict(state: AppState, body: NewVerdict) -> Response:
    """Say how a picture stands to a source. An upload is then kept in the collection."""
    told = body.model_dump(exclude={"picture"})
    recorded = state.collection.verdicts.record(state.picture(body.picture), **told, follow=False)
    state.background.refresh_soon()
    return as_json({"batch": recorded.batch})


@routes.post("/verdicts/undo", response_model=OneBatch)
def undo_verdict(state: AppState, body: OneBatch) -> Response:
    """Take back a verdict."""
    state.collection.verdicts.undo(body.batch, follow=False)
    state.background.refresh_soon()
    return as_json({"batch": body.batch})
