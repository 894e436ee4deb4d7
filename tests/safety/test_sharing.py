"""Several people at one collection, and folders that come and go."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from indexer.errors import CatalogueError, LossError
from indexer.pipeline import workers
from printroom import Collection
from tests.drawing import save
from tests.safety.rooms import WORKS, contents, ids, index, indexing, suffer, works


def test_a_second_process_is_turned_away_and_the_first_is_none_the_worse(room, clean, tmp_path):
    second = []

    def start_another(stage, done, total):
        if stage == "Describing pictures" and not second:
            second.append(suffer("none", 0, first, *indexing(room)))

    first = Collection(tmp_path / "collection", progress=start_another)
    index(first, room)
    assert second[0].returncode == 1
    assert "another run is writing" in second[0].stderr
    assert contents(first) == contents(clean)


def test_labels_given_at_every_stage_of_a_run_are_kept_and_learnt_from(collection, tmp_path):
    work, given = ids(collection)["002"], []

    def label(stage, done, total):
        given.append(("bars", "stars")[len(given) % 2])
        assert not collection.labels.confirm(given[-1], work).followed

    new = save(tmp_path / "more" / "new.png", "bars", 50)
    Collection(collection.folder, progress=lambda *at: len(given) < 4 and label(*at)).index(new.parent)
    assert [decision.detail["label"] for decision in collection.labels.history()] == given
    assert (len(given), collection.work(work).labels) == (4, {"theme": [given[-1]]})
    assert collection.index().annotated == 0


def test_cataloguers_who_decide_at_once_lose_nothing(collection):
    def reject(work):
        return Collection(collection.folder).labels.reject("rings", work, follow=False).batch

    with ThreadPoolExecutor(WORKS) as cataloguers:
        assert len(set(cataloguers.map(reject, ids(collection).values()))) == WORKS
    assert [work.rejected for work in works(collection)] == [{"theme": ["rings"]}] * WORKS


def test_an_unplugged_drive_loses_nothing_even_if_its_mount_point_stays(drive, tmp_path):
    collection, pictures = Collection(tmp_path / "collection"), drive / "pictures"
    index(collection, drive)
    collection.labels.confirm("bars", work := ids(collection)["002"])
    before = contents(collection)

    drive.rename(tmp_path / "away")
    with pytest.raises(CatalogueError, match=r"catalogue\.csv"):
        collection.index()
    assert contents(collection) == before
    (tmp_path / "away").rename(drive)

    pictures.rename(tmp_path / "away")
    with pytest.raises(LossError):
        collection.index()
    assert contents(collection) == before
    assert collection.index(allow_loss=True).absent_sources == [str(pictures)]
    pictures.mkdir()
    assert collection.index().missing == collection.search("study").total == WORKS
    assert collection.work(work).labels == {"theme": ["bars"]}
    assert collection.thumbnail(work)

    (tmp_path / "away").replace(pictures)
    assert collection.index().read == 0
    assert contents(collection) == before


def test_a_drive_unplugged_during_a_run_marks_no_picture_as_unreadable(drive, tmp_path, monkeypatch):
    def unplug(stage, done, total):
        if stage == "Describing pictures" and drive.exists():
            drive.rename(tmp_path / "away")

    monkeypatch.setattr(workers, "_JOBS_AHEAD", 1)  # or every picture might be read by then
    index(Collection(tmp_path / "collection", progress=unplug), drive)
    (tmp_path / "away").rename(drive)
    summary = Collection(tmp_path / "collection").index()
    assert (summary.works, summary.missing, summary.findings.skipped) == (WORKS, 0, {})


def test_a_moved_collection_folder_works_as_before(collection, tmp_path):
    collection.labels.confirm("bars", ids(collection)["002"])
    before, history = contents(collection), collection.labels.history()
    moved = Collection(shutil.move(collection.folder, tmp_path / "Dürer #1? 100%"))
    assert moved.index().read == 0
    assert (contents(moved), moved.labels.history()) == (before, history)
    assert not collection.folder.exists()
