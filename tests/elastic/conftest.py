"""A small collection, indexed once and copied for each test, which sends it to an index name of its own."""

import csv
import os
import shutil

import numpy as np
import pytest
from elasticsearch import Elasticsearch
from PIL import Image

from indexer.store import Store, elastic
from indexer.store.elastic.indices import own_alias
from mappings import fields
from mappings.elasticsearch import mapping_version
from printroom import Collection
from search.backends.elasticsearch import ElasticsearchBackend
from search.backends.protocol import AllOf

WORKS = 12


def catalogue_rows():
    """The last four works have no theme, and so get a prediction."""
    return [
        {
            "file": f"{number:02}.png",
            "title": f"Plate {number}",
            "artist": "Dürer" if number % 3 else "Cranach",
            "date": str(1500 + number),
            "theme": ("upright", "level")[number % 2] if number < WORKS - 4 else "",
        }
        for number in range(WORKS)
    ]


def write_catalogue(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def striped_collection(tmp_path_factory):
    root = tmp_path_factory.mktemp("stripes")
    (root / "pictures").mkdir()
    random = np.random.default_rng(0)
    for number in range(WORKS):
        stripes = np.sin(np.arange(160) / (2 + number / 8)) * np.ones((160, 1)) > 0
        pixels = np.where((stripes.T if number % 2 else stripes)[..., None], (20, 30, 130), (255, 200, 110))
        noisy = np.clip(pixels + random.normal(0, 8, pixels.shape), 0, 255).astype(np.uint8)
        Image.fromarray(noisy).save(root / f"pictures/{number:02}.png")
    catalogue = write_catalogue(root / "catalogue.csv", catalogue_rows())
    Collection(root / "collection").index(root / "pictures", catalogue=catalogue, labels=["theme"], models=False)
    return root


class QueryPicture:
    """A collection, and what a test needs to look at its copy or to meddle with it."""

    def __init__(self, original, folder, url):
        self.pictures, self.folder, self.url = original / "pictures", folder / "collection", url
        shutil.copytree(original / "collection", self.folder)
        self.name = f"printroom-test-{os.urandom(4).hex()}"
        self.rows, self.store, self.client = catalogue_rows(), Store(self.folder), Elasticsearch(url)

    def index(self, **options):
        """Index with `rows` as the catalogue."""
        options = {"elasticsearch": self.url, "index_name": self.name, **options}
        catalogue = write_catalogue(self.folder.parent / "catalogue.csv", self.rows)
        return Collection(self.folder).index(catalogue=catalogue, **options)

    def read(self, question):
        with self.store.read() as snapshot:
            return question(snapshot)

    def ask(self, method, *arguments):
        return self.read(lambda snapshot: getattr(ElasticsearchBackend(snapshot), method)(*arguments))

    def total(self, selection=None):
        return self.ask("count", [selection or AllOf()]).totals[0]

    def lag(self):
        return self.read(elastic.lag)

    def status(self):
        return self.read(elastic.status)

    def own_alias(self):
        return self.read(lambda snapshot: own_alias(snapshot.settings.server, snapshot.uuid))

    def works(self):
        """By row, with their scores."""
        return self.read(lambda snapshot: dict(snapshot.works(snapshot.rows.in_id_order.tolist(), scores=True)))

    def vector(self, row):
        return self.read(lambda snapshot: snapshot.vectors("words", np.array([row]))[0])

    def indices(self):
        return sorted(self.client.indices.get(index=f"{self.name}*").body)

    def drop(self):
        for name in self.indices():
            self.client.indices.delete(index=name)


@pytest.fixture(scope="session")
def make_copy(striped_collection, tmp_path_factory):
    return lambda url: QueryPicture(striped_collection, tmp_path_factory.mktemp("copy"), url)


@pytest.fixture
def unsent(make_copy, elasticsearch_url):
    copy = make_copy(elasticsearch_url)
    yield copy
    copy.drop()


@pytest.fixture
def copy(unsent):
    unsent.index()
    return unsent


@pytest.fixture
def new_release(monkeypatch):
    """Changes a definition, and forgets what was worked out from it."""

    def forget():
        mapping_version.cache_clear()
        fields._fixed_facets.cache_clear()

    def change(definitions, name, value):
        monkeypatch.setitem(definitions, name, value)
        forget()

    yield change
    forget()
