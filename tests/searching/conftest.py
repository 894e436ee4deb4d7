import uuid

import pytest

from indexer.store.elastic.connection import connected
from indexer.store.settings import Server
from printroom import Collection
from tests.drawing import print_room


@pytest.fixture(scope="session")
def index_on_both(elasticsearch_url):
    """Indexes a folder's pictures and catalogue into a collection there, which both back ends can search."""
    names = []

    def index(folder, **options):
        names.append(f"printroom-test-{uuid.uuid4().hex}")
        options |= {"elasticsearch": elasticsearch_url, "index_name": names[-1], "shards": 3}
        Collection(folder / "collection").index(folder / "pictures", catalogue=folder / "catalogue.csv", **options)
        return folder

    yield index
    for name in names:
        with connected(Server(elasticsearch_url, name), "") as client:
            client.indices.delete(index=list(client.indices.get_alias(name=name)))


@pytest.fixture(scope="session")
def room(tmp_path_factory, index_on_both):
    folder = tmp_path_factory.mktemp("room")
    print_room(folder)
    return index_on_both(folder, labels=["theme", "subjects"], models=False)


@pytest.fixture(scope="session", params=["embedded", "elasticsearch"])
def collection(request, room):
    return Collection(room / "collection", backend=request.param)


@pytest.fixture(scope="session")
def works(room):
    return [hit.work for hit in Collection(room / "collection").export(scores=True)]
