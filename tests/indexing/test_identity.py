"""A work stays the same work when its file moves, changes or goes."""

import shutil
from pathlib import Path

from PIL import Image, ImageEnhance

from indexer.store import Store
from printroom import Collection
from tests.drawing import save


def by_name(collection):
    return {Path(hit.work.file).name: hit.work for hit in collection.export(scores=True)}


def confirm(collection, work, label):
    collection.labels.add(f"subjects={label}", follow=False)
    collection.labels.confirm(label, work.id, follow=False)


def test_an_unchanged_collection_reads_and_publishes_nothing(collection, pictures):
    before = by_name(collection)
    (pictures / "box0/000.png").touch()
    for summary in (collection.index(), collection.index()):
        assert (summary.works, summary.read, summary.added, summary.changed, summary.annotated) == (9, 0, 0, 0, 0)
    assert by_name(collection) == before


def test_a_renamed_file_keeps_its_id_and_its_row(collection, pictures):
    before = by_name(collection)["000.png"]
    (pictures / "box0/000.png").rename(pictures / "box1/renamed.png")
    summary, after = collection.index(), by_name(collection)["renamed.png"]
    assert (summary.moved, summary.read, summary.findings.rows_without_picture) == (1, 0, [])
    assert (after.id, after.catalogue) == (before.id, before.catalogue)


def test_a_moved_folder_keeps_every_id_and_is_forgotten(collection, pictures, tmp_path):
    before = {name: work.id for name, work in by_name(collection).items()}
    summary = collection.index(pictures.rename(tmp_path / "elsewhere"))
    assert {name: work.id for name, work in by_name(collection).items()} == before
    assert (summary.moved, summary.missing, summary.settings.sources) == (9, 0, [str(tmp_path / "elsewhere")])


def test_swapped_files_take_their_ids_with_them(collection, pictures):
    before, first, second = by_name(collection), pictures / "box0/000.png", pictures / "box0/004.png"
    content = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(content)
    collection.index()
    assert by_name(collection)["004.png"].id == before["000.png"].id


def test_a_rescan_keeps_its_id_and_its_decisions(collection, pictures):
    before, path = by_name(collection)["000.png"], pictures / "box0/000.png"
    confirm(collection, before, "ox")
    with Image.open(path) as scan:
        ImageEnhance.Brightness(scan.crop((8, 5, 195, 150)).resize((561, 435))).enhance(0.8).save(path)
    summary, after = collection.index(), by_name(collection)["000.png"]
    assert (summary.changed, summary.held, after.id, after.width) == (1, 0, before.id, 561)
    assert "ox" in after.labels["subjects"]


def test_decisions_are_held_while_the_file_shows_another_picture(collection, pictures):
    path = pictures / "box0/000.png"
    original = path.read_bytes()
    confirm(collection, by_name(collection)["000.png"], "ox")
    save(path, "rings", 77)
    assert collection.index().held == collection.status()["held"] == 1
    assert "ox" not in by_name(collection)["000.png"].labels["subjects"]
    path.write_bytes(original)
    collection.index()
    assert "ox" in by_name(collection)["000.png"].labels["subjects"]


def test_a_file_that_is_gone_is_missing_until_it_returns(collection, pictures, tmp_path):
    before = by_name(collection)["001.png"]
    (pictures / "box1/001.png").rename(tmp_path / "aside.png")
    assert collection.index(refit=True).missing == 1
    (hit,) = collection.search(like=before.id, where="missing=yes").hits
    assert (hit.work.catalogue, hit.ranked) == (before.catalogue, True)
    (tmp_path / "aside.png").rename(pictures / "box1/001.png")
    assert (collection.index().missing, by_name(collection)["001.png"].id) == (0, before.id)


def test_equal_files_are_two_works(collection, pictures):
    shutil.copy(pictures / "box0/000.png", pictures / "box1/copy.png")
    summary = collection.index()
    assert (summary.added, summary.read, summary.works) == (1, 0, 10)


def test_a_removed_work_stays_out_until_it_is_named_and_then_has_its_decisions(collection):
    work = by_name(collection)["000.png"]
    confirm(collection, work, "ox")
    assert collection.remove(work.id) == 1
    assert (collection.index().works, Path(work.file).exists()) == (8, True)
    assert collection.search("000").total == 0
    collection.index(work.file)
    assert "ox" in collection.work(work.id).labels["subjects"]


def test_removing_most_works_frees_their_arrays_and_keeps_the_rest_right(collection):
    def size():
        return sum(path.stat().st_size for path in collection.folder.glob("arrays/words*"))

    before = size()
    assert collection.remove(where="title!=Study of stars") == 7
    assert size() == before * 2 / 9
    for work in by_name(collection).values():
        assert collection.search(like=work.file).hits[0].work.id == work.id


def test_what_was_made_from_a_picture_goes_with_the_last_work_that_shows_it(collection, pictures):
    def kept():
        with Store(collection.folder).read() as snapshot:
            return len(snapshot.derived.done("words")), snapshot._db.value("SELECT count(*) FROM thumbnails")

    shutil.copy(pictures / "box0/000.png", pictures / "twin.png")
    collection.index()
    confirm(collection, by_name(collection)["002.png"], "ox")
    for seed, name in enumerate(["box0/000.png", "box1/001.png", "box0/002.png"], 50):
        save(pictures / name, "stars", seed)
    assert collection.index().changed == 3
    assert kept() == (10, 11)  # the picture that a decision was made on keeps its thumbnail
    collection.remove(by_name(collection)["twin.png"].id)
    assert kept() == (9, 10)


def test_a_collection_made_again_has_the_same_works(collection, pictures, tmp_path):
    again = Collection(tmp_path / "again")
    again.index(pictures, catalogue=tmp_path / "catalogue.csv", labels=["theme", "subjects"], models=False)
    assert by_name(again) == by_name(collection)


def test_pictures_moved_by_copy_and_delete_keep_their_ids_and_all_decisions(collection, pictures, tmp_path):
    before = by_name(collection)
    confirm(collection, before["000.png"], "ox")
    collection.remove(before.pop("008.png").id)
    assert collection.index(shutil.copytree(pictures, tmp_path / "new")).added == 8
    confirm(collection, collection.search("001", where="folder=new").hits[0].work, "ass")
    collection.decisions.export(tmp_path / "meanwhile.jsonl")
    shutil.rmtree(pictures)
    summary, after = collection.index(), by_name(collection)
    assert (summary.works, summary.moved, summary.missing, len(summary.findings.left_out)) == (8, 8, 0, 1)
    assert {name: (one.id, one.catalogue) for name, one in after.items()} == {
        name: (one.id, one.catalogue) for name, one in before.items()
    }
    assert "ox" in after["000.png"].labels["subjects"] and "ass" in after["001.png"].labels["subjects"]
    assert collection.decisions.import_(tmp_path / "meanwhile.jsonl").added == 0


def test_equal_files_with_rows_of_their_own_stay_two_works_when_one_is_gone(collection, pictures, tmp_path):
    shutil.copy(pictures / "box0/000.png", pictures / "twin.png")
    with (tmp_path / "catalogue.csv").open("a") as catalogue:
        catalogue.write("twin.png,Another sheet\n")
    collection.index()
    (pictures / "box0/000.png").unlink()
    summary = collection.index()
    assert (summary.works, summary.missing) == (10, 1)


def test_removed_works_stay_out_when_all_moves_and_can_be_restored(collection, pictures, tmp_path, run):
    work = by_name(collection)["000.png"]
    confirm(collection, work, "ox")
    collection.remove(work.id)
    moved = "--collection", collection.folder.rename(tmp_path / "printroom")
    assert "0 added, 0 changed, 8 moved" in (told := run("index", pictures.rename(tmp_path / "scans"), *moved).stdout)
    assert "1 removed and left out" in told
    assert f"{work.id}  {tmp_path / 'scans/box0/000.png'}" in run("restore", *moved).stdout
    assert "no removed work" in run("restore", "0123456789ab", *moved, fails=True).stderr
    assert "9 works: 1 added" in run("restore", "--all", *moved).stdout
    restored = Collection(moved[1]).work(work.id)
    assert "ox" in restored.labels["subjects"] and restored.catalogue == work.catalogue
