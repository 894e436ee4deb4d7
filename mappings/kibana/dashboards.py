"""The two dashboards: rows of charts under a few drop-down filters, above the works that the filters leave."""

import json
from collections.abc import Iterator

from mappings.elasticsearch import Json, facet_field
from mappings.kibana.lens import LAYER, Chart, bars, matching, periods, pie, values_of
from mappings.kibana.outline import Outline, caption
from mappings.kibana.saved import object_id, saved, search_source, view_reference

GRID_WIDTH = 48  # Kibana's
CHART_HEIGHT, LIST_HEIGHT = 16, 30
MAX_CONTROLS = 6
MAX_LABEL_COLUMNS = 12  # every chart is a request when the dashboard opens
COMPARED = ("colour.harmony", "colour.temperature", "colour.lightness")


def colour_dashboard(outline: Outline) -> Json:
    compared = outline.having(*COMPARED)
    overview = [pie(caption(facet).capitalize(), values_of(facet)) for facet in compared]
    overview += [pie("Hues", values_of(facet), "treemap") for facet in outline.having("colour.hues")]
    axes = [*map(values_of, outline.groupings), *([periods()] if outline.dated else [])]
    rows = [
        [bars(f"{caption(facet).capitalize()} by {axis.column['label']}", axis, values_of(facet)) for facet in compared]
        for axis in axes
    ]
    description = "Harmony, temperature and lightness across the collection."
    return _dashboard(outline, "colour", description, [overview, *rows], [*outline.groupings, *compared])


def annotation_dashboard(outline: Outline) -> Json:
    columns = outline.label_columns[:MAX_LABEL_COLUMNS]
    rows = [list(_label_charts(outline, column)) for column in columns]
    controls = outline.having(*(f"{group}.{column}" for column in columns for group in ("labels", "predicted")))
    description = "Known labels, which are catalogued or confirmed, beside predicted and rejected ones."
    if not columns:
        description = "No labels yet. Name a column with `printroom index --labels`, then run `printroom kibana` again."
    return _dashboard(outline, "annotation", description, rows, controls)


def _label_charts(outline: Outline, column: str) -> Iterator[Chart]:
    known, predicted, rejected = (f"{group}.{column}" for group in ("labels", "predicted", "rejected"))
    if outline.having(known, predicted):
        has = {facet: f"{facet_field(facet)}: *" for facet in outline.having(known, predicted)}
        names = {known: "With a known label", predicted: "With a prediction"}
        queries = {names[facet]: query for facet, query in has.items()}
        queries["With neither"] = " and ".join(f"not {query}" for query in has.values())
        yield bars(f"{column}: coverage", matching("Coverage", queries))
    for facet in outline.having(known, predicted, rejected):
        yield bars(caption(facet), values_of(facet))


def _dashboard(outline: Outline, name: str, description: str, rows: list[list[Chart]], controls: list[str]) -> Json:
    panels: list[Json] = []
    references: list[Json] = []
    top = 0
    layer_reference = f"indexpattern-datasource-layer-{LAYER}"
    for row in filter(None, rows):
        width = GRID_WIDTH // len(row)
        for place, chart in enumerate(row):
            key = f"chart-{len(panels)}"
            lens = {
                "title": chart.title,
                "type": "lens",
                "visualizationType": chart.kind,
                "references": [view_reference(outline.index, layer_reference)],
                "state": chart.state(),
            }
            panel = _panel("lens", key, {"x": place * width, "y": top, "w": width, "h": CHART_HEIGHT}, attributes=lens)
            panels.append(panel | {"title": chart.title})
            references.append(view_reference(outline.index, f"{key}:{layer_reference}"))
        top += CHART_HEIGHT
    works = _panel("search", "works", {"x": 0, "y": top, "w": GRID_WIDTH, "h": LIST_HEIGHT})
    panels.append(works | {"panelRefName": "panel_works"})
    references.append({"type": "search", "id": object_id(outline.index, "works"), "name": "works:panel_works"})

    by_key = {f"filter-{order}": facet for order, facet in enumerate(controls[:MAX_CONTROLS])}
    references += [view_reference(outline.index, f"controlGroup_{key}:optionsListDataView") for key in by_key]
    attributes = {
        "title": f"{name.capitalize()} ({outline.index})",
        "description": description,
        "panelsJSON": json.dumps(panels),
        "controlGroupInput": _control_group(by_key),
        "optionsJSON": json.dumps({"useMargins": True, "syncColors": True, "hidePanelTitles": False}),
        "timeRestore": False,
        "version": 2,
        **search_source(),
    }
    return saved("dashboard", outline.index, name, attributes, references)


def _panel(kind: str, key: str, place: Json, **config: Json) -> Json:
    return {
        "type": kind,
        "panelIndex": key,
        "gridData": {**place, "i": key},
        "embeddableConfig": {**config, "enhancements": {}},
    }


def _control_group(facets: dict[str, str]) -> Json:
    controls = {
        key: {
            "type": "optionsListControl",
            "order": order,
            "grow": True,
            "width": "medium",
            "explicitInput": {"id": key, "fieldName": facet_field(facet), "title": caption(facet), "enhancements": {}},
        }
        for order, (key, facet) in enumerate(facets.items())
    }
    heeded = dict.fromkeys(("ignoreFilters", "ignoreQuery", "ignoreTimerange", "ignoreValidations"), False)
    return {
        "chainingSystem": "HIERARCHICAL",
        "controlStyle": "oneLine",
        "ignoreParentSettingsJSON": json.dumps(heeded),
        "panelsJSON": json.dumps(controls),
    }
