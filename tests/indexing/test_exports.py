"""What a museum's export means once it is indexed, and what a nightly update may do."""

import csv
import json
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from indexer.errors import LossError, QueryError
from indexer.pipeline.options import as_known
from printroom import Collection
from tests.drawing import save, write_catalogue

SIDECAR = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:subject><rdf:Bag><rdf:li>{}</rdf:li></rdf:Bag>
</dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def index(run):
    def indexing(names, rows, **options):
        for seed, name in enumerate(names.split()):
            save(Path("scans") / name, "rings", seed)
        Collection().index("scans", catalogue=write_catalogue(Path("list.csv"), rows), models=False, **options)
        return Collection()

    return indexing


def found(collection, *words, **asked):
    return " ".join(sorted(Path(hit.work.file).stem for hit in collection.export(*words, **asked)))


def numbered(count):
    return " ".join(f"{at}.png" for at in range(count)), [{"inventory": at, "title": "Mill"} for at in range(count)]


def test_lists_filter_value_by_value_and_a_named_separator_is_remembered(index):
    rows = [{"file": "a.png", "medium": "ink$wash", "place": "Delft; Gouda"}, {"file": "b.png", "medium": "ink"}]
    collection = index("a.png b.png", rows, separators="$")
    write_catalogue(Path("list.csv"), [rows[0], {"file": "b.png", "medium": "chalk$ink"}])
    collection.index()
    assert (found(collection, where="medium=ink"), found(collection, where="place=gouda")) == ("a b", "a")


def test_spellings_of_a_maker_are_one_value_and_the_others_that_hold_it_are_named(index, run):
    names = ["Rubens", "peter paul rubens", "Rubens, Peter Paul", "peter paul rubens"]
    collection = index(
        "0.png 1.png 2.png 3.png", [{"file": f"{at}.png", "artist": one} for at, one in enumerate(names)]
    )
    assert collection.search(facets="artist").facets == {"artist": {"peter paul rubens": 3, "Rubens": 1}}
    for field in ("maker", "made-by"):
        assert found(collection, where=f"{field}=Rubens, Peter Paul") == "1 2 3"
    assert "'peter paul rubens' (3)" in run("export", "--where", "maker=Rubens").stderr
    assert "'peter paul rubens' (3)" in collection.search(where="maker=Rubens").notices[0]


def test_a_missing_picture_keeps_its_row_from_a_namesake(index):
    rows = [{"file": "scans/old/mill.png", "title": "Mill"}, {"inventory": "7", "title": "Harbour"}]
    collection = index("old/mill.png 7_recto.png 7_verso.png a.png b.png c.png", rows)
    shutil.rmtree("scans/old")
    Path("scans/7_verso.png").unlink()
    save(Path("scans/mill.png"), "stars")
    collection.index()
    assert [hit.work.missing for hit in collection.export(where="title=Mill")] == [True]
    assert found(collection, "harbour") == "7_recto 7_verso"


def test_sidecars_are_read_followed_and_kept_when_broken(index):
    collection = index("a.png b.png", [{"file": "a.png"}])
    for name in ("a.png.xmp", "b.XMP"):
        Path("scans", name).write_text(SIDECAR.format("windmill"))
    collection.index()
    assert found(collection, where="subjects=windmill") == "a b"
    Path("scans/a.png.xmp").write_text(SIDECAR.format("ship"), "utf-16")
    Path("scans/b.XMP").write_text(SIDECAR[:50])
    assert [Path(path).name for path in collection.index().findings.skipped] == ["b.XMP"]
    assert (found(collection, "windmill"), found(collection, "ship")) == ("b", "a")


def test_a_truncated_export_stops_the_run_and_changes_nothing(index, run):
    names, rows = numbered(6)
    collection = index(names, rows)
    before = collection.status(), list(collection.export())
    save(Path("scans/new.png"), "stars")
    write_catalogue(Path("short.csv"), rows[:2])
    assert "4 of 6 works would lose their catalogue row" in run("index", "--catalogue", "short.csv", fails=True).stderr
    assert "--allow-loss" in run("index", "--catalogue", "short.csv", "--dry-run").stderr
    assert (collection.status(), list(collection.export())) == before
    run("index", "--catalogue", "short.csv", "--allow-loss")
    assert found(collection, "mill") == "0 1"


def test_many_files_may_move_but_not_vanish_unasked(index):
    collection = index(*numbered(6))
    Path("scans/box").mkdir()
    for path in list(Path("scans").glob("*.png")):
        path.rename(Path("scans/box") / path.name)
    assert collection.index().moved == 6
    shutil.rmtree("scans/box")
    with pytest.raises(LossError, match="6 of 6 works would lose their file"):
        collection.index()
    assert collection.status()["missing"] == 0


def test_a_dry_run_foretells_the_real_one(index, run):
    names, rows = numbered(6)
    collection = index(names, rows)
    Path("scans/0.png").unlink()
    Path("scans/1.png").rename("scans/1_recto.png")
    save(Path("scans/2.png"), "bars")
    save(Path("scans/new.png"), "stars")
    write_catalogue(Path("list.csv"), [*rows[:5], {"inventory": 5, "title": "Dyke"}])
    revision = collection.revision
    foretold = json.loads(run("index", "--dry-run", "--format", "json").stdout)
    assert collection.revision == revision
    done = json.loads(run("index", "--format", "json").stdout)
    counts = {"works": 7, "added": 1, "changed": 1, "moved": 1, "missing": 1, "recatalogued": 1}
    assert [{key: summary[key] for key in counts} for summary in (foretold, done)] == [counts, counts]
    assert Collection("other").index("scans", dry_run=True).added == 6
    assert not Path("other").exists()


def test_removing_what_is_not_there_is_no_error(index):
    collection = index(*numbered(3))
    assert collection.remove("0123456789ab", where="title=Dyke") == 0
    with pytest.raises(QueryError):
        collection.remove(where="title!=Dyke")
    assert collection.remove(where=["inventory=1", "inventory=9"]) == 1


def test_an_export_has_the_columns_asked_for(index, run):
    index(*numbered(1))
    assert run("export", "--columns", "Title,missing").stdout.split() == ["catalogue.title,missing", "Mill,no"]
    assert "is not a column" in run("export", "--columns", "titel", fails=True).stderr


def test_changes_go_back_by_inventory_number_and_a_verso_never_contradicts_its_object(index):
    rows = [{"inventory": number, "theme": theme} for number, theme in (("7", "magi"), ("8", ""), ("9", "flight"))]
    collection = index("7.png 7_verso.png 8.png 9.png", rows, labels=["theme"])
    ids = {Path(hit.work.file).stem: hit.work.id for hit in collection.export()}

    def changes(since):
        Path("out.csv").unlink(missing_ok=True)
        collection.decisions.write_catalogue("out.csv", since)
        return list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines()))[1:]

    collection.labels.reject("magi", [ids["7_verso"]])
    collection.labels.confirm("flight", [ids["7_verso"], ids["8"]])
    assert changes("2020-01-01") == [["7", "", ""], ["8", "flight", ""]]
    assert changes(datetime.now(UTC) + timedelta(seconds=2)) == []
    collection.labels.undo()
    assert changes("2020-01-01")[1] == ["8", "", ""]


def test_two_spellings_of_one_folder_are_one_source(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "Scans").symlink_to("scans")  # as a disk that ignores case would have it
    (tmp_path / "SCANS").mkdir()
    known = [str(tmp_path / "scans")]
    assert as_known(str(tmp_path / "Scans/box"), known) == str(tmp_path / "scans/box")
    assert as_known(str(tmp_path / "SCANS"), known) == str(tmp_path / "SCANS")
