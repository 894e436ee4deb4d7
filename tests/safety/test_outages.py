"""Syncing that is cut short at either end. The server is a real one."""

import os
import select
import signal
import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
from elasticsearch import Elasticsearch

from indexer.errors import ServerError
from indexer.store import Store, elastic
from indexer.store.elastic import bulk
from tests.safety.rooms import SEEDS, WORKS, copy_of, count_moments, ids, moment_of, suffer


class Remote:
    """An index name of the test's own."""

    def __init__(self, url):
        self.url, self.client, self.name = url, Elasticsearch(url), f"printroom-test-{os.urandom(4).hex()}"
        self.sending = "index", "--elasticsearch", url, "--index-name", self.name

    def indices(self):
        return list(self.client.indices.get(index=f"{self.name}*").body)

    def documents(self):
        return {hit["_id"]: hit["_source"] for hit in self.client.search(index=self.name, size=100)["hits"]["hits"]}

    def drop(self):
        for name in self.indices():
            self.client.indices.delete(index=name)


@pytest.fixture
def remote(elasticsearch_url):
    yield (remote := Remote(elasticsearch_url))
    remote.drop()


@pytest.fixture(scope="module")
def sent(clean, elasticsearch_url, tmp_path_factory):
    """The moments of an undisturbed sync, and the documents that it leaves."""
    remote = Remote(elasticsearch_url)
    yield count_moments(copy_of(clean, tmp_path_factory.mktemp("sent") / "copy"), *remote.sending), remote.documents()
    remote.drop()


def lag(collection):
    with Store(collection.folder).read() as snapshot:
        return elastic.lag(snapshot)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_a_kill_while_syncing_a_rerun_equals_a_clean_run(collection, remote, sent, seed):
    moments, documents = sent
    assert suffer("kill", moment_of(seed, moments), collection, *remote.sending).returncode == -signal.SIGKILL
    collection.index(elasticsearch=remote.url, index_name=remote.name)
    assert (remote.documents(), len(remote.indices()), lag(collection)) == (documents, 1, 0)


class Wire(BaseRequestHandler):
    """Passes bytes to and from the server, until it goes dead half-way through a bulk request."""

    def handle(self):
        relay = self.server
        with suppress(ConnectionError), socket.create_connection(relay.target) as far:
            while True:
                ready = select.select([self.request, far], [], [])[0][0]
                data = ready.recv(1 << 20)
                if not data or relay.bulks_left == 0:
                    return
                relay.bulks_left -= b'{"index":{"_id"' in data
                (self.request if ready is far else far).sendall(data if relay.bulks_left else data[: len(data) // 2])
                if relay.bulks_left == 0:
                    return


@pytest.fixture
def relay(elasticsearch_url):
    with ThreadingTCPServer(("127.0.0.1", 0), Wire) as relay:
        target = urlsplit(elasticsearch_url)
        relay.target, relay.bulks_left, relay.daemon_threads = (target.hostname, target.port), -1, True
        Thread(target=relay.serve_forever, args=[0.02], daemon=True).start()
        yield relay
        relay.shutdown()


def test_a_server_lost_in_mid_bulk_is_caught_up_with(collection, remote, sent, relay, monkeypatch):
    for name, value in {"PAUSES": (0,), "REQUEST_BYTES": 1, "SENDERS": 1}.items():
        monkeypatch.setattr(bulk, name, value)
    relay.bulks_left = 4
    with pytest.raises(ServerError, match="Nothing is lost"):
        collection.index(elasticsearch=f"http://127.0.0.1:{relay.server_address[1]}", index_name=remote.name)
    assert lag(collection) == WORKS
    assert not remote.client.indices.exists(index=remote.name)  # nobody is shown a half-filled copy
    relay.bulks_left = -1
    collection.index()
    assert (remote.documents(), len(remote.indices())) == (sent[1], 1)

    relay.bulks_left = 4
    with pytest.raises(ServerError, match="Nothing is lost"):
        collection.labels.confirm("bars", ids(collection).values())
    relay.bulks_left = -1
    collection.index()
    assert (collection.search(where=["labels.theme=bars"]).total, lag(collection)) == (WORKS, 0)
