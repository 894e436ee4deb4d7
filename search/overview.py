"""What a collection offers to someone who is about to search it."""

from typing import Any

from indexer.store import Snapshot
from indexer.store.postings import Postings
from mappings.colour import HUE_SWATCHES
from mappings.fields import FIXED_FACETS, SPACES
from search.names import Names

_UNLISTED = ("work.made-by",)  # the makers' column is counted already
MIN_RECURRENCE = 1.5  # with fewer works to a value, a column names works more than it groups them


def overview_of(snapshot: Snapshot) -> dict[str, Any]:
    settings, names = snapshot.settings, Names(snapshot)
    uncounted = {*snapshot.label_columns, *map(settings.roles.get, ("file", "title", "date", "inventory"))}
    columns = [f"catalogue.{column}" for column in settings.columns if column not in uncounted]
    fields = [
        *(f"either.{column}" for column in snapshot.label_columns),
        *(field for field in columns if _recurs(snapshot.facet(field))),
        *(
            field
            for group in ("colour.", "work.")
            for field in FIXED_FACETS
            if field.startswith(group) and field not in _UNLISTED
        ),
    ]
    return {
        "works": len(snapshot),
        "roles": settings.roles,
        "columns": settings.columns,
        "label_columns": snapshot.label_columns,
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


def _recurs(postings: Postings) -> bool:
    return len(postings.rows) >= MIN_RECURRENCE * max(len(postings.values), 1)
