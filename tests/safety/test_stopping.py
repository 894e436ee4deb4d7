"""Runs that are cut short: by kill -9, Ctrl-C, a full disk or a crashing decoder."""

import os
import signal

import numpy as np
import pytest

from indexer.errors import PrintroomError
from indexer.store import Store, arrays
from printroom import Collection
from tests.safety.rooms import (
    SEEDS,
    WORKS,
    contents,
    copy_of,
    count_moments,
    ids,
    index,
    indexing,
    moment_of,
    suffer,
    works,
)

ANNOTATING = "annotate", "--method", "lp"
CRASHING_DECODER = """
import os, resource, signal, sys

def crash(event, arguments):
    if event == "open" and str(arguments[0]).endswith("004.png"):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV)

sys.addaudithook(crash)
"""


@pytest.fixture
def fresh(tmp_path):
    return Collection(tmp_path / "fresh")


@pytest.mark.parametrize("seed", SEEDS)
def test_after_a_kill_while_indexing_a_rerun_equals_a_clean_run(room, clean, index_moments, fresh, seed):
    assert suffer("kill", moment_of(seed, index_moments), fresh, *indexing(room)).returncode == -signal.SIGKILL
    assert fresh.search().total == len(works(fresh))
    index(fresh, room)
    assert contents(fresh) == contents(clean)
    assert len(list(fresh.folder.glob("arrays/*"))) == len(list(clean.folder.glob("arrays/*")))


@pytest.fixture(scope="module")
def annotated(clean, tmp_path_factory):
    collection = copy_of(clean, tmp_path_factory.mktemp("annotated") / "collection")
    return collection, count_moments(collection, *ANNOTATING)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kill_while_annotating_leaves_the_old_scores_or_the_new(clean, annotated, collection, seed):
    finished, moments = annotated
    assert suffer("kill", moment_of(seed, moments), collection, *ANNOTATING).returncode == -signal.SIGKILL
    assert works(collection) in (works(clean), works(finished))
    collection.annotate("lp")
    assert contents(collection) == contents(finished) != contents(clean)


def test_ctrl_c_ends_quietly_and_a_rerun_equals_a_clean_run(room, clean, index_moments, fresh):
    for mishap, number in (("interrupt-early", 100), ("interrupt", index_moments // 3)):
        ended = suffer(mishap, number, fresh, *indexing(room))
        assert (ended.returncode, ended.stderr.split()[-1]) == (1, "Aborted!")
        assert "Traceback" not in ended.stderr + ended.stdout
    index(fresh, room)
    assert contents(fresh) == contents(clean)


def test_a_full_disk_gets_one_line_and_a_rerun_equals_a_clean_run(room, clean, fresh):
    for limit in (10_000, 300_000):  # bytes: too few to make the collection, then too few to describe its pictures
        ended = suffer("fill", limit, fresh, *indexing(room))
        assert ended.returncode == 1
        assert "Traceback" not in ended.stderr
        assert str(fresh.folder) in ended.stderr.splitlines()[-1] and "space" in ended.stderr.splitlines()[-1]
    index(fresh, room)
    assert contents(fresh) == contents(clean)


def test_a_disk_that_fills_under_an_array_is_named_and_changes_nothing(clean, collection, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(PrintroomError, match=r"arrays.*No space left"), Store(collection.folder).write() as change:
            arrays.append(change._db, "scores", np.ones_like(change.array("scores")))
    assert contents(collection) == contents(clean)


def test_a_picture_that_crashes_its_decoder_is_named_and_tried_again(room, clean, fresh, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(CRASHING_DECODER)
    with monkeypatch.context() as patch:
        patch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)  # only the workers start after this
        summary = index(fresh, room)
    assert summary.findings.skipped == {str(room / "pictures/box0/004.png"): "it crashed the decoder"}
    assert summary.works == WORKS - 1
    assert fresh.index().read == 1
    assert ids(fresh) == ids(clean)
