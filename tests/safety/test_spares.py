"""A reader that is kept for reuse never shows the past."""

import shutil

from printroom import Collection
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
