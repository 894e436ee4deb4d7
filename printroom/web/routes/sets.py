"""Routes for sets and notes. A work carries its own, and `where=set=NAME` lists a set in order."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from printroom.web.requests import Matching, Members, NamedSet, NewMembers, NewNote, OneBatch, Renaming
from printroom.web.responses import as_json
from printroom.web.routes.search import query_of
from printroom.web.state import AppState, Person

routes = APIRouter(tags=["Sets and notes"])


@routes.get("/sets", response_model=dict[str, list[str]])
def sets(state: AppState) -> Response:
    """By name, the ids in order."""
    return as_json(state.shown.sets.all())


@routes.post("/sets", response_model=OneBatch)
def add_to_set(state: AppState, person: Person, body: NewMembers) -> Response:
    """Put works in a set, which is made if need be, or move them within it."""
    return state.decided(
        state.collection.sets.add(body.name, body.ids, before=body.before, who=person or body.who, follow=False)
    )


@routes.post("/sets/matches", response_model=OneBatch)
def add_matches_to_set(
    state: AppState, person: Person, asked: Annotated[Matching, Query()], body: NamedSet
) -> Response:
    """Put every match of a search in a set, in their order."""
    ids = [hit.work.id for hit in state.shown.export(query_of(state, asked))]
    return state.decided(state.collection.sets.add(body.name, ids, who=person or body.who, follow=False))


@routes.post("/sets/remove", response_model=OneBatch)
def remove_from_set(state: AppState, person: Person, body: Members) -> Response:
    """Take works out of a set."""
    return state.decided(state.collection.sets.remove(body.name, body.ids, who=person or body.who, follow=False))


@routes.post("/sets/rename", response_model=OneBatch)
def rename_set(state: AppState, person: Person, body: Renaming) -> Response:
    """Rename a set, merge it into another, or delete it."""
    sets, who = state.collection.sets, person or body.who
    if body.to is None:
        return state.decided(sets.remove(body.name, who=who, follow=False))
    return state.decided(sets.rename(body.name, body.to, who=who, follow=False))


@routes.post("/notes", response_model=OneBatch)
def add_note(state: AppState, person: Person, body: NewNote) -> Response:
    """Write a note on a work, or on a region of it."""
    return state.decided(
        state.collection.notes.add(body.work, body.text, region=body.region, who=person or body.who, follow=False)
    )
