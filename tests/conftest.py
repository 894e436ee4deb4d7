import os
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import settings
from playwright.sync_api import sync_playwright

from printroom.cli import main
from tests.elasticsearch_server import running_server

settings.register_profile("printroom", derandomize=True, deadline=None, database=None)
settings.load_profile("printroom")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A folder's tests go to one process, as they share fixtures; so do all that start Elasticsearch."""
    serving = {item.path for item in items if "elasticsearch_url" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("elasticsearch" if item.path in serving else item.path.parent.name))


@pytest.fixture(scope="session")
def elasticsearch_url():
    if named := os.environ.get("PRINTROOM_TEST_ELASTICSEARCH"):
        yield named
    else:
        with running_server() as server:
            yield server.url


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium or Chrome, or the one that PRINTROOM_TEST_BROWSER names."""
    names = (os.environ.get("PRINTROOM_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, filter(None, names))), None)
    assert found, "Install Chromium, or name a browser in PRINTROOM_TEST_BROWSER."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=["--disable-quic"])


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
