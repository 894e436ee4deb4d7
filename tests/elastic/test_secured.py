"""A server with TLS and passwords, used through an account that has rights on its own indices only."""

import re
from pathlib import Path

import pytest
from elasticsearch import AuthorizationException, Elasticsearch

from indexer.errors import ServerDownError, ServerError
from printroom import Collection
from search.backends.protocol import AllOf, Has
from tests.elasticsearch_server import ADMINISTRATOR, VERSION, running_server

PASSWORD = "open-sesame-7"


def client_of(server, user):
    return Elasticsearch(server.url, ca_certs=str(server.certificate), basic_auth=(user, PASSWORD))


@pytest.fixture(scope="module")
def server():
    rights = {"curator": ["read", "write", "manage"], "visitor": ["read"]}
    accounts = {user: {"indices": [{"names": ["printroom*"], "privileges": rights[user]}]} for user in rights}
    with running_server(password=PASSWORD, accounts=accounts) as server:
        yield server


@pytest.fixture
def secured(server, make_copy, monkeypatch):
    monkeypatch.setenv("ELASTICSEARCH_USERNAME", "curator")
    monkeypatch.setenv("ELASTICSEARCH_PASSWORD", PASSWORD)
    monkeypatch.setenv("ELASTICSEARCH_CA_CERTS", str(server.certificate))
    return make_copy(server.url)


def test_rights_on_its_own_indices_are_enough_under_the_free_licence(server, secured, monkeypatch):
    assert client_of(server, ADMINISTRATOR).license.get()["license"]["type"] == "basic"
    with pytest.raises(AuthorizationException):
        client_of(server, "curator").cluster.health()

    assert secured.index().sent == 12
    secured.rows[0]["title"] = "Corrected"
    assert secured.index(replicas=0).sent == 1
    assert secured.index(rebuild=True).sent == 12
    work = next(iter(secured.works().values()))
    Collection(secured.folder).remove(work.id)
    assert secured.status()["documents"] == 11

    monkeypatch.setenv("ELASTICSEARCH_USERNAME", "visitor")
    row = next(iter(secured.works()))
    assert secured.total() == len(secured.ask("ordered", AllOf(), "id", 0, 20_000)) == 11
    assert secured.ask("nearest", "words", secured.vector(row), AllOf(), 1).rows.tolist() == [row]
    assert not any(PASSWORD.encode() in path.read_bytes() for path in secured.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("environment", "remedy"),
    [
        ({"PASSWORD": "wrong-sesame"}, "ELASTICSEARCH_PASSWORD"),
        ({"USERNAME": "", "PASSWORD": ""}, "ELASTICSEARCH_USERNAME"),
        ({"USERNAME": "", "PASSWORD": "", "API_KEY": "sesame=="}, "ELASTICSEARCH_API_KEY"),
        ({"USERNAME": "visitor"}, "read, write and manage"),
        ({"CA_CERTS": ""}, "ELASTICSEARCH_CA_CERTS"),
        ({"CA_CERTS": "absent.pem"}, "no such file"),
        ({"CA_CERTS": __file__}, "ELASTICSEARCH_CA_CERTS"),
    ],
)
def test_wrong_credentials_get_a_remedy_and_are_not_repeated(secured, monkeypatch, environment, remedy):
    for name, value in environment.items():
        monkeypatch.setenv(f"ELASTICSEARCH_{name}", value)
    with pytest.raises(ServerError, match=remedy) as refused:
        secured.index()
    assert "sesame" not in str(refused.value)
    assert not isinstance(refused.value, ServerDownError)


def test_an_outage_loses_nothing_and_the_next_run_catches_up(server, secured):
    secured.index()
    server.stop()
    try:
        secured.rows[0]["title"] = "Corrected"
        with pytest.raises(ServerError, match="does not answer"):
            secured.index()
        assert "Corrected" in [work.catalogue["title"] for work in secured.works().values()]
        assert secured.status().items() >= {"reachable": False, "in_step": False, "lag": 1}.items()
        with pytest.raises(ServerDownError, match="--backend embedded"):
            secured.total()
    finally:
        server.start()

    assert secured.index().sent == 1
    assert (secured.total(), secured.total(Has("catalogue.title", ("Corrected",))), secured.lag()) == (12, 1, 0)


def test_compose_pins_the_tested_version_and_opens_ports_on_loopback_only():
    compose = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    assert set(re.findall(r"image: \S+:(\S+)", compose)) == {VERSION}
    assert re.findall(r"ports:\s+- ([\d.]+):", compose) == ["127.0.0.1"] * 3
    assert len(re.findall(r"watermark\.\w+: \d+gb", compose)) == 3
    assert "ELASTICSEARCH_PASSWORD:" not in compose.partition("\n  kibana:")[2]  # Kibana would cut it at a space
