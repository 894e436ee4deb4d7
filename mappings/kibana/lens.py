"""Lens charts. Each counts works in the buckets of one or two columns, the first outermost."""

from collections.abc import Mapping
from dataclasses import dataclass

from mappings.colour import HUE_SWATCHES
from mappings.elasticsearch import Json, facet_field
from mappings.fields import FIXED_FACETS
from mappings.kibana.outline import caption
from mappings.kibana.saved import kql

MAX_VALUES = 20  # of a user's column, in one chart
MAX_PERIODS = 20
LAYER = "works"

# Left to itself, Kibana might well paint "red" green and "cold" orange.
_PAINTS = {
    "colour.hues": HUE_SWATCHES,
    "colour.temperature": {
        "warm": "#d9622b",
        "warm-neutral": "#dfae8c",
        "neutral": "#a6a6a6",
        "cold-neutral": "#9ab8d4",
        "cold": "#2f6fb3",
        "warm-cold": "#8f6aa8",
    },
    "colour.lightness": {
        "very-dark": "#26231f",
        "dark": "#4a453e",
        "dark-middle": "#4b5a6b",
        "dark-light": "#6e5638",
        "middle-dark": "#6c7d90",
        "middle": "#8c867c",
        "middle-light": "#97a8ba",
        "light-dark": "#c4a678",
        "light-middle": "#b9c7d6",
        "light": "#cbc6bc",
        "very-light": "#e6e2da",
    },
}


@dataclass(frozen=True)
class Buckets:
    column: Json
    paints: Mapping[str, str] | None = None  # by value


@dataclass(frozen=True)
class Chart:
    title: str
    kind: str
    visualization: Json
    buckets: dict[str, Buckets]  # by the ids that `visualization` uses

    def state(self) -> Json:
        count = _column("Works", "count", "number", "ratio", {"emptyAsNull": False}, sourceField="___records___")
        columns = {name: buckets.column for name, buckets in self.buckets.items()} | {"count": count}
        layer = {"columns": columns, "columnOrder": list(columns), "incompleteColumns": {}, "sampling": 1}
        return {
            "visualization": self.visualization,
            "datasourceStates": {"formBased": {"layers": {LAYER: layer}}},
            "query": kql(),
            "filters": [],
            "internalReferences": [],
            "adHocDataViews": {},
        }


def _column(label: str, operation: str, data_type: str, scale: str, params: Json, **more: str) -> Json:
    kind = {"operationType": operation, "dataType": data_type, "scale": scale, "isBucketed": operation != "count"}
    return {"label": label, "customLabel": True, **kind, "params": params, **more}


def values_of(facet: str) -> Buckets:
    """Every value of a colour facet, or the commonest of a user's column."""
    params = {
        "size": len(FIXED_FACETS[facet].vocabulary) if facet in FIXED_FACETS else MAX_VALUES,
        "orderBy": {"type": "column", "columnId": "count"},
        "orderDirection": "desc",
        "otherBucket": False,
        "missingBucket": False,
        "accuracyMode": True,  # or counts may fall short on several shards
        "parentFormat": {"id": "terms"},
    }
    column = _column(caption(facet), "terms", "string", "ordinal", params, sourceField=facet_field(facet))
    return Buckets(column, _PAINTS.get(facet))


def periods() -> Buckets:
    """Of `year`, as `date` may have an open end. Kibana fits their length to the works shown."""
    unused = [{"from": 0, "to": 1000, "label": ""}]  # Lens expects ranges even in a histogram
    params = {"type": "histogram", "maxBars": MAX_PERIODS, "ranges": unused, "includeEmptyRows": True}
    return Buckets(_column("date", "range", "number", "interval", params, sourceField="year"))


def matching(label: str, queries: Mapping[str, str]) -> Buckets:
    """A bucket for each KQL query, under its name."""
    filters = [{"label": name, "input": kql(query)} for name, query in queries.items()]
    return Buckets(_column(label, "filters", "string", "ordinal", {"filters": filters}))


def _layer(painted: Buckets | None = None, **settings: object) -> Json:
    layer: Json = {"layerId": LAYER, "layerType": "data", **settings}
    if painted and painted.paints:
        layer["colorMapping"] = {
            "paletteId": "eui_amsterdam_color_blind",
            "colorMode": {"type": "categorical"},
            "assignments": [
                {
                    "rule": {"type": "matchExactly", "values": [value]},
                    "color": {"type": "colorCode", "colorCode": paint},
                    "touched": True,
                }
                for value, paint in painted.paints.items()
            ],
            "specialAssignments": [{"rule": {"type": "other"}, "color": {"type": "loop"}, "touched": False}],
        }
    return layer


def pie(title: str, slices: Buckets, shape: str = "donut") -> Chart:
    shown = {"numberDisplay": "value", "categoryDisplay": "default", "legendDisplay": "default", "nestedLegend": False}
    layer = _layer(slices, primaryGroups=["slices"], metrics=["count"], **shown)
    return Chart(title, "lnsPie", {"shape": shape, "layers": [layer]}, {"slices": slices})


def bars(title: str, axis: Buckets, shares: Buckets | None = None) -> Chart:
    """Counts along `axis`, or with `shares` the make-up of each bar. Bars lie flat, for their names, unless dated."""
    series = "bar" if axis.column["scale"] == "interval" else "bar_horizontal"
    buckets, split = {"axis": axis}, {}
    if shares:
        series += "_percentage_stacked"
        buckets["shares"], split["splitAccessor"] = shares, "shares"
    visualization = {
        "preferredSeriesType": series,
        "legend": {"isVisible": bool(shares), "position": "right"},
        "valueLabels": "hide" if shares else "show",
        "layers": [_layer(shares, seriesType=series, xAccessor="axis", accessors=["count"], **split)],
    }
    return Chart(title, "lnsXY", visualization, buckets)
