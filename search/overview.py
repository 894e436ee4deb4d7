"""What a collection offers to someone who is about to search it."""

from typing import Any

from indexer.errors import QueryError
from indexer.store import Snapshot
from indexer.store.postings import Postings
from mappings.colour import HUE_SWATCHES
from mappings.fields import EMBEDDED, FIXED_FACETS, SPACES
from search.names import Names

_UNLISTED = ("work.made-by",)  # the makers' column is counted already
_IF_USED = ("work.set", "work.noted", "work.folder")
MIN_RECURRENCE = 1.5  # with fewer works to a value, a column names works more than it groups them


def overview_of(snapshot: Snapshot) -> dict[str, Any]:
    settings, names = snapshot.settings, Names(snapshot)
    uncounted = {*snapshot.label_columns, *map(settings.roles.get, ("file", "title", "date", "inventory"))}
    columns = [f"catalogue.{column}" for column in settings.columns if column not in uncounted]
    fields = [
        *(f"either.{column}" for column in snapshot.label_columns),
        *(field for field in columns if _recurs(snapshot.facet(field)) and field != f"catalogue.{EMBEDDED}text"),
        *(
            field
            for group in ("colour.", "work.")
            for field in FIXED_FACETS
            if field.startswith(group) and field not in _UNLISTED
            if field not in _IF_USED or snapshot.facet(field).values
            if field != "work.object" or len(snapshot.facet(field).rows) > len(snapshot.facet(field).values)
        ),
    ]
    return {
        "works": len(snapshot),
        "roles": settings.roles,
        "columns": settings.columns,
        "label_columns": snapshot.label_columns,
        "notation_columns": [
            one for one in dict.fromkeys([*settings.columns, *snapshot.label_columns]) if settings.has_notations(one)
        ],
        "spaces": [name for name in snapshot.spaces if SPACES[name].for_examples],
        "can_trace": "patches" in snapshot.steps_by_array,
        "hues": HUE_SWATCHES,
        "facets": [
            {
                "field": names.short(field),
                "name": field.partition(".")[2],
                "group": field.partition(".")[0],
                "values": len(snapshot.facet(field).values),
            }
            for field in fields
        ],
    }


def notations_of(snapshot: Snapshot, column: str) -> dict[str, dict[str, str | None]]:
    from indexer.reading.catalogue.iconclass import entry

    if not snapshot.settings.has_notations(column):
        raise QueryError(f"{column!r} is not a column of Iconclass notations.")
    used = {value for group in ("catalogue", "either") for value in snapshot.facet(f"{group}.{column}").values}
    return {
        value: {"parent": next(iter(found["path"][-2:-1]), None), "text": found["text"].get("en")}
        for value in sorted(used)
        if (found := entry(value))
    }


def _recurs(postings: Postings) -> bool:
    return len(postings.rows) >= MIN_RECURRENCE * max(len(postings.values), 1)
