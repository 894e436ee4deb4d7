"""A collection stored by any release opens, whole."""

import json
import tarfile
from pathlib import Path

import pytest

from printroom import Collection
from tests.drawing import print_room
from tests.released.keep import EACH, contents

KEPT = ("id", "catalogue", "labels", "rejected", "date", "family")


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Collection(tmp_path / "collection"), json.loads((tmp_path / "contents.json").read_text())


def test_it_reads_as_it_did(released):
    collection, expected = released
    found = contents(collection)
    found["works"] = [
        {key: new[key] for key in old} for new, old in zip(found["works"], expected["works"], strict=True)
    ]
    assert found == expected


def test_it_takes_decisions_and_finds_its_moved_pictures_without_losing_any(released, tmp_path):
    collection, expected = released
    first = expected["works"][0]["id"]
    assert collection.labels.reject("crossed", first).followed
    assert "crossed" not in collection.work(first).labels.get("subjects", [])
    collection.labels.undo()

    print_room(tmp_path / "moved", EACH)
    summary = collection.index(tmp_path / "moved" / "pictures", catalogue=tmp_path / "moved" / "catalogue.csv")
    found = {work["id"]: work for work in contents(collection)["works"]}
    assert (summary.moved, summary.missing) == (len(expected["works"]), 0)
    for work in expected["works"]:
        assert {key: found[work["id"]][key] for key in KEPT} == {key: work[key] for key in KEPT}
    assert contents(collection)["history"][: len(expected["history"])] == expected["history"]
