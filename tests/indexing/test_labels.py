"""Decisions about labels, and the predictions that follow them."""

import random
import shutil
from itertools import compress

import numpy as np
import pytest

from indexer.annotation.harmonic import incremental, solution
from indexer.annotation.problem import ABSENT, PRESENT, UNKNOWN
from indexer.pipeline.predict import solving
from indexer.pipeline.predict.problems import Pictures, problems_of
from indexer.pipeline.predict.solving import stored_graph, stored_solution
from indexer.store import Store
from printroom import Collection, PrintroomError
from tests.drawing import print_room, save, write_catalogue


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    rows = print_room(folder)
    for row in rows:
        row["subjects"] = {"rings": "round|ink", "bars": "ink", "stars": "ink", "": ""}[row["theme"]]
    rows[0]["subjects"] = "ink"  # a cataloguer's oversight
    write_catalogue(folder / "catalogue.csv", rows)
    Collection(folder / "collection").index(
        folder / "pictures", catalogue=folder / "catalogue.csv", labels=["theme", "subjects"], models=False
    )
    return folder


@pytest.fixture
def collection(made, tmp_path):
    return Collection(shutil.copytree(made / "collection", tmp_path / "printroom-collection"))


def work(collection, number):
    return collection.search(where=f"file=box{number % 2}/{number:03}.png").hits[0].work


def states_of(collection, column, number):
    with Store(collection.folder).read() as snapshot:
        rows = snapshot.rows.in_id_order[snapshot.rows.in_id_order == snapshot.row_of(work(collection, number).id)]
        problem = problems_of(snapshot, rows, named=False)[column]
    return dict(zip(problem.labels, problem.states[0].tolist(), strict=True))


def test_a_confirmed_prediction_becomes_a_label_and_records_who_said_so(collection):
    assert work(collection, 9).predicted["theme"] == ["rings"]
    assert collection.labels.confirm("rings", work(collection, 9).id, who="cataloguer").followed
    assert (work(collection, 9).labels, "theme" in work(collection, 9).predicted) == ({"theme": ["rings"]}, False)
    assert [(one.who, one.work) for one in collection.labels.history()] == [("cataloguer", work(collection, 9).id)]


def test_a_rejection_never_returns(collection):
    rejected = work(collection, 9).id
    collection.labels.reject("theme=rings", rejected)
    for step in (collection.annotate, lambda: collection.annotate("lp"), lambda: collection.index(refit=True)):
        step()
        assert rejected not in [hit.work.id for hit in collection.export(where="theme=rings")]
        assert rejected not in [one.work.id for one in collection.labels.suggestions("rings", limit=99)]


def test_a_decision_outranks_the_catalogue_until_it_is_undone(collection):
    before = work(collection, 1)
    collection.labels.confirm("theme=bars", before.id)
    collection.labels.reject("ink", before.id)
    assert work(collection, 1).labels == {"theme": ["bars"], "subjects": ["round"]}
    assert work(collection, 1).catalogue == before.catalogue
    collection.labels.undo()
    collection.labels.undo()
    assert work(collection, 1).labels == before.labels
    assert [one.state for one in collection.labels.history()] == ["undone", "undone"]
    with pytest.raises(PrintroomError, match="nothing to undo"):
        collection.labels.undo()


def test_a_filled_cell_counts_against_the_catalogues_labels_but_not_against_new_ones(collection):
    collection.labels.add("crossed")
    collection.labels.confirm("crossed", work(collection, 35).id)
    assert states_of(collection, "subjects", 12) == {"crossed": UNKNOWN, "ink": PRESENT, "round": ABSENT}
    assert states_of(collection, "subjects", 35) == {"crossed": PRESENT, "ink": UNKNOWN, "round": UNKNOWN}


def test_a_new_label_reaches_catalogued_works(collection):
    collection.labels.add("crossed")
    collection.labels.confirm("crossed", [work(collection, number).id for number in (34, 35)])
    suggested = collection.labels.suggestions("crossed", limit=10)
    assert all("stars" in one.work.catalogue["title"] for one in suggested)
    assert any("subjects" in one.work.catalogue for one in suggested)


def test_a_label_that_the_catalogue_omits_is_suggested_as_missing_and_not_predicted(collection):
    (missing,) = [one for one in collection.labels.suggestions(limit=99) if one.kind == "missing"]
    assert (missing.work.id, missing.label, missing.work.predicted) == (work(collection, 0).id, "round", {})


def test_a_prediction_names_known_works_and_never_one_that_lost_the_label(collection):
    support = work(collection, 9).support["theme"]["rings"]
    assert [collection.work(one).labels["theme"] for one in support] == [["rings"]] * 3
    collection.labels.reject("rings", support[0])
    assert support[0] not in work(collection, 9).support.get("theme", {}).get("rings", [])


def test_renaming_covers_the_catalogue_and_earlier_decisions_and_survives_indexing(collection):
    collection.labels.confirm("rings", work(collection, 9).id)
    collection.labels.rename("rings", "Hoops")
    collection.index(labels=["theme", "subjects"])
    assert collection.search(facets="labels.theme").facets["labels.theme"] == {"Hoops": 9, "bars": 8, "stars": 8}
    assert work(collection, 10).predicted["theme"] == ["Hoops"]
    collection.labels.rename("bars", "hoops")
    assert collection.search(facets="labels.theme").facets["labels.theme"] == {"Hoops": 17, "stars": 8}


def test_labelling_goes_on_while_another_run_writes(collection):
    with Store(collection.folder).turn(wait=True):
        assert not collection.labels.reject("rings", work(collection, 9).id).followed
        assert "theme" not in work(collection, 9).predicted


def test_a_mistyped_label_is_not_made(collection):
    with pytest.raises(PrintroomError, match="Did you mean 'rings'"):
        collection.labels.confirm("rigns", work(collection, 9).id)
    assert collection.labels.history() == []


def test_pictures_are_labelled_without_being_indexed(collection, tmp_path):
    (found,) = collection.predict(save(tmp_path / "new.png", "stars", 99))
    assert (found["predicted"]["theme"], len(collection)) == (["stars"], 36)
    assert max(found["scores"]["theme"], key=found["scores"]["theme"].get) == "stars"


def test_the_label_command(collection, run, tmp_path):
    unlabelled = work(collection, 9).id
    assert unlabelled in run("label", "suggest", "theme=rings").stdout
    run("label", "add", "25F", "--description", "animals")
    assert run("label", "confirm", "25f", unlabelled, "--who", "cataloguer").stdout.endswith("1 work (batch 2).\n")
    run("label", "rename", "25F", "25F1")
    assert "subjects,25F1,1," in run("label", "list", "--format", "csv").stdout
    run("label", "undo")
    assert "cataloguer" in run("label", "history").stdout
    assert "stars" in run("annotate", save(tmp_path / "new.png", "stars", 99), "--method", "lp").stdout


@pytest.fixture
def as_if_large(monkeypatch):
    """A small collection is always solved from scratch; this makes it follow changes as a large one does."""
    for module, limit in ((solving, "SMALL"), (solution, "SMALL"), (incremental, "MIN_EXAMPLES")):
        monkeypatch.setattr(module, limit, 0)


def stored_evidence(collection, column, label):
    with Store(collection.folder).read() as snapshot:
        return stored_solution(snapshot, column, (label,)).labels[label].evidence


def test_each_run_goes_on_from_the_stored_solution(collection, as_if_large):
    for number, count in ((9, 1), (10, 2)):
        Collection(collection.folder).labels.confirm("round", work(collection, number).id)
        assert [stored_evidence(collection, "subjects", one).updates for one in ("round", "ink")] == [count, 0]
    collection.annotate()
    assert stored_evidence(collection, "subjects", "round").updates == 0


def test_works_that_come_and_go_join_the_stored_graph(collection, as_if_large, tmp_path):
    before = {hit.work.id: hit.work.predicted.get("theme") for hit in collection.export()}
    (visitor,) = collection.predict(save(tmp_path / "more" / "new.png", "stars", 99))
    collection.index(tmp_path / "more")
    collection.remove(gone := [work(collection, 0).id, work(collection, 10).id])
    with Store(collection.folder).read() as snapshot:
        assert stored_graph(snapshot).changes == 3
    after = {hit.work.id: hit.work.predicted.get("theme") for hit in collection.export()}
    (new,) = after.keys() - before.keys()
    assert after.pop(new) == visitor["predicted"]["theme"] == ["stars"]
    assert after == {one: theme for one, theme in before.items() if one not in gone}


def test_a_label_that_comes_or_goes_changes_every_works_scores_and_revision(collection, as_if_large):
    before, revision = collection.work(work(collection, 9).id), collection.revision
    collection.labels.add("a crossed thing")
    assert collection.revision > revision
    after = collection.work(before.id)
    assert after.scores["subjects"].keys() == {"a crossed thing", "ink", "round"}
    assert (after.predicted, after.support) == (before.predicted, before.support)
    collection.labels.undo()
    assert collection.work(before.id).scores == before.scores


@pytest.mark.parametrize("seed", range(3))
def test_after_any_decisions_what_is_shown_agrees_with_the_stored_solution(collection, as_if_large, seed):
    chance, labels = random.Random(seed), collection.labels
    labels.add("crossed")
    for step in range(12):
        works = {hit.work.id: hit.work for hit in collection.export()}
        label = chance.choice(["rings", "bars", "stars", "round", "ink", "crossed"])
        chance.choice([labels.confirm, labels.reject])(label, chance.sample(sorted(works), 2))
        if step % 4 == 3:
            labels.undo() if step < 8 else collection.remove(chance.choice(sorted(works)))

        works = {hit.work.id: hit.work for hit in collection.export(scores=True)}
        with Store(collection.folder).read() as snapshot:
            pictures = Pictures(snapshot, "words", snapshot.rows.in_id_order)
            problems = problems_of(snapshot, pictures.rows, named=False)
            solved = solving.Solving.of(pictures, problems, afresh=False)
        assert len(solved.untouched) == 6
        by_column = np.hsplit(solved.predicted, np.cumsum([len(one.labels) for one in problems.values()])[:-1])
        for (column, problem), said in zip(problems.items(), by_column, strict=True):
            for one, scores, predicted in zip(works.values(), solved.solutions[column].scores, said, strict=True):
                shown = one.predicted.get(column, [])
                assert set(shown) == set(compress(problem.labels, predicted))
                assert shown == sorted(shown, key=lambda label: -one.scores[column][label])
                assert list(one.scores[column].values()) == pytest.approx(scores, abs=0.05)
                for label in shown:
                    assert all(label in works[other].labels[column] for other in one.support[column][label])


def test_undoing_a_merger_gives_every_work_its_own_label_back(collection):
    collection.labels.reject("stars", work(collection, 9).id)
    collection.labels.confirm("bars", work(collection, 10).id)
    before = [(hit.work.labels, hit.work.rejected, hit.work.predicted.get("theme")) for hit in collection.export()]
    collection.labels.rename("stars", "bars")
    assert collection.search(where="theme=bars", facets="theme").facets["theme"].keys() == {"bars", "rings"}
    collection.labels.undo()
    assert [
        (hit.work.labels, hit.work.rejected, hit.work.predicted.get("theme")) for hit in collection.export()
    ] == before
