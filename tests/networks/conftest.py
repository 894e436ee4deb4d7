import pytest

from indexer.features.networks import NETWORKS, prepare
from indexer.features.networks.sessions import model_folder


@pytest.fixture(scope="session")
def models():
    """The usual model folder, filled by a download the first time."""
    prepare(NETWORKS)
    return model_folder(None)
