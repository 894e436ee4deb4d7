"""Servers, names and credentials that will not do are refused before any picture is read."""

import pytest

from indexer.errors import ServerError
from indexer.store import Store
from indexer.store.elastic.connection import address
from mappings.fields import SPACES, Space
from printroom import Collection


def refusal(unsent, folder, **options):
    """The message that a new collection is refused with."""
    options = {"elasticsearch": unsent.url, "index_name": unsent.name, **options}
    with pytest.raises(ServerError) as refused:
        Collection(folder).index(unsent.pictures, models=False, **options)
    if Store(folder).exists:
        with Store(folder).read() as snapshot:
            assert snapshot.records.files() == {}
    assert "\n" not in str(refused.value)
    return str(refused.value)


def test_a_server_that_cannot_take_the_mapping_is_refused(unsent, tmp_path, new_release):
    new_release(SPACES, "vast", Space("words", 5000))
    assert "4096" in refusal(unsent, tmp_path)
    assert unsent.indices() == []


@pytest.mark.parametrize("as_alias", [False, True])
def test_somebody_elses_index_is_never_touched(unsent, tmp_path, as_alias):
    theirs = f"{unsent.name}-theirs" if as_alias else unsent.name
    unsent.client.indices.create(index=theirs, aliases={unsent.name: {}} if as_alias else {})
    unsent.client.index(index=theirs, id="1", document={"loan": "on"})

    assert "--index-name" in refusal(unsent, tmp_path, rebuild=True)
    assert unsent.indices() == [theirs]
    assert unsent.client.get(index=unsent.name, id="1")["_source"] == {"loan": "on"}


def test_another_collections_copy_is_never_replaced(copy, tmp_path):
    assert "belongs to another" in refusal(copy, tmp_path)
    assert copy.total() == 12


def test_a_search_never_reads_an_index_that_took_over_the_name(copy):
    copy.drop()
    copy.client.index(index=copy.name, document={"row": 1}, refresh=True)
    with pytest.raises(ServerError, match="no usable copy"):
        copy.total()


@pytest.mark.parametrize(
    "options", [{"index_name": "*"}, {"index_name": "a,b"}, {"index_name": "Prints"}, {"shards": 0}, {"replicas": -1}]
)
def test_impossible_options_are_refused_by_name(unsent, tmp_path, options):
    assert f"--{next(iter(options)).replace('_', '-')}" in refusal(unsent, tmp_path, **options)


def test_credentials_in_the_address_are_neither_stored_nor_repeated(unsent, tmp_path):
    message = refusal(unsent, tmp_path, elasticsearch=unsent.url.replace("://", "://curator:sesame@"))
    assert "ELASTICSEARCH_PASSWORD" in message
    assert "sesame" not in message
    assert not any(b"sesame" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_a_username_without_a_password_is_refused(unsent, tmp_path, monkeypatch):
    monkeypatch.setenv("ELASTICSEARCH_USERNAME", "curator")
    assert "incomplete" in refusal(unsent, tmp_path)


@pytest.mark.parametrize("url", ["localhost:9200", "ftp://host", "http://", "http://host:port", "http://host/?key=1"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(ServerError, match="malformed"):
        address(url)


def test_an_address_may_leave_out_the_usual_port():
    assert address("https://search.example/es/") == "https://search.example:443/es"
    assert address("http://[::1]:9200") == "http://[::1]:9200"
