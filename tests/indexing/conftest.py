import pytest

from printroom import Collection
from tests.drawing import print_room


@pytest.fixture
def pictures(tmp_path):
    print_room(tmp_path, each=3)
    return tmp_path / "pictures"


@pytest.fixture
def collection(tmp_path, pictures):
    collection = Collection(tmp_path / "collection")
    collection.index(pictures, catalogue=tmp_path / "catalogue.csv", labels=["theme", "subjects"], models=False)
    return collection
