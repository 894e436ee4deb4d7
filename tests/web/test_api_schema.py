"""Schemathesis, with every check on, against the real server."""

import subprocess
import sys

import httpx2

from printroom import Collection
from tests.drawing import print_room
from tests.serving import serving

# A request may fit the schema and still name a field or a label that this collection lacks, which is a 400.
# Half of the ids are real, so that answers are checked as well as refusals.
SETTINGS = """
[checks.positive_data_acceptance]
expected-statuses = ["2xx", "400", "404"]

[dictionaries]
works = {{ values = {works} }}
labels = {{ values = {labels} }}

[parameters]
"path.id" = {{ dictionary = "works", probability = 0.5 }}
"path.picture" = {{ dictionary = "works", probability = 0.5 }}
"query.picture" = {{ dictionary = "works", probability = 0.5 }}
"query.source" = {{ dictionary = "works", probability = 0.5 }}
"query.label" = {{ dictionary = "labels", probability = 0.5 }}
"body.label" = {{ dictionary = "labels", probability = 0.5 }}
"""


def test_schemathesis_finds_no_fault(tmp_path):
    print_room(tmp_path, each=3)
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv", labels=["theme"], models=False)
    works, labels = [hit.work.id for hit in collection.export()], [one["label"] for one in collection.labels.counts()]
    (tmp_path / "schemathesis.toml").write_text(SETTINGS.format(works=works, labels=labels))
    with serving(collection.folder) as url:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/openapi.json", "--checks", "all"]
        command += ["--max-examples", "15", "--generation-deterministic", "--no-color"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
        assert httpx2.get(f"{url}/api/progress").json()["error"] is None
