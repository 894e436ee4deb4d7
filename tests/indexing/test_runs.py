"""What an index run does with good files, bad files, catalogues and interruptions."""

import os
import sqlite3
import struct
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from indexer.pipeline.describe import steps
from indexer.pipeline.workers import Workers
from indexer.store import Store
from printroom import Collection, PrintroomError
from tests.drawing import print_room, save, write_catalogue


def test_one_blank_picture_without_a_catalogue_is_a_collection(tmp_path):
    Image.new("RGB", (1, 1), "white").save(tmp_path / "blank.png")
    collection = Collection(tmp_path / "collection")
    assert collection.index(tmp_path / "blank.png", models=False).added == 1
    assert collection.search("blank", like=tmp_path / "blank.png").total == 1


def test_an_empty_folder_is_an_empty_collection(tmp_path):
    collection = Collection(tmp_path / "collection")
    assert collection.index(tmp_path, models=False).works == collection.search("ship").total == 0


def test_a_bad_file_is_reported_every_time_and_opened_once(collection, pictures):
    (pictures / "broken.jpg").write_bytes(b"not a picture")
    save(pictures / "good.png", "bars", 50)
    first, second = collection.index(), collection.index()
    assert (first.added, list(first.findings.skipped)) == (1, [str(pictures / "broken.jpg")])
    assert first.findings.pictures_without_row == [str(pictures / "good.png")]
    assert (second.findings, second.read) == (first.findings, 0)


def test_a_huge_file_past_the_limit_is_refused_without_being_hashed(collection, pictures):
    content = bytearray(save(pictures / "huge.jpg").read_bytes())
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, 60_000, 60_000)
    (pictures / "huge.jpg").write_bytes(content)
    os.truncate(pictures / "huge.jpg", 250_000_000)
    summary = collection.index()
    assert ("over the limit" in summary.findings.skipped[str(pictures / "huge.jpg")], summary.read) == (True, 0)


def test_embedded_keywords_are_a_label_column_that_needs_no_catalogue(collection):
    collection.index(catalogue=False, labels=["embedded keywords"])
    assert list(collection.index().settings.labels) == ["embedded keywords"]


def test_a_corrected_catalogue_replaces_the_old_without_reading_a_picture(collection, tmp_path):
    rows = [
        {"file": "000.png", "theme": "Magi", "subjects": "ox", "date": "someday"},
        {"file": "001.png", "theme": "magi", "subjects": "ox"},
        {"file": "001.png", "theme": "Magi", "subjects": "ass"},
        {"file": "lost.png", "theme": "Flight"},
    ]
    write_catalogue(tmp_path / "catalogue.csv", rows)
    summary = collection.index(allow_loss=True)
    assert (summary.read, summary.findings.rows_without_picture) == (0, ["line 5: lost.png"])
    assert (len(summary.findings.pictures_without_row), summary.findings.unread_dates) == (7, ["someday"])
    assert collection.search(facets=["labels.theme", "labels.subjects"]).facets == {
        "labels.theme": {"Magi": 2},
        "labels.subjects": {"ox": 2, "ass": 1},
    }
    assert collection.search("durer").total == 0


def test_a_new_commonest_spelling_reaches_the_works_whose_cells_did_not_change(collection, tmp_path):
    for spellings, usual in ((["Magi", "magi", "Magi"], "Magi"), (["Magi", "magi", "magi"], "magi")):
        rows = [{"file": f"{at:03}.png", "theme": typed, "subjects": "ox"} for at, typed in enumerate(spellings)]
        write_catalogue(tmp_path / "catalogue.csv", rows)
        summary = collection.index(allow_loss=True)
        assert collection.search(facets=["labels.theme"]).facets == {"labels.theme": {usual: 3}}
    assert summary.recatalogued == 1


def test_a_second_folder_and_its_catalogue_leave_the_first_catalogued(collection, tmp_path):
    save(tmp_path / "gift/000.png", "stars", 70)
    rows = [{"Filename": "000.png", "Maker": "Albrecht Dürer", "THEME": "stars"}]
    collection.index(tmp_path / "gift", catalogue=write_catalogue(tmp_path / "gift.csv", rows))
    collection.index()
    assert collection.search(where="maker=Albrecht Dürer").total == 4
    assert collection.search(where=["labels.theme=stars", "folder=gift"]).total == 1
    assert collection.search(where=["labels.theme=stars", "folder=box0"]).total == 1


def test_a_folder_that_moves_with_its_catalogue_keeps_it(tmp_path):
    print_room(tmp_path / "old", each=1)
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "old/pictures", catalogue=tmp_path / "old/catalogue.csv", models=False)
    moved = (tmp_path / "old").rename(tmp_path / "new")
    summary = collection.index(moved / "pictures", catalogue=moved / "catalogue.csv")
    assert (summary.moved, summary.recatalogued, collection.search("durer").total) == (3, 0, 1)


def test_the_kind_of_a_label_column_is_inferred_and_can_be_overridden(collection):
    def kinds():
        return {column: facts["kind"] for column, facts in collection.status()["labels"].items()}

    assert kinds() == {"theme": "one-of", "subjects": "any-of"}
    collection.index(kinds={"THEME": "any-of"})
    collection.index()
    assert kinds() == {"theme": "any-of", "subjects": "any-of"}


def test_every_work_has_scores_and_only_the_unknown_is_predicted(tmp_path):
    print_room(tmp_path)
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv", labels="theme", models=False)
    for work in (hit.work for hit in collection.export(scores=True)):
        assert set(work.scores["theme"]) == {"rings", "bars", "stars"}
        assert work.predicted == ({} if "theme" in work.catalogue else {"theme": [work.catalogue["title"].split()[2]]})


def test_one_example_of_each_theme_is_enough(tmp_path):
    rows = [row | {"theme": row["theme"] * (at % 6 == 0)} for at, row in enumerate(print_room(tmp_path, each=6))]
    collection = Collection(tmp_path / "collection")
    collection.index(
        tmp_path / "pictures", catalogue=write_catalogue(tmp_path / "c.csv", rows), labels="theme", models=False
    )
    right = [collection.search(theme, where={"predicted.theme": theme}).total for theme in ("rings", "bars", "stars")]
    assert min(right) >= 1
    assert sum(right) >= 10  # of 15, where guessing gives 5


def test_small_drifts_wait_until_annotate_publishes_them(tmp_path):
    print_room(tmp_path)
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv", labels="theme", models=False)
    before = {hit.work.id: hit.work.scores for hit in collection.export(scores=True)}
    save(tmp_path / "pictures/new.png", "rings", 99)
    published = collection.index().annotated
    assert (
        1 <= published == sum(hit.work.scores != before.get(hit.work.id) for hit in collection.export(scores=True)) < 9
    )
    assert collection.annotate() == 37


def test_forgetting_the_catalogue_takes_its_predictions_too(collection):
    collection.index(catalogue=False)
    for work in (hit.work for hit in collection.export(scores=True)):
        assert (work.catalogue, work.labels, work.predicted, work.scores) == ({}, {}, {}, {})


def test_the_vocabulary_is_refitted_when_the_collection_doubles(collection, pictures):
    for seed in range(8):
        save(pictures / f"more{seed}.png", "bars", 100 + seed)
    assert collection.index().read == 8
    save(pictures / "last.png", "bars", 200)
    assert collection.index().read == 18
    with Store(collection.folder).read() as snapshot:
        assert snapshot.derived.stamps()["words"].fitted_on == 18


def test_a_new_version_of_a_step_rebuilds_what_it_made(collection, monkeypatch):
    before = list(collection.export())
    monkeypatch.setitem(steps.STEPS, "colour", replace(steps.STEPS["colour"], version=999))
    assert collection.index().read == 9
    assert list(collection.export()) == before


def test_a_killed_run_resumes_to_the_same_collection_and_can_be_searched_meanwhile(tmp_path):
    print_room(tmp_path, each=110)
    options = {"catalogue": tmp_path / "catalogue.csv", "labels": ["theme"], "models": False}
    killed, clean = Collection(tmp_path / "killed"), Collection(tmp_path / "clean")
    command = [sys.executable, "-m", "printroom", "index", "pictures", "--no-models", "--collection", "killed"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        seen = 0
        while not seen and process.poll() is None:
            time.sleep(0.02)
            with suppress(PrintroomError):
                seen = killed.search().total
        process.kill()
    assert 0 < seen < 330
    assert killed.index(**options).added <= 330 - seen
    clean.index(tmp_path / "pictures", **options)
    assert list(killed.export(scores=True)) == list(clean.export(scores=True))


def test_a_job_that_kills_its_worker_costs_only_itself():
    with Workers() as workers:
        outcomes = dict(workers.map(lambda number: os._exit(1) if number == 3 else -number, range(6)))
    assert outcomes == {0: 0, 1: -1, 2: -2, 3: None, 4: -4, 5: -5}


def test_a_second_writer_is_turned_away(collection):
    with Store(collection.folder).alone(), pytest.raises(PrintroomError, match="another run is writing"):
        collection.index()


def test_a_mistake_leaves_no_collection_behind(tmp_path, pictures):
    with pytest.raises(PrintroomError, match="Did you mean 'theme'"):
        Collection(tmp_path / "new").index(pictures, catalogue=tmp_path / "catalogue.csv", labels=["themes"])
    assert not (tmp_path / "new").exists()


def test_a_folder_of_other_files_is_never_taken_over(pictures):
    with pytest.raises(PrintroomError, match="holds other files"):
        Collection(pictures).index(pictures)


def test_a_catalogue_that_has_gone_is_an_error_and_its_cells_stay(collection, tmp_path):
    (tmp_path / "catalogue.csv").unlink()
    with pytest.raises(PrintroomError, match="no such file"):
        collection.index()
    assert collection.search("durer").total == 3


def test_a_collection_from_a_newer_release_is_refused(collection):
    with closing(sqlite3.connect(Path(collection.folder, "collection.sqlite"))) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(PrintroomError, match="Upgrade printroom"):
        collection.search()
