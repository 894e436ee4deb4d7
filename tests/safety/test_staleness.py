"""Nothing stays stale, and what is damaged or half done never keeps people from their works or decisions."""

import getpass
import logging
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image

from indexer.pipeline import stages
from indexer.pipeline.describe import stage as describe
from indexer.pipeline.describe.steps import STEPS
from indexer.store import Store
from printroom import Collection, PrintroomError, Query
from tests.drawing import print_room
from tests.safety.rooms import WORKS, contents, ids, index, read_without_rights, suffer, works

FAILING_STEP = """
from indexer.features import swatches

def sample(pixels, sample=swatches.sample_colours):
    return 1 / 0 if pixels.shape[:2] == (33, 33) else sample(pixels)

swatches.sample_colours = sample
"""


def test_status_names_what_is_stale(collection, run):
    assert collection.status()["stale"] == []
    collection.labels.reject("rings", ids(collection)["000"], follow=False)
    assert "Stale         predict." in run("status", "--collection", collection.folder).stdout
    assert collection.labels.follow() and collection.status()["stale"] == []


@pytest.mark.parametrize("moment", ["Sending to Elasticsearch", "Describing pictures"])
def test_a_decision_made_late_in_a_run_or_a_study_reaches_predictions(collection, elasticsearch_url, tmp_path, moment):
    def decide(stage, done, total):
        if stage == moment and not collection.labels.history():
            assert not collection.labels.add("theme=late").followed

    running = Collection(collection.folder, progress=decide)
    if moment == "Describing pictures":
        running.study("theme", output=tmp_path / "study")
    else:
        running.index(elasticsearch=elasticsearch_url, index_name=f"printroom-test-{os.urandom(4).hex()}")
    assert collection.search(where="scores.theme.late=0..").total == WORKS
    assert collection.status()["stale"] == []


def test_an_index_run_waits_for_an_update_of_predictions(collection):
    waiting = threading.Event()
    running = Collection(collection.folder, progress=lambda stage, *_: "Waiting" in stage and waiting.set())
    summaries = []
    with Store(collection.folder).turn(wait=True):
        (thread := threading.Thread(target=lambda: summaries.append(running.index()))).start()
        assert waiting.wait(60)
    thread.join()
    assert summaries[0].works == WORKS


@pytest.mark.parametrize("cause", ["refit", "version"])
def test_old_vectors_are_searched_until_the_new_are_whole_even_after_a_stop(clean, collection, monkeypatch, cause):
    monkeypatch.setattr(describe, "SAMPLE", 2)
    monkeypatch.setattr(describe, "_SECONDS_PER_COMMIT", 0)
    monkeypatch.setattr(describe, "_WORK_PER_COMMIT", 0)
    for step in ("words", "colour") if cause == "version" else ():
        monkeypatch.setitem(STEPS, step, replace(STEPS[step], version=99))

    def look(stage, done, total):
        assert contents(collection) == contents(clean)
        if stage == "Describing pictures" and done == WORKS - 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Collection(collection.folder, progress=look).index(refit=cause == "refit")
    assert "describe" in collection.status()["stale"]
    assert collection.index().read == 3
    assert all(hit.ranked for hit in collection.search(like=ids(collection)["000"]).hits)


def test_a_raised_stage_version_makes_it_stale(collection, monkeypatch):
    monkeypatch.setitem(stages.STAGES, "predict", replace(stages.STAGES["predict"], version=99))
    assert collection.status()["stale"] == ["predict"]
    assert collection.index().annotated == WORKS


def altered(path):
    path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize("harm", [os.unlink, lambda path: os.truncate(path, 10), altered])
@pytest.mark.parametrize("array", ["words", "hue", "scores"])
def test_a_damaged_array_is_rebuilt_and_traps_no_decision(clean, collection, tmp_path, harm, array):
    collection.labels.reject("rings", ids(collection)["000"], follow=False)
    collection.labels.undo(follow=False)
    harm(*collection.folder.glob(f"arrays/{array}-*"))
    collection = Collection(collection.folder)
    assert collection.decisions.export(tmp_path / "decisions.jsonl") == 1
    assert collection.search("study").total == WORKS
    assert harm is altered or "repair" in collection.status()["stale"]
    assert array in collection.index().repaired
    assert contents(collection) == contents(clean)


@pytest.mark.parametrize("table", ["thumbnails", "blobs", "documents", "words"])
def test_derived_tables_are_rebuilt(clean, collection, table):
    with closing(sqlite3.connect(collection.folder / "collection.sqlite")) as connection, connection:
        connection.execute(f"DELETE FROM {table}")
    assert collection.index().repaired
    assert contents(collection) == contents(clean)
    assert collection.search("study").total == WORKS and collection.thumbnail(ids(collection)["000"])


def test_decisions_are_exported_from_a_full_disk(collection, tmp_path):
    collection.labels.reject("rings", ids(collection)["000"])
    for log in collection.folder.glob("*.sqlite-*"):
        log.unlink()
    ended = suffer("fill", 2000, collection, "decisions", "export", tmp_path / "decisions.jsonl")
    assert ended.returncode == 0, ended.stderr
    assert '"present":false' in (tmp_path / "decisions.jsonl").read_text()


def test_a_reader_without_write_rights_sees_what_was_just_written(collection):
    work = ids(collection)["000"]
    with Store(collection.folder).read():  # which keeps the decision in SQLite's log
        collection.labels.reject("rings", work, follow=False)
        assert (
            read_without_rights(collection.folder, f"print(collection.work('{work}').rejected)")
            == "{'theme': ['rings']}"
        )


def test_an_error_in_one_step_names_the_picture_and_the_run_goes_on(drive, tmp_path, monkeypatch, caplog):
    Image.new("RGB", (33, 33), "red").save(odd := drive / "pictures" / "odd.png")
    (tmp_path / "sitecustomize.py").write_text(FAILING_STEP)
    with monkeypatch.context() as patch, caplog.at_level(logging.INFO):
        patch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)  # only the workers start after this
        summary = index(collection := Collection(tmp_path / "fresh"), drive)
    assert summary.works == WORKS and "'swatches' failed on it (ZeroDivisionError" in summary.findings.skipped[str(odd)]
    assert "Traceback" in caplog.text and "describe: done" in caplog.text
    assert collection.index().added == 1


def test_export_reaches_every_match_of_a_query_unless_it_has_a_limit(tmp_path):
    print_room(tmp_path, each=8)
    index(collection := Collection(tmp_path / "collection"), tmp_path)
    counts = [len(list(collection.export(query))) for query in (Query(), Query(limit=20), Query(words="study"))]
    assert (counts, len(collection.search(Query()).hits)) == ([24, 20, 24], 20)


def test_a_blank_page_is_an_example_like_any_other(drive, tmp_path):
    for name in ("blank", "verso"):
        Image.new("RGB", (80, 60 + (name == "verso")), "white").save(drive / f"pictures/{name}.png")
    index(collection := Collection(tmp_path / "fresh"), drive)
    found = ids(collection)
    assert {hit.work.id for hit in collection.search(like=found["blank"], limit=2).hits} == {
        found["blank"],
        found["verso"],
    }


def test_a_user_without_a_name_can_decide(collection, monkeypatch):
    def nameless():
        raise OSError("No username set in the environment")

    monkeypatch.setattr(getpass, "getuser", nameless)
    collection.labels.reject("rings", works(collection)[0].id, follow=False)
    assert collection.labels.history()[0].who == f"user {os.getuid()}"


def test_a_name_that_is_not_utf8_gets_one_line(collection, tmp_path):
    (odd := tmp_path / os.fsdecode(b"caf\xe9")).mkdir()
    for mistake in (lambda: collection.index(odd), lambda: collection.index(catalogue=odd / "c.csv")):
        with pytest.raises(PrintroomError, match="not UTF-8"):
            mistake()


def test_a_script_that_hides_one_of_our_packages_is_named(tmp_path):
    (tmp_path / "search.py").write_text("from printroom import Collection")
    ended = subprocess.run([sys.executable, tmp_path / "search.py"], capture_output=True, text=True)
    assert ended.stderr.endswith(f"{tmp_path / 'search.py'} hides printroom's own package 'search'. Rename it.\n")
