import shutil

import pytest

from printroom import Collection
from tests.drawing import print_room
from tests.safety.rooms import copy_of, count_moments, indexing


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    folder = tmp_path_factory.mktemp("room")
    print_room(folder, each=3)
    return folder


@pytest.fixture(scope="session")
def index_moments(room):
    return count_moments(Collection(room / "clean"), *indexing(room))


@pytest.fixture(scope="session")
def clean(room, index_moments):
    """Made by a run that nothing disturbed. No test changes it."""
    return Collection(room / "clean")


@pytest.fixture
def collection(clean, tmp_path):
    return copy_of(clean, tmp_path / "collection")


@pytest.fixture
def drive(room, tmp_path):
    """The pictures and the catalogue, in a place where a test may meddle with them."""
    return shutil.copytree(room, tmp_path / "drive", ignore=shutil.ignore_patterns("clean"))
