"""Importing, against a server that answers as Kibana's documentation says."""

import json
import socket

import pytest

from indexer.errors import ServerDownError, ServerError


@pytest.mark.parametrize("root", ["", "/s/prints", "/kibana/s/prints"])
def test_a_second_install_replaces_the_first_in_any_space_and_base_path(catalogued, kibana, root):
    kibana.root, name = root, catalogued.name
    catalogued.install(kibana.url + root)
    assert catalogued.install(f"{kibana.url}{root}/") == [
        f"{kibana.url}{root}/app/discover#/view/printroom-works-{name}",
        f"{kibana.url}{root}/app/dashboards#/view/printroom-colour-{name}",
        f"{kibana.url}{root}/app/dashboards#/view/printroom-annotation-{name}",
    ]
    assert list(kibana.stored.values()) == catalogued.objects()
    assert "Authorization" not in kibana.requests[0]


def test_links_use_the_id_that_kibana_gave(bare, kibana):
    kibana.taken = {"search"}
    assert bare.install(kibana.url)[0] == f"{kibana.url}/app/discover#/view/another-id"


def test_a_partial_import_is_a_failure_that_names_what_is_missing(bare, kibana, run):
    kibana.failing = {"dashboard"}
    result = run("kibana", kibana.url, "--collection", bare.folder, fails=True)
    assert len(kibana.stored) == 2
    assert f"dashboard 'Colour ({bare.name})': missing references" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, {"success": True, "successCount": 0}, "incomplete.*not confirmed"),
        (200, "<h1>Sign in</h1>", "import API is not here"),
        (200, [], "import API is not here"),
        (404, {"message": "Not Found"}, "before /app"),
        (401, {"message": "Unauthorized"}, "ELASTICSEARCH_USERNAME"),
        (403, {"message": "Forbidden"}, "lacks rights"),
        (422, {"message": "Belongs to a\nlater version"}, "Belongs to a later version"),
        (503, "Not ready yet", "not ready"),
    ],
)
def test_any_other_answer_is_a_failure_with_a_remedy(bare, kibana, status, body, message):
    kibana.answer = status, body
    with pytest.raises(ServerError, match=message):
        bare.install(kibana.url)


def test_silence_and_failed_tls_are_told_apart(bare, kibana):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ServerDownError, match="does not answer"):
            bare.install(f"http://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(ServerError, match="TLS"):
        bare.install(kibana.url.replace("http", "https"))


@pytest.mark.parametrize(
    ("variables", "header"),
    [
        ({"USERNAME": "Aladdin", "PASSWORD": "open sesame"}, "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="),  # RFC 7617
        ({"API_KEY": "c2VzYW1l"}, "ApiKey c2VzYW1l"),
    ],
)
def test_credentials_go_to_the_address_given_and_nowhere_else(bare, kibana, monkeypatch, variables, header):
    for name, value in variables.items():
        monkeypatch.setenv(f"ELASTICSEARCH_{name}", value)
    bare.install(kibana.url)
    kibana.answer = 307, "", [("Location", f"{kibana.url}/elsewhere")]
    with pytest.raises(ServerError, match="redirects") as refusal:
        bare.install(kibana.url)

    assert [request["Authorization"] for request in kibana.requests] == [header, header]
    assert not any(secret in f"{refusal.value}{kibana.stored}" for secret in variables.values())


@pytest.mark.parametrize(
    "variables", [{"PASSWORD": "secret"}, {"API_KEY": "secret\n"}, {"USERNAME": "a", "PASSWORD": "b", "API_KEY": "c"}]
)
def test_unusable_credentials_are_neither_sent_nor_shown(bare, kibana, monkeypatch, variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"ELASTICSEARCH_{name}", value)
    with pytest.raises(ServerError, match="credentials") as refusal:
        bare.install(kibana.url)
    assert "secret" not in str(refusal.value)
    assert not kibana.requests


def test_the_command_installs_or_writes_a_file_but_not_both(bare, kibana, run, tmp_path):
    options = "--collection", bare.folder, "--base", "https://example.org"
    assert len(run("kibana", kibana.url, *options).stdout.splitlines()) == 3
    run("kibana", "--output", "objects.ndjson", *options)
    written = list(map(json.loads, (tmp_path / "objects.ndjson").read_bytes().splitlines()))
    assert written == list(kibana.stored.values()) == bare.objects("https://example.org")

    for wrong in ([], [kibana.url, "--output", "other.ndjson"]):
        assert "Give either" in run("kibana", *wrong, *options, fails=True).stderr
