import os

import pytest
from click.testing import CliRunner
from hypothesis import settings

from printroom.cli import main
from tests.elasticsearch_server import running_server

settings.register_profile("printroom", derandomize=True, deadline=None, database=None)
settings.load_profile("printroom")


@pytest.fixture(scope="session")
def elasticsearch_url():
    if named := os.environ.get("PRINTROOM_TEST_ELASTICSEARCH"):
        yield named
    else:
        with running_server() as server:
            yield server.url


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the command line in an empty folder, and checks how it ends."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PRINTROOM_COLLECTION", raising=False)

    def invoke(*arguments, fails=False):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        return result

    return invoke
