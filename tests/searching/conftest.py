import uuid

import pytest

from indexer.store.elastic.connection import connected
from indexer.store.settings import Server
from printroom import Collection
from tests.drawing import print_room


@pytest.fixture(scope="session")
def room(tmp_path_factory, elasticsearch_url):
    """One collection, on both back ends."""
    folder, name = tmp_path_factory.mktemp("room"), f"printroom-test-{uuid.uuid4().hex}"
    print_room(folder)
    Collection(folder / "collection").index(
        folder / "pictures",
        catalogue=folder / "catalogue.csv",
        labels=["theme", "subjects"],
        models=False,
        elasticsearch=elasticsearch_url,
        index_name=name,
        shards=3,
    )
    yield folder
    with connected(Server(elasticsearch_url, name), "") as client:
        client.indices.delete(index=list(client.indices.get_alias(name=name)))


@pytest.fixture(scope="session", params=["embedded", "elasticsearch"])
def collection(request, room):
    return Collection(room / "collection", backend=request.param)


@pytest.fixture(scope="session")
def works(room):
    return [hit.work for hit in Collection(room / "collection").export(scores=True)]
