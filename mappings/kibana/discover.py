"""The data view, which turns a work's id into a picture and a link, and a saved search that lists works with both."""

import json

from mappings.elasticsearch import PAGE_FIELD, THUMBNAIL_FIELD, Json, facet_field
from mappings.fields import COLUMN_GROUPS
from mappings.kibana.outline import Outline, caption
from mappings.kibana.saved import saved, search_source, view_reference

THUMBNAIL_SIDE = 120  # pixels
ROW_LINES = 6  # of text, which is how Discover measures a row: enough for a thumbnail
LISTED_LABEL_COLUMNS = 3


def data_view(outline: Outline, thumbnail_url: str, page_url: str) -> Json:
    """It has no time field: with one, Kibana would show only the works of the last fifteen minutes."""
    picture = {"type": "img", "urlTemplate": thumbnail_url, "width": THUMBNAIL_SIDE, "height": THUMBNAIL_SIDE}
    formats = {
        THUMBNAIL_FIELD: {"id": "url", "params": {**picture, "labelTemplate": "Work {{value}}"}},
        PAGE_FIELD: {"id": "url", "params": {"type": "a", "urlTemplate": page_url, "labelTemplate": "Open"}},
        "year": {"id": "number", "params": {"pattern": "0"}},  # 1500, not 1,500
    }
    columns = sorted(facet for facet in outline.filled if facet.partition(".")[0] in COLUMN_GROUPS)
    attributes = {
        "title": outline.index,
        "name": f"Works ({outline.index})",
        "fieldFormatMap": json.dumps(formats),
        "fieldAttrs": json.dumps({facet_field(facet): {"customLabel": caption(facet)} for facet in columns}),
        "sourceFilters": json.dumps([{"value": "vectors.*"}]),
        "fields": "[]",
        "runtimeFieldMap": "{}",
    }
    return saved("index-pattern", outline.index, "view", attributes, [])


def saved_search(outline: Outline) -> Json:
    listed = outline.label_columns[:LISTED_LABEL_COLUMNS]
    labels = [f"{group}.{column}" for column in listed for group in ("labels", "predicted")]
    facets = outline.having(*outline.captions, *labels, "colour.harmony", "colour.temperature", "colour.lightness")
    reference = "kibanaSavedObjectMeta.searchSourceJSON.index"
    attributes = {
        "title": f"Works ({outline.index})",
        "description": "Every work, with its picture and a link to its page.",
        "columns": [THUMBNAIL_FIELD, PAGE_FIELD, *map(facet_field, facets)],
        "sort": [["year" if outline.dated else "file", "asc"]],
        "grid": {"columns": {THUMBNAIL_FIELD: {"width": THUMBNAIL_SIDE + 20}, PAGE_FIELD: {"width": 80}}},
        "rowHeight": ROW_LINES,
        "hideChart": True,
        "isTextBasedQuery": False,
        **search_source(indexRefName=reference),
    }
    return saved("search", outline.index, "works", attributes, [view_reference(outline.index, reference)])
