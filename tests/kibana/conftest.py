"""Two small collections in Elasticsearch, one with a catalogue and one without, and a stand-in for Kibana."""

import csv
import os
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer

import numpy as np
import pytest
from elasticsearch import Elasticsearch
from PIL import Image

from indexer.store import Store
from printroom import Collection
from printroom import kibana as printroom_kibana
from tests.kibana.standin import AWKWARD, WORKS, StandIn


class SyncState:
    """A collection with a copy in Elasticsearch."""

    def __init__(self, folder, url):
        self.folder, self.collection = folder, Collection(folder)
        self.name, self.client = f"printroom-test-{os.urandom(4).hex()}", Elasticsearch(url)

    def call(self, function, *arguments):
        with Store(self.folder).read() as snapshot:
            return function(snapshot, *arguments)

    def objects(self, *base):
        return self.call(printroom_kibana.saved_objects, *base)

    def install(self, url):
        return self.call(printroom_kibana.install, url)


@contextmanager
def sending(folder, url, pictures, **options):
    sent = SyncState(folder, url)
    sent.collection.index(pictures, models=False, elasticsearch=url, index_name=sent.name, **options)
    yield sent
    for name in sent.client.indices.get(index=f"{sent.name}*").body:
        sent.client.indices.delete(index=name)


@pytest.fixture(scope="session")
def warm_and_cold_pictures(tmp_path_factory):
    """Even numbers are warm and striped upright; odd ones are cold and level."""
    folder, random = tmp_path_factory.mktemp("pictures"), np.random.default_rng(0)
    for number in range(WORKS):
        stripes = np.sin(np.arange(160) / (2 + number / 8)) * np.ones((160, 1)) > 0
        inks = ((20, 60, 170), (60, 130, 220)) if number % 2 else ((200, 40, 20), (250, 140, 40))
        pixels = np.where((stripes.T if number % 2 else stripes)[..., None], *inks)
        pixels = (pixels + random.normal(0, 8, pixels.shape)).clip(0, 255)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number:02}.png")
    return folder


@pytest.fixture(scope="session")
def catalogued(warm_and_cold_pictures, elasticsearch_url, tmp_path_factory):
    """Eight works have a theme. Four are left to be predicted, and one of those has a rejected label."""
    rows = [
        {
            "file": f"{number:02}.png",
            "title": f"Plate {number % 2}",
            "artist": "Dürer" if number % 3 else "Cranach",
            "date": "before 1490" if number == 0 else str(1500 + 10 * number),
            "shelf": f"box {number}",
            "museum": "The same",
            "width": str(100 + number % 2),
            AWKWARD: "ab"[number // 6],
            "Art_Movement": ("Baroque", "Gothic")[number % 2] if number < 10 else "",
            "theme": ("upright", "level")[number % 2] if number < 8 else "",
            "empty": "",
        }
        for number in range(WORKS)
    ]
    root = tmp_path_factory.mktemp("catalogued")
    with (root / "catalogue.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    options = {"catalogue": root / "catalogue.csv", "labels": ["theme"]}
    with sending(root / "collection", elasticsearch_url, warm_and_cold_pictures, **options) as sent:
        (last,) = sent.collection.export(where=["shelf=box 11"])
        sent.collection.labels.reject("theme=upright", last.work.id)
        sent.collection.annotate("ch")
        yield sent


@pytest.fixture(scope="session")
def bare(warm_and_cold_pictures, elasticsearch_url, tmp_path_factory):
    with sending(tmp_path_factory.mktemp("bare") / "collection", elasticsearch_url, warm_and_cold_pictures) as sent:
        yield sent


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    for name in ("USERNAME", "PASSWORD", "API_KEY", "CA_CERTS"):
        monkeypatch.delenv(f"ELASTICSEARCH_{name}", raising=False)
    monkeypatch.delenv("PRINTROOM_TOKEN", raising=False)


@pytest.fixture
def kibana():
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.url, server.root = f"http://127.0.0.1:{server.server_port}", ""
        server.requests, server.stored, server.failing, server.taken = [], {}, set(), set()
        server.answer, server.page = None, ""
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
