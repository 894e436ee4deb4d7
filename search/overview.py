"""What a collection offers to someone who is about to search it."""

from typing import Any

from indexer.store.postings import Postings
from indexer.store.published import Published
from mappings.colour import HUE_SWATCHES
from mappings.fields import FIXED_FACETS, SPACES
from search.names import Names

_UNLISTED = ("work.made-by",)  # the makers' column is counted already
LEAST_RECURRENCE = 1.5  # ours: with fewer works to a value, a column names works more than it groups them


def overview_of(published: Published) -> dict[str, Any]:
    settings, names = published.settings, Names(published)
    uncounted = {*published.label_columns, *map(settings.roles.get, ("file", "title", "date", "inventory"))}
    columns = [f"catalogue.{column}" for column in settings.columns if column not in uncounted]
    fields = [
        *(f"either.{column}" for column in published.label_columns),
        *(field for field in columns if _recurs(Postings.of(published.db, field))),
        *(
            field
            for group in ("colour.", "work.")
            for field in FIXED_FACETS
            if field.startswith(group) and field not in _UNLISTED
        ),
    ]
    return {
        "works": len(published.rows.in_id_order),
        "roles": settings.roles,
        "columns": settings.columns,
        "label_columns": published.label_columns,
        "spaces": [name for name in published.spaces if SPACES[name].for_examples],
        "can_trace": "patches" in published.steps_by_array,
        "hues": HUE_SWATCHES,
        "facets": [
            {
                "field": names.short(field),
                "name": field.partition(".")[2],
                "group": field.partition(".")[0],
                "values": len(Postings.of(published.db, field).values),
            }
            for field in fields
        ],
    }


def _recurs(postings: Postings) -> bool:
    return len(postings.rows) >= LEAST_RECURRENCE * max(len(postings.values), 1)
