"""The saved objects hang together, and fit the index that Elasticsearch really holds."""

import json
import shutil
from dataclasses import replace
from itertools import combinations

import pytest

from indexer.errors import ServerError
from indexer.store import Store
from indexer.store.elastic.state import SyncState
from mappings.elasticsearch import facet_field
from mappings.kibana import Outline, objects
from printroom import Collection
from printroom.kibana import saved_objects
from tests.kibana.standin import AWKWARD, WORKS, charts, columns, counts, of_type, panels


@pytest.fixture(params=["catalogued", "bare"])
def sent(request):
    return request.getfixturevalue(request.param)


def controls(dashboard):
    return json.loads(dashboard["attributes"]["controlGroupInput"]["panelsJSON"])


def test_every_reference_resolves_and_every_one_is_used(sent):
    made = sent.objects()
    assert [saved["type"] for saved in made] == ["index-pattern", "search", "dashboard", "dashboard"]
    known = {(saved["type"], saved["id"]) for saved in made}
    assert len(known) == len(made)
    assert all((to["type"], to["id"]) in known for saved in made for to in saved["references"])

    (search,) = of_type(made, "search")
    source = json.loads(search["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
    assert [to["name"] for to in search["references"]] == [source["indexRefName"]]
    for dashboard in of_type(made, "dashboard"):
        needed = [f"controlGroup_{key}:optionsListDataView" for key in controls(dashboard)]
        for panel in panels(dashboard):
            if lens := panel["embeddableConfig"].get("attributes"):
                (layer,) = lens["state"]["datasourceStates"]["formBased"]["layers"]
                name = f"indexpattern-datasource-layer-{layer}"
                assert lens["references"] == [{"type": "index-pattern", "id": made[0]["id"], "name": name}]
                assert lens["state"]["visualization"]["layers"][0]["layerId"] == layer
            needed.append(f"{panel['panelIndex']}:{name if lens else panel['panelRefName']}")
        assert sorted(to["name"] for to in dashboard["references"]) == sorted(set(needed))


def test_every_chart_draws_exactly_its_own_columns(catalogued):
    for chart in charts(catalogued.objects()).values():
        (layer,) = chart["state"]["visualization"]["layers"]
        drawn = [layer[key] for key in ("xAccessor", "splitAccessor") if key in layer]
        drawn += [name for key in ("primaryGroups", "metrics", "accessors") for name in layer.get(key, [])]
        assert drawn == list(columns(chart))


def test_panels_lie_inside_the_grid_and_never_overlap(catalogued):
    for dashboard in of_type(catalogued.objects(), "dashboard"):
        boxes = [panel["gridData"] for panel in panels(dashboard)]
        assert all(box["x"] + box["w"] <= 48 for box in boxes)
        for a, b in combinations(boxes, 2):
            assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in ("xw", "yh"))


def test_every_field_exists_with_a_fitting_type(sent):
    made = sent.objects()
    view, search = made[0]["attributes"], made[1]["attributes"]
    kinds = {"string": "keyword", "url": "keyword", "number": "integer"}
    wanted = [(field, kinds[shown["id"]]) for field, shown in json.loads(view["fieldFormatMap"]).items()]
    wanted += [(field, "keyword") for field in [*json.loads(view["fieldAttrs"]), *search["columns"]]]
    for dashboard in of_type(made, "dashboard"):
        wanted += [(control["explicitInput"]["fieldName"], "keyword") for control in controls(dashboard).values()]
    for chart in charts(made).values():
        buckets = [column for column in columns(chart).values() if column["operationType"] in ("terms", "range")]
        wanted += [(column["sourceField"], kinds[column["dataType"]]) for column in buckets]

    fields = sent.client.field_caps(index=view["title"], fields="*")["fields"]
    for field, kind in wanted:
        assert fields[field][kind]["aggregatable"], field


def test_the_saved_search_lists_every_work_and_has_no_empty_column(sent):
    search = sent.objects()[1]["attributes"]
    hits = sent.client.search(index=sent.name, size=100, fields=["*"], sort=[dict(search["sort"])])["hits"]["hits"]
    assert len(hits) == WORKS
    assert all(hit["fields"]["thumbnail"] == hit["fields"]["page"] == [hit["_id"]] for hit in hits)
    assert set(search["columns"]) <= {field for hit in hits for field in hit["fields"]}


def test_every_panel_gets_data_from_elasticsearch(sent):
    def total(found):
        return sum(map(total, found.values())) if isinstance(found, dict) else found

    made = charts(sent.objects())
    assert made
    for title, chart in made.items():
        assert total(counts(sent, chart)) > 0, title


def test_panels_count_what_was_drawn_and_catalogued(catalogued):
    data = {title: counts(catalogued, chart) for title, chart in charts(catalogued.objects()).items()}
    assert data["Temperature"] == {"warm": 6, "cold": 6}
    assert data["Temperature by Art_Movement"] == {"Baroque": {"warm": 5}, "Gothic": {"cold": 5}}
    assert data["Temperature by artist"] == {"Dürer": {"warm": 4, "cold": 4}, "Cranach": {"warm": 2, "cold": 2}}
    assert data["Temperature by date"][1500] == {"warm": 2, "cold": 2}
    assert data["theme (known)"] == {"upright": 4, "level": 4}
    assert sum(data["theme (predicted)"].values()) == 4
    assert data["theme (rejected)"] == {"upright": 1}
    assert data["theme: coverage"] == {"With a known label": 8, "With a prediction": 4, "With neither": 0}


def test_colours_are_compared_by_movement_maker_recurring_words_and_date(catalogued):
    axes = [title.partition(" by ")[2] for title in charts(catalogued.objects()) if title.startswith("Harmony by")]
    assert axes == ["Art_Movement", "artist", AWKWARD, "theme (known)", "date"]


def test_a_collection_without_a_catalogue_gets_only_the_panels_that_it_can_fill(bare):
    assert list(charts(bare.objects())) == ["Harmony", "Temperature", "Lightness", "Hues"]


def test_a_label_column_of_any_name_stays_out_of_queries():
    outline = Outline("works", frozenset([f"labels.{AWKWARD}"]), False, [], [], [AWKWARD])
    coverage = charts(objects(outline, "", ""))[f"{AWKWARD}: coverage"]
    queries = [each["input"]["query"] for each in columns(coverage)["axis"]["params"]["filters"]]
    field = facet_field(f"labels.{AWKWARD}")
    assert queries == [f"{field}: *", f"not {field}: *"]
    assert not set(field) & set('<>"*:{} ')


def test_ids_follow_the_index_alone(catalogued, bare):
    def ids(made):
        return {saved["id"] for saved in made}

    emptied = objects(Outline(catalogued.name, frozenset(), False, [], [], []), "", "")
    assert ids(catalogued.objects("https://example.org")) == ids(emptied)
    assert not ids(catalogued.objects()) & ids(bare.objects())


@pytest.mark.parametrize(
    ("base", "start"),
    [
        ("https://example.org/prints/", "https://example.org:443/prints"),
        ("http://[::1]:8765", "http://[::1]:8765"),
        ('http://example.org:81/{{x}}"', "http://example.org:81/%7B%7Bx%7D%7D%22"),
    ],
)
def test_pictures_and_links_start_at_the_base_address(bare, base, start):
    formats = json.loads(bare.objects(base)[0]["attributes"]["fieldFormatMap"])
    assert formats["thumbnail"]["params"]["urlTemplate"] == start + "/api/pictures/{{value}}/thumbnail"
    assert formats["page"]["params"]["urlTemplate"] == start + "/works/{{value}}"


@pytest.mark.parametrize("base", ["", "localhost:8765", "javascript:alert(1)", "http://me:secret@example.org"])
def test_a_bad_base_address_is_refused_without_being_repeated(bare, base):
    with pytest.raises(ServerError, match="base address") as refusal:
        bare.objects(base)
    assert "secret" not in str(refusal.value)


def test_a_copy_that_is_behind_or_absent_is_refused_with_the_remedy(bare, tmp_path):
    store = Store(shutil.copytree(bare.folder, tmp_path / "collection"))
    with store.read() as snapshot:
        replace(SyncState.of(snapshot), mapping_version="an earlier one").save(store)
    with store.read() as snapshot, pytest.raises(ServerError, match="behind the collection"):
        saved_objects(snapshot)

    Collection(tmp_path / "collection").index(elasticsearch=False)
    with store.read() as snapshot, pytest.raises(ServerError, match="--elasticsearch URL"):
        saved_objects(snapshot)
