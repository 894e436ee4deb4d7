import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from indexer.errors import PrintroomError, QueryError
from indexer.features.mpeg7 import quantise
from indexer.pipeline.jobs import add_descriptors
from indexer.pipeline.run import Run
from indexer.store import Store
from printroom import Collection
from printroom.cli.index import index


def paint(path, colour):
    Image.new("RGB", (96, 64), colour).save(path)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pictures").mkdir()
    for colour in ("red", "blue"):
        paint(tmp_path / "pictures" / f"{colour}.png", colour)
    Collection(tmp_path / "collection").index(tmp_path / "pictures", models=False)
    return tmp_path


def codes(folder):
    found = {hit.work.file: hit.work.tiles for hit in Collection(folder / "collection").export()}
    return [tiles and tiles["colour-layout"] for _, tiles in sorted(found.items())]


def test_the_option_is_remembered_a_new_grid_rebuilds_and_switching_off_keeps_the_work(folder):
    collection = Collection(folder / "collection")
    assert codes(folder) == [None, None]
    assert collection.index(tiles=(2, 3)).read == 2
    assert collection.index().read == 0
    assert np.shape(codes(folder)) == (2, 2, 3)
    collection.index(tiles=(1, 2))
    assert sorted(codes(folder)) == [[[0, 0]], [[1, 1]]]
    collection.index(tiles=False)
    assert codes(folder) == [None, None]
    with pytest.raises(QueryError, match="--tiles 4x4"):
        collection.search(like=[folder / "pictures" / "red.png"], by="hue,edge-histogram")
    assert collection.index(tiles=(1, 2)).read == 0
    assert sorted(codes(folder)) == [[[0, 0]], [[1, 1]]]


def test_adding_descriptors_describes_only_the_pictures_that_were_indexed(folder):
    paint(folder / "pictures" / "green.png", "green")
    paint(folder / "pictures" / "red.png", "blue")
    store = Store(folder / "collection")
    add_descriptors(Run(store), None)
    blue, red = codes(folder)
    assert np.shape(red) == (4, 4)
    assert red != blue
    with store.read() as snapshot:
        tiles = snapshot.vectors("tiles-colour-layout", snapshot.rows.in_id_order)
        labels = quantise("colour-layout", tiles, snapshot.derived.model("descriptors")["colour-layout"])
    assert sorted(labels.reshape(2, 4, 4).tolist()) == sorted([blue, red])
    with store.alone():  # with nothing to do, it does not even ask for the lock
        add_descriptors(Run(store, lambda *_: pytest.fail("there was nothing to do")), (4, 4))


@pytest.mark.parametrize("tiles", [(0, 4), (4, 9), (4,), "4x4", (2.5, 2), True])
def test_a_grid_beyond_the_limit_is_refused(tmp_path, tiles):
    with pytest.raises(PrintroomError, match="from 1 to 8"):
        Collection(tmp_path / "collection").index(tmp_path, tiles=tiles)
    assert not (tmp_path / "collection").exists()


def test_the_command_line_takes_rows_then_columns(folder):
    def run(*arguments):
        return CliRunner().invoke(index, [*arguments, "--collection", str(folder / "collection")])

    assert "such as 4x4" in run("--tiles", "four").output
    run("--tiles", "3x2")
    assert np.shape(codes(folder)) == (2, 3, 2)
    run("--no-tiles")
    assert codes(folder) == [None, None]
