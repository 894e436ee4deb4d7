import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from indexer.annotation.folds import scorable, split
from indexer.annotation.measures import measure, trial
from indexer.annotation.problem import PRESENT, Annotation, Problem
from printroom import Collection, PrintroomError
from tests.drawing import draw, print_room, write_catalogue


def one_of(labels):
    return np.where(np.asarray(labels)[:, None] == np.unique(labels), 1, -1).astype(np.int8)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """Three motifs of twelve pictures, eight of them with their theme."""
    folder = tmp_path_factory.mktemp("room")
    rows = print_room(folder)
    for number, row in enumerate(rows):
        row.update(block=["a", "b", ""][number % 3], chain=f"{number}|{number + 1}")
    write_catalogue(folder / "catalogue.csv", rows)
    collection = Collection(folder / "collection")
    collection.index(
        folder / "pictures", catalogue=folder / "catalogue.csv", labels=["theme", "subjects"], models=False
    )
    return collection


def test_measures_follow_their_definitions_and_ignore_unknown_states():
    truth = np.array([[1, -1, 0, -1, 1, 1], [1, -1, -1, -1, -1, -1], [1, 1, 0, 0, 0, 0]], np.int8).T
    scores = np.tile(np.linspace(1, 0, 6, dtype=np.float32)[:, None], 3)
    found = measure(truth, Annotation(scores, scores > [0.5, 1, 0.5]))
    assert found[0] == pytest.approx([(1 + 2 / 4 + 3 / 5) / 3, 1 / 3, 1 / 2, 2 / 5])
    assert found[1].tolist() == [1, 0, 0, 0]
    assert np.isnan(found[2]).all()


def test_a_method_sees_no_label_of_a_held_out_work_in_any_column():
    def peeking(problems, works):
        assert [np.flatnonzero(one.states.any(axis=1)).tolist() for one in problems] == [[0, 1], [0, 1]]
        return [Annotation(one.states[works] * 1.0, one.states[works] == PRESENT) for one in problems]

    problems = [Problem(("a", "b"), True, one_of([0, 1] * 3))] * 2
    assert trial(peeking, problems, np.arange(2), np.arange(4, 6)).tolist() == [[0.5, 0, 0, 0]] * 4


def test_each_label_is_spread_evenly_over_the_folds():
    labels = np.repeat([0, 1, 2], [70, 20, 10])
    assert [np.bincount(labels[fold]).tolist() for fold in split(one_of(labels), np.arange(100), 10)] == [
        [7, 2, 1]
    ] * 10


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-1, 1), st.integers(0, 12)), min_size=1, max_size=60), st.integers(2, 10))
def test_folds_share_out_the_known_works_and_never_divide_a_group(works, most):
    states, groups = np.array(works, np.int8)[:, :1], np.array(works)[:, 1]
    folds = split(states, groups, most)
    assert len(folds) in (0, *range(2, most + 1))
    if folds:
        assert sorted(np.concatenate(folds)) == np.flatnonzero(states).tolist()
        assert sum(len(set(groups[fold])) for fold in folds) == len(set(groups[states[:, 0] != 0]))
        assert all(scorable(states[fold]).any() for fold in folds)


def test_it_says_how_much_of_the_collection_is_unlike_anything_labelled(tmp_path):
    (tmp_path / "pictures").mkdir()
    rows = []
    for seed in range(20):
        for motif, known in (("rings", seed < 10), ("bars", seed < 10), ("stars", False)):
            draw(motif, seed).save(tmp_path / f"pictures/{motif}{seed}.png")
            rows.append({"file": f"{motif}{seed}.png", "theme": motif * known})
    write_catalogue(tmp_path / "catalogue.csv", rows)
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "catalogue.csv", labels=["theme"], models=False)
    evaluation = collection.evaluate(methods="ch", folds=2)
    assert evaluation.outsiders["theme"] == pytest.approx(1 / 3, abs=0.1)
    assert "unlike anything labelled" in evaluation.notices[-1]


def test_the_table_has_every_method_and_tells_a_visible_label_from_an_arbitrary_one(room):
    evaluation = room.evaluate(folds=2)
    assert [row.method for row in evaluation.table] == [
        "lp1",
        "lp10",
        "lp20",
        "rw",
        "ch",
        "ss",
        "rf",
        "svm",
        "harmonic",
    ]
    by_label = [row for row in evaluation.per_label if row.method == "ch"]
    assert evaluation.table[4].map == pytest.approx(np.mean([row.map for row in by_label]))
    themes, subjects = ([row.map for row in by_label if row.column == column] for column in ("theme", "subjects"))
    assert np.mean(themes) > 0.85 > np.mean(subjects)


def test_few_groups_give_fewer_folds_and_say_so(room):
    evaluation = room.evaluate(methods="ch", columns="theme", group="paper")
    assert (evaluation.works, evaluation.folds) == (24, 2)
    assert "Only 2 folds" in evaluation.notices[0]


def test_an_empty_cell_is_a_group_of_its_own(room):
    assert room.evaluate(methods="ch", columns="theme", group="block", folds=4).folds == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "svn"}, "Did you mean 'svm'"),
        ({"methods": "lp0"}, "Cannot evaluate the method"),
        ({"features": "networks"}, "no features called 'networks'"),
        ({"columns": "them"}, "Did you mean 'theme'"),
        ({"group": "blok"}, "Did you mean 'block'"),
        ({"group": "chain"}, "Too few labels"),
        ({"folds": 1}, "Choose from 2"),
    ],
)
def test_a_mistake_gets_a_remedy(room, options, message):
    with pytest.raises(PrintroomError, match=message):
        room.evaluate(**options)


def test_the_curve_ends_at_the_tables_figures(room):
    evaluation = room.evaluate(methods="ch", columns="theme", folds=4, curve=True)
    assert [point.training_works for point in evaluation.curve] == [1, 2, 4, 9, 18]
    assert evaluation.curve[0].map < evaluation.curve[-1].map
    assert evaluation.curve[-1] == room.evaluate(methods="ch", columns="theme", folds=4).table[0]


def test_the_command_prints_tables_and_draws_the_curve(room, run, tmp_path):
    asked = ["evaluate", "--collection", room.folder, "--method", "lp3", "--labels", "theme", "--folds", 3]
    record = json.loads(run(*asked, "--format", "jsonl").stdout)
    assert f"{record['map']:.2f} ± {record['map_deviation']:.2f}" in run(*asked, "--plot", "curve.png").stdout
    with Image.open(tmp_path / "curve.png") as plot:
        assert plot.width > plot.height
    rows = csv.DictReader(io.StringIO(run(*asked, "--per-label", "--format", "csv").stdout))
    assert [(row["method"], row["examples"]) for row in rows] == [("lp3", "8")] * 3
    assert ".png, .svg, .pdf" in run(*asked, "--plot", "curve.txt", fails=True).stderr
