"""A reader that is kept for reuse never shows the past."""

import shutil
import sqlite3

import pytest

from printroom import Collection, PrintroomError
from tests.drawing import print_room


def test_a_reader_sees_another_writer_and_a_restored_folder_at_once(tmp_path):
    print_room(tmp_path, each=2)
    reader, writer = Collection(tmp_path / "collection"), Collection(tmp_path / "collection")
    writer.index(tmp_path / "pictures", models=False)
    writer.backup(tmp_path / "backup")
    for count, hit in enumerate(reader.search().hits, 1):
        with reader._store.read() as one:
            pass
        with reader._store.read() as again:
            assert again is one
        writer.sets.add("chosen", hit.work.id)
        assert reader.search(where="set=chosen").total == count
    shutil.rmtree(tmp_path / "collection")
    (tmp_path / "backup").rename(tmp_path / "collection")
    assert (len(reader), reader.sets.all()) == (6, {})


def test_a_collection_that_is_let_go_closes_its_connections(tmp_path):
    print_room(tmp_path, each=1)
    (collection := Collection(tmp_path / "collection")).index(tmp_path / "pictures", models=False)
    for _ in range(2):
        collection.search()
    with collection._store.read() as snapshot:
        connection = snapshot._db.connection
    del collection
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        connection.execute("SELECT 1")


def test_a_failure_of_sqlite_in_mid_read_is_told_in_one_line(tmp_path):
    print_room(tmp_path, each=1)
    (collection := Collection(tmp_path / "collection")).index(tmp_path / "pictures", models=False)
    with pytest.raises(PrintroomError, match="right to write"), collection._store.read() as snapshot:
        snapshot._db.put("any", 1)
