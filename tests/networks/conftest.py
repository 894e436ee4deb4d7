import pytest

from indexer.features.networks import prepare
from indexer.features.networks.folder import model_folder


@pytest.fixture(scope="session")
def models():
    """The usual model folder, filled by a download the first time."""
    prepare()
    return model_folder(None)
