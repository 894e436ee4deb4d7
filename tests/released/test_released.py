"""A collection stored by any release opens, whole."""

import json
import signal
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from indexer.store import Store
from printroom import Collection
from tests.drawing import print_room
from tests.released.keep import EACH, contents
from tests.safety.rooms import read_without_rights, suffer

KEPT = ("id", "catalogue", "labels", "rejected", "date", "family")


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Collection(tmp_path / "collection"), json.loads((tmp_path / "contents.json").read_text())


def as_released(records):
    """Without the fields that have been added since."""
    return [{key: value for key, value in one.items() if key not in ("refs", "undone", "direction")} for one in records]


def test_it_reads_as_it_did(released):
    collection, expected = released
    found = contents(collection)
    found["works"] = [
        {key: new[key] for key in old} for new, old in zip(found["works"], expected["works"], strict=True)
    ]
    found |= {name: as_released(found[name]) for name in ("history", "verdicts")}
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
    assert as_released(contents(collection)["history"][: len(expected["history"])]) == expected["history"]


def test_it_can_be_read_without_write_rights_and_is_left_as_it_was(released):
    collection, expected = released
    before = (collection.folder / "collection.sqlite").read_bytes()
    counted = read_without_rights(collection.folder, "print(len(collection), len(collection.labels.history()))")
    assert counted == f"{len(expected['works'])} {len(expected['history'])}"
    assert (collection.folder / "collection.sqlite").read_bytes() == before


@pytest.mark.parametrize("moment", [2, 9])
def test_a_migration_that_is_killed_is_taken_up_again(released, moment):
    collection, expected = released
    assert suffer("kill", moment, collection, "status").returncode == -signal.SIGKILL
    assert as_released(contents(collection)["history"]) == expected["history"]


def test_a_migrated_collection_has_the_tables_of_a_new_one(released, tmp_path):
    def columns(folder):
        with closing(sqlite3.connect(folder / "collection.sqlite")) as connection:
            return set(
                connection.execute(
                    "SELECT one.name, its.* FROM sqlite_schema AS one LEFT JOIN pragma_table_info(one.name) AS its"
                )
            )

    Store(tmp_path / "new").create()
    assert len(released[0]) and columns(released[0].folder) == columns(tmp_path / "new")
