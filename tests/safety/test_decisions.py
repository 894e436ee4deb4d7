"""Decisions that leave a collection, and come back."""

import csv
import json
import shutil

import pytest

from indexer.errors import PrintroomError
from indexer.store import Store
from printroom import Collection
from tests.drawing import save, write_catalogue
from tests.safety.rooms import copy_of, ids, index, works


@pytest.fixture(scope="module")
def decided(clean, tmp_path_factory):
    """A collection with a decision of every kind, and its export."""
    folder = tmp_path_factory.mktemp("decided")
    collection, work = copy_of(clean, folder / "collection"), ids(clean)
    labels, by = collection.labels, {"who": "Zoë", "follow": False}
    labels.add("motifs=comet", "a star with a tail", **by)
    for judge in (labels.confirm, labels.reject, labels.confirm):
        judge("comet", [work["002"], work["005"]], **by)
    labels.reject("rings", work["000"], who="second", follow=False)
    labels.undo(labels.confirm("stars", work["001"], **by).batch, follow=False)
    labels.rename("comet", "meteor", **by)
    collection.verdicts.record(work["003"], work["004"], "copy", note="reversed", **by)
    collection.verdicts.record(save(folder / "photograph.png", "bars", 77), work["004"], "partial", **by)
    labels.follow()
    assert collection.decisions.export(folder / "decisions.jsonl") == 13
    return collection, folder / "decisions.jsonl"


def said(collection):
    return {work.id: (work.labels, work.rejected) for work in works(collection)}


def test_an_import_restores_the_whole_log_and_a_second_changes_nothing(decided, collection):
    original, file = decided
    assert collection.decisions.import_(file).added == 13
    revision, again = collection.revision, collection.decisions.import_(file)
    assert (again.added, again.known, collection.revision) == (0, 13, revision)
    assert collection.labels.history() == original.labels.history()
    assert collection.verdicts.standing() == original.verdicts.standing()
    assert said(collection) == said(original)
    digest = original.verdicts.standing()[-1].photograph
    assert collection.verdicts.photograph(digest) == original.verdicts.photograph(digest)


def test_renamed_pictures_are_matched_by_content_and_late_ones_take_their_place_in_the_log(decided, drive, tmp_path):
    (original, file), rebuilt = decided, Collection(tmp_path / "rebuilt")
    (drive / "pictures/box1/003.png").rename(drive / "pictures/renamed.png")
    (drive / "pictures/box0/002.png").rename(tmp_path / "late.png")
    index(rebuilt, drive)
    assert rebuilt.decisions.import_(file).unmatched == {original.work(ids(original)["002"]).file: 3}
    assert rebuilt.verdicts.standing()[0].query == ids(rebuilt)["renamed"] != ids(original)["003"]

    rebuilt.index(tmp_path / "late.png")
    assert rebuilt.decisions.import_(file).added == 3
    assert rebuilt.work(ids(rebuilt)["late"]).labels == {"motifs": ["meteor"]}
    log, expected = (
        [(one.batch, one.detail.get("label")) for one in it.labels.history()] for it in (rebuilt, original)
    )
    assert log == expected


def edited(file, target, change):
    lines = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    change(lines)
    target.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return target


def test_an_old_export_does_not_overrule_what_was_decided_since(decided, collection, tmp_path):
    def backdate(lines):
        for line in lines[1:-1]:
            line["made"] = "2001-01-01T01:00:00+01:00"

    collection.labels.confirm("rings", work := ids(collection)["000"], follow=False)
    collection.decisions.import_(edited(decided[1], tmp_path / "old.jsonl", backdate), follow=False)
    assert collection.work(work).labels == {"theme": ["rings"]}
    assert collection.labels.history()[0].made == "2001-01-01T00:00:00+00:00"
    assert collection.labels.undo(follow=False).batch == 1


def test_an_undoing_travels_and_is_never_reversed(decided, tmp_path):
    (original, file), first, second = decided, *(copy_of(decided[0], tmp_path / name) for name in "ab")
    first.labels.undo(follow=False)
    first.decisions.export(tmp_path / "later.jsonl")
    assert second.decisions.import_(tmp_path / "later.jsonl", follow=False).undone == 1
    first.decisions.import_(file, follow=False)
    assert said(first) == said(second) != said(original)


def test_decisions_on_a_picture_that_has_changed_are_held(decided, collection):
    work = ids(collection)["000"]
    with Store(collection.folder).write() as transaction:
        transaction._db.run(
            "UPDATE works SET digest = (SELECT digest FROM works WHERE id = ?) WHERE id = ?",
            ids(collection)["008"],
            work,
        )
    assert collection.decisions.import_(decided[1], follow=False).held == 1
    assert collection.work(work).rejected == {}


def test_of_two_equal_pictures_neither_is_guessed(decided, collection, tmp_path):
    def rename(lines):
        lines[8]["work"] |= {"id": "0" * 12, "file": "/elsewhere/other.png"}

    shutil.copy(collection.work(ids(collection)["000"]).file, tmp_path / "twin.png")
    collection.index(tmp_path / "twin.png")
    imported = collection.decisions.import_(edited(decided[1], tmp_path / "other.jsonl", rename), follow=False)
    assert imported.unmatched == {"/elsewhere/other.png": 1}


@pytest.mark.parametrize(
    "damage",
    [
        list.clear,
        list.pop,
        lambda lines: lines[0].update(version=3),
        lambda lines: lines[5].update(made="yesterday"),
        lambda lines: lines[5].update(work=None),
        lambda lines: lines[5].update(kind="rename"),
        lambda lines: lines[5]["detail"].update(present="no"),
        lambda lines: lines[-1].update(jpeg="AAAA"),
        lambda lines: lines[-1].update(digest="another"),
    ],
)
def test_a_bad_file_is_named_and_none_of_it_is_imported(decided, collection, tmp_path, damage):
    with pytest.raises(PrintroomError, match=r"bad\.jsonl.*Nothing was imported"):
        collection.decisions.import_(edited(decided[1], tmp_path / "bad.jsonl", damage))
    assert collection.labels.history() == []


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_catalogue_comes_back_as_typed_with_predictions_apart(decided, room, tmp_path):
    collection, typed = copy_of(decided[0], tmp_path / "collection"), tmp_path / "typed.csv"
    extra = 'lost.png,"=Ecce ""Homo"", with\ntwo lines",-,007,,,,1925.10\n'
    typed.write_text((room / "catalogue.csv").read_text("utf-8") + extra, "utf-8")
    collection.index(catalogue=typed)
    collection.decisions.write_catalogue(tmp_path / "new.csv")
    before, after = read(typed), read(tmp_path / "new.csv")
    assert [dict(list(row.items())[: len(before[0])]) for row in after] == before
    assert (after[0]["theme"], after[0]["rejected.theme"]) == ("rings", "rings")
    assert [number for number, row in enumerate(after) if row["confirmed.motifs"] == "meteor"] == [2, 5]
    assert not any(row["confirmed.theme"] for row in after)
    assert [after[8]["predicted.theme"]] == collection.work(ids(collection)["008"]).predicted["theme"]

    collection.index(catalogue=tmp_path / "new.csv")
    assert collection.decisions.write_catalogue(tmp_path / "newer.csv").columns[0] == "confirmed.theme 2"


def test_no_file_is_ever_overwritten(collection, drive):
    for path in (drive / "catalogue.csv", drive / "pictures/box0/000.png"):
        before = path.read_bytes()
        for write in (collection.decisions.export, collection.decisions.write_catalogue):
            with pytest.raises(PrintroomError, match="never overwritten"):
                write(path)
        assert path.read_bytes() == before


def test_the_decisions_command(decided, collection, run):
    here = "--collection", collection.folder
    assert "Imported 13 decisions" in run("decisions", "import", decided[1], *here).stdout
    assert "Wrote 13 decisions" in run("decisions", "export", "again.jsonl", *here).stdout
    assert "Wrote 9 rows" in run("decisions", "catalogue", "new.csv", *here).stdout
    assert "cannot be written" in run("decisions", "export", "nowhere/log.jsonl", *here, fails=True).stderr


def test_the_catalogue_is_written_back_when_every_work_has_a_row(tmp_path):
    save(tmp_path / "pictures" / "a.png")
    write_catalogue(tmp_path / "all.csv", [{"file": "a.png", "theme": "rings"}])
    collection = Collection(tmp_path / "collection")
    collection.index(tmp_path / "pictures", catalogue=tmp_path / "all.csv", labels=["theme"], models=False)
    collection.labels.confirm("rings", collection.search().hits[0].work.id)
    collection.decisions.write_catalogue(tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_text("utf-8-sig").splitlines()[1] == "a.png,rings,rings,,"
