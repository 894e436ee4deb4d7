"""Decisions hold when labels and columns are respelt, renamed or change their kind."""

import json
import shutil
from pathlib import Path

import pytest

from printroom import Collection, PrintroomError
from tests.drawing import save, write_catalogue

THEMES = ["ship", "angel", "lion", ""] * 3


class Room:
    def __init__(self, made, folder):
        self.collection, self.folder = Collection(shutil.copytree(made / "collection", folder / "collection")), folder
        self.labels, self.themes = self.collection.labels, list(THEMES)
        self.ids = [hit.work.id for hit in sorted(self.collection.export(), key=lambda hit: hit.work.file)]

    def index(self, heading="theme", renamed=None, **options):
        self.themes = [(renamed or {}).get(theme, theme) for theme in self.themes]
        return self.collection.index(catalogue=catalogue(self.folder, self.themes, heading), **options)

    def has(self, number):
        return [label for labels in self.collection.work(self.ids[number]).labels.values() for label in labels]

    def take_from(self, other):
        other.collection.decisions.export(file := other.folder / f"{len(other.labels.history())}.jsonl")
        return self.collection.decisions.import_(file)


def catalogue(folder, themes, heading="theme"):
    return write_catalogue(folder / "c.csv", [{"file": f"{at:02}.png", heading: one} for at, one in enumerate(themes)])


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("identity")
    for number in range(len(THEMES)):
        save(folder / f"pictures/{number:02}.png", "bars", number, size=(64, 48))
    options = {"catalogue": catalogue(folder, THEMES), "labels": "theme", "models": False}
    Collection(folder / "collection").index(folder / "pictures", **options)
    return folder


@pytest.fixture
def room(made, tmp_path):
    room = Room(made, tmp_path / "ours")
    room.labels.reject("ship", room.ids[0], follow=False)
    room.labels.confirm("ship", room.ids[3], follow=False)
    return room


@pytest.fixture
def colleague(made, tmp_path):
    return Room(made, tmp_path / "theirs")


@pytest.mark.parametrize("new", ["Ship", "ships", "schip", "vessel"])
def test_decisions_follow_a_label_that_the_catalogue_renames_and_renames_back(room, new):
    for old, name in (("ship", new), (new, "ship")):
        assert room.index(renamed={old: name}).findings.stranded == []
        assert (room.has(0), room.has(3), room.has(4)) == ([], [name], [name])
    assert room.labels.undo().count == 1 and room.has(3) == []  # a person's last decision, and not the renaming


@pytest.mark.parametrize(("heading", "options"), [("THEME", {}), ("topic", {}), ("topic", {"labels": ["topic"]})])
def test_decisions_follow_a_renamed_heading(room, heading, options):
    room.index(heading, {"ship": "vessel"}, **options)
    assert (room.has(0), room.collection.work(room.ids[3]).labels) == ([], {heading: ["vessel"]})
    assert list(room.collection.status()["labels"]) == [heading]


def test_a_renaming_that_was_none_can_be_undone(room):
    (told,) = room.index(renamed={"ship": "castle"}).respelt
    assert told == "ship is now castle (batch 3)"
    room.labels.undo(3)
    assert (room.has(0), room.has(3)) == (["castle"], ["ship"])


def test_a_correction_is_no_renaming_and_what_it_leaves_behind_is_named(room):
    room.themes[0], room.themes[4], room.themes[8] = "whale", "lion", "angel"
    assert room.index().findings.stranded == ["theme=ship (2)"]
    assert (room.has(0), room.has(3)) == (["whale"], ["ship"])


def test_a_wholly_translated_column_can_be_joined_by_hand(room):
    summary = room.index("Thema", {"ship": "Schiff", "angel": "Engel", "lion": "Löwe"}, labels=["Thema"])
    assert summary.findings.stranded == ["theme=ship (2)"]
    room.labels.rename_column("theme", "thema")
    room.labels.rename("ship", "Schiff")
    assert (room.has(0), room.has(3), room.collection.status()["findings"]["stranded"]) == ([], ["Schiff"], [])
    with pytest.raises(PrintroomError, match="only decisions have"):
        room.labels.rename_column("Thema", "other")


def test_a_name_that_returns_beside_its_successor_is_another_label(room):
    room.index(renamed={"ship": "vessel"})
    room.themes[7] = "ship"
    room.index()
    assert (room.has(3), room.has(7)) == (["vessel"], ["ship"])


def test_a_change_of_kind_revives_and_cancels_nothing(room):
    room.labels.confirm("lion", room.ids[4])
    room.themes[9] = "angel|lion"
    room.index()
    room.labels.confirm("angel", room.ids[8])
    assert (room.has(4), room.has(8)) == (["lion"], ["ship", "angel"])
    room.themes[9] = "angel"
    room.index()
    assert (room.has(4), room.has(8)) == (["lion"], ["ship", "angel"])


@pytest.mark.parametrize("version", [1, 2])
def test_a_colleagues_later_decisions_follow_our_renaming_and_not_a_new_namesake(room, colleague, version):
    room.labels.rename("ship", "vessel")
    room.labels.add("theme=ship")
    room.labels.confirm("ship", room.ids[11])
    colleague.labels.reject("ship", colleague.ids[4])
    colleague.labels.confirm("ship", colleague.ids[7])
    colleague.collection.decisions.export(file := colleague.folder / "decisions.jsonl")
    if version == 1:
        header, *lines = map(json.loads, file.read_text().splitlines())
        lines = [header | {"version": 1}, *({key: one[key] for key in one if key != "refs"} for one in lines)]
        file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    room.collection.decisions.import_(file)
    assert (room.has(4), room.has(7), room.has(11)) == ([], ["vessel"], ["ship"])


def test_colleagues_who_rename_differently_end_up_agreeing(room, colleague):
    room.labels.rename("ship", "vessel", who="one")
    colleague.labels.rename("ship", "boat", who="another")
    colleague.labels.confirm("boat", colleague.ids[7])
    room.take_from(colleague)
    assert room.has(0) == [] and room.has(3) == room.has(4) == room.has(7) != ["ship"]


def test_undoing_a_renaming_takes_later_decisions_along(room):
    batch = room.labels.rename("ship", "vessel").batch
    room.labels.reject("vessel", room.ids[4])
    room.labels.undo(batch)
    assert (room.has(4), room.has(8)) == ([], ["ship"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_export_that_an_editor_saved_again_is_read(room, colleague, encoding):
    room.collection.decisions.export(file := Path(room.folder, "decisions.jsonl"))
    file.write_text(file.read_text("utf-8"), encoding, newline="\r\n")
    assert colleague.collection.decisions.import_(file).added == 2
