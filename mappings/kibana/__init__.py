"""Kibana's saved objects for one collection, as plain data in the format of its 8.x exports."""

from mappings.elasticsearch import Json
from mappings.kibana.dashboards import annotation_dashboard, colour_dashboard
from mappings.kibana.discover import data_view, saved_search
from mappings.kibana.outline import Outline

__all__ = ["Outline", "objects"]


def objects(outline: Outline, thumbnail_url: str, page_url: str) -> list[Json]:
    """In both addresses, `{{value}}` stands for a work's id."""
    return [
        data_view(outline, thumbnail_url, page_url),
        saved_search(outline),
        colour_dashboard(outline),
        annotation_dashboard(outline),
    ]
