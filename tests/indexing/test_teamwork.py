"""Sets, notes, disagreements and notebooks."""

import json
import pickle
import shutil
import uuid

import pytest

from printroom import Collection, ConflictError, PrintroomError


@pytest.fixture
def ids(collection):
    return [hit.work.id for hit in sorted(collection.export(), key=lambda hit: hit.work.file[-7:])]


def found(collection, *words, **asked):
    return [hit.work.id for hit in collection.search(*words, **asked).hits]


def test_a_set_keeps_its_order_and_notes_are_searched_on_both_back_ends(collection, ids, elasticsearch_url):
    collection.index(elasticsearch=elasticsearch_url, index_name=f"t-{uuid.uuid4().hex}")
    scores = [hit.work.scores for hit in collection.export(scores=True)]
    collection.sets.add("Article", [ids[5], ids[1], ids[7]])
    collection.sets.add("article", [ids[1], ids[0]])
    collection.sets.add("article", ids[7], before=ids[5])
    collection.notes.add(ids[2], "A pentimento by the gate", region=(5, 5, 50, 40))
    for backend in ("embedded", "elasticsearch"):
        either = Collection(collection.folder, backend=backend)
        assert found(either, where="set=article") == [ids[7], ids[5], ids[1], ids[0]]
        assert found(either, where="set=article", offset=1, limit=2) == [ids[5], ids[1]]
        assert found(either, "pentimento") == found(either, where="noted=yes") == [ids[2]]
    assert [hit.work.scores for hit in collection.export(scores=True)] == scores


def test_sets_notes_and_who_undid_travel_to_a_colleague_once(collection, ids, tmp_path, run):
    other = Collection(shutil.copytree(collection.folder, tmp_path / "printroom-collection"))
    run("set", "add", "plates", ids[3])
    collection.sets.add("draft", ids[:2])
    collection.sets.rename("draft", "plates")
    collection.notes.add(ids[0], "=cmd")
    collection.notes.remove(collection.notes.add(ids[0], "wrong").batch, who="editor")
    collection.labels.remove("dove")
    collection.decisions.export("said.jsonl")
    assert other.decisions.import_("said.jsonl").added > other.decisions.import_("said.jsonl").added == 0
    assert sorted(other.sets.all()["plates"]) == sorted([*ids[:2], ids[3]])
    assert [json.loads(line)["text"] for line in run("note", "list", "--format", "jsonl").stdout.splitlines()] == [
        "=cmd"
    ]
    assert "editor" in run("decisions", "history", ids[0]).stdout
    assert f"{ids[0]},plates,'=cmd" in run("export", "--columns", "id,sets,notes").stdout
    assert "dove" not in run("label", "list").stdout


def test_going_against_a_colleague_or_the_catalogue_is_told_and_listed(collection, ids):
    labels = collection.labels
    with pytest.raises(ConflictError, match="The catalogue has rings"):
        labels.confirm("bars", ids[0], overrule=False)
    labels.confirm("bars", ids[2], who="first", overrule=False)
    labels.confirm("rings", ids[2], who="first", overrule=False)
    assert collection.decisions.disagreements() == []
    later = labels.confirm("stars", ids[2], who="second")
    assert later.overruled == ("first confirmed rings.",)
    assert [[(one.who, one.label) for one in sides] for sides in collection.decisions.disagreements()] == [
        [("first", "theme=rings"), ("second", "theme=stars")]
    ]
    collection.decisions.undo(later.batch)
    assert collection.decisions.disagreements() == []


def test_a_verdict_keeps_its_note_and_a_colleagues_is_not_overruled_unasked(collection, ids):
    collection.verdicts.record(ids[0], ids[1], "copy", note="Reversed", who="first")
    with pytest.raises(ConflictError, match="first judged it copy"):
        collection.verdicts.record(ids[0], ids[1], "unrelated", overrule=False)
    collection.verdicts.record(ids[0], ids[1], "unrelated")
    assert [one.note for work in ids[:3] for one in collection.verdicts.standing(work)] == ["Reversed"] * 2
    assert len(collection.decisions.disagreements()) == 1


def test_a_removed_label_is_gone_until_it_is_undone_or_added(collection):
    before = found(collection, where="labels.subjects=dove")
    for bring_back in (collection.labels.undo, lambda: collection.labels.add("subjects=dove")):
        collection.labels.remove("dove")
        collection.index()
        assert "dove" not in str([(hit.work.labels, hit.work.scores) for hit in collection.export(scores=True)])
        with pytest.raises(PrintroomError, match="no label"):
            collection.labels.confirm("dove", before)
        bring_back()
        assert found(collection, where="labels.subjects=dove") == before


def test_answers_show_as_thumbnails_and_as_a_flat_table(collection, ids):
    collection.notes.add(ids[0], "<script>")
    results = collection.search("study", scores=True)
    assert max(len(repr(one)) for one in (results, results.hits[0], collection.work(ids[0]))) < 100
    assert results._repr_html_().count("data:image/jpeg;base64,/9j/") == 9
    assert "Study of" in results.hits[0].work._repr_html_()
    table = results.to_pandas()
    assert list(table["id"]) == [hit.work.id for hit in results.hits]
    assert table["scores.theme.rings"].dtype == float and not table.map(lambda cell: isinstance(cell, list)).any().any()
    assert pickle.loads(pickle.dumps(results)) == results
