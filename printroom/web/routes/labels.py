"""Routes for labels. A write answers at once, and predictions follow in the background."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from indexer.errors import QueryError
from printroom.web import schemas
from printroom.web.requests import Batches, NewDecisions, NewLabel, OneBatch, Proposing, Renaming, Suggesting
from printroom.web.responses import as_json
from printroom.web.state import AppState, Person
from search.notations import Proposal
from search.suggestions import Suggestion

routes = APIRouter(tags=["Labels"])


@routes.get("/labels", response_model=list[schemas.LabelCount])
def labels(state: AppState) -> Response:
    """Every label, with the number of works that have it, lack it or are predicted it."""
    return as_json(state.shown.labels.counts())


@routes.post("/labels", response_model=schemas.AddedLabel)
def add_label(state: AppState, person: Person, body: NewLabel) -> Response:
    """Make a label, or describe one that exists."""
    labels = state.collection.labels
    batch = labels.add(body.label, body.description, who=person or body.who, follow=False).batch
    state.background.refresh_soon()
    detail = next(decision.detail for decision in reversed(labels.history()) if decision.batch == batch)
    return as_json({"batch": batch, "column": detail["column"], "label": detail["label"]})


@routes.post("/labels/rename", response_model=OneBatch)
def rename_label(state: AppState, person: Person, body: Renaming) -> Response:
    """Rename a label, merge it into another, or remove it."""
    labels, who = state.collection.labels, person or body.who
    if body.to is None:
        return state.decided(labels.remove(body.name, who=who, follow=False))
    return state.decided(labels.rename(body.name, body.to, who=who, follow=False))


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
def decide(state: AppState, person: Person, body: NewDecisions) -> Response:
    """Confirm a label for some works and reject it for others. Each of the two makes a batch."""
    if both := set(body.confirm) & set(body.reject):
        raise QueryError(f"{min(both)}: is both confirmed and rejected. Choose one.")
    if body.confirm and body.reject and not body.overrule:
        raise QueryError("Without `overrule`, confirm and reject in two requests.")
    for work in body.reject if body.confirm else ():  # so that a wrong id leaves nothing half done
        state.picture(work)
    labels, batches = state.collection.labels, []
    for judge, works in ((labels.confirm, body.confirm), (labels.reject, body.reject)):
        if works:
            batches.append(judge(body.label, works, who=person or body.who, follow=False, overrule=body.overrule).batch)
            state.background.refresh_soon()
    return as_json({"batches": batches})
