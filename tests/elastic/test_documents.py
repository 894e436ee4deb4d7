"""What a work looks like on the server."""

import re
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.store.elastic.bulk import index_action, send
from indexer.store.settings import Server, Settings
from mappings.elasticsearch import document, facet_field, safe_name
from search.backends.elasticsearch_requests import count_requests, query_of
from search.backends.protocol import AllOf, AnyOf, FacetRequest, Has


def test_a_document_holds_the_vector_the_predictions_and_the_colour_of_its_work(copy):
    row, work = next((row, work) for row, work in copy.works().items() if work.predicted)
    found = copy.client.search(index=copy.name, query={"ids": {"values": [work.id]}}, docvalue_fields=["vectors.words"])
    (hit,) = found["hits"]["hits"]
    source = hit["_source"]

    assert np.ravel(hit["fields"]["vectors.words"]).tolist() == copy.vector(row).tolist()
    assert (source["id"], source["row"], source["file"], source["method"]) == (work.id, row, work.file, "harmonic")
    assert source["predicted"] == work.predicted
    assert "labels" not in source
    assert source["colour"]["contrasts"] == work.colour["contrasts"]
    for name in ("harmony", "temperature", "lightness"):
        assert source["colour"][name] == [work.colour[name]]
    assert source["year"] == int(work.catalogue["date"])
    assert source["scores"]["theme.level"] / 1e6 == work.scores["theme"]["level"]


def test_the_server_holds_a_strict_mapping_of_keywords_and_a_dense_vector(copy):
    (index,) = copy.client.indices.get_mapping(index=copy.name).body.values()
    fields = index["mappings"]["properties"]

    assert index["mappings"]["dynamic"] == "strict"
    vector = fields["vectors"]["properties"]["words"]
    assert (vector["type"], vector["dims"], vector["index_options"]["type"]) == ("dense_vector", 1111, "flat")
    colour = [f"colour.{name}" for name in ("harmony", "contrasts", "temperature", "lightness")]
    for group, name in (field.split(".") for field in (*colour, "catalogue.artist", "predicted.theme")):
        assert fields[group]["properties"][name] == {"type": "keyword"}


def test_columns_of_any_name_extend_the_mapping_and_stay_apart(copy):
    before = copy.indices()
    columns = ["a.b", "a_b", "a b", "a", "_id", "*", "...", "作者", "x" * 400, "properties", "type"]
    for place, column in enumerate(columns):
        for row in copy.rows:
            row[column] = f"value {place}"
    copy.index()

    counts = copy.ask("count", [], [FacetRequest(f"catalogue.{column}", AllOf(), 5) for column in columns])
    assert counts.facets == [{f"value {place}": 12} for place in range(len(columns))]
    assert copy.indices() == before


def test_a_catalogue_may_have_more_than_a_thousand_columns(unsent):
    unsent.rows = [row | {f"c{place}": "yes" for place in range(1100)} for row in unsent.rows]
    unsent.index()
    assert unsent.total(Has("catalogue.c1099", ("yes",))) == 12


def test_a_work_with_a_zero_vector_is_taken_and_is_near_nothing(copy):
    row, work = next(iter(copy.works().items()))
    blank = np.zeros(1111, np.int8)
    body = document(row, replace(work, date=(None, 1520)), "", Settings().values_of, {"words": blank}, {})
    send(copy.client, Server(copy.url), copy.name, [index_action(body)])
    copy.client.indices.refresh(index=copy.name)

    assert set(copy.ask("nearest", "words", copy.vector(row), AllOf(), 20).rows) == copy.works().keys() - {row}
    assert len(copy.ask("nearest", "words", blank, AllOf(), 20).rows) == 0


def test_plain_column_names_are_kept_and_the_others_never_change():
    assert facet_field("catalogue.artist") == "catalogue.artist"
    assert facet_field("catalogue.Inv. No.") == "catalogue.inv_no-3bc6d516b73d"


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_different_names_give_different_safe_fields(one, other):
    assert re.fullmatch(r"[^\W_][\w-]{0,63}", safe_name(one))
    assert (safe_name(one) == safe_name(other)) == (one == other)
    assert safe_name(safe_name(one)) != safe_name(one) or safe_name(one) == one


def test_selections_that_mean_the_same_are_counted_in_one_search():
    magi = Has("either.theme", ("Magi",))
    wrapped = AllOf((AnyOf((AllOf(),)), AllOf((magi,))))
    requests = count_requests([wrapped, AllOf()], [FacetRequest("colour.hues", magi, 5)], 1, query_of)
    assert requests[wrapped] is requests[magi] is not requests[AllOf()]
    assert requests[magi]["query"] == {"terms": {"either.theme": ("Magi",)}}
