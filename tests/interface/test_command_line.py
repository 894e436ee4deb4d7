import csv
import io
import json
import re
from pathlib import Path

import pytest

from printroom.cli import main
from tests.drawing import print_room, save, write_catalogue

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def indexed(run, tmp_path):
    print_room(tmp_path, each=6)
    return run("index", "pictures", "--catalog", "catalogue.csv", "--labels", "theme", "--no-models")


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_main_job(run, indexed):
    assert indexed.stdout.startswith("18 works: 18 added, 0 changed, 0 moved, 0 missing, 0 skipped")
    assert "theme is one-of" in indexed.stderr
    asked = ["search", "--like", "pictures/box1/001.png", "--where", "theme=rings", "--where", "hues=red"]
    first = records(run(*asked, "--format", "jsonl"))[0]
    assert first["file"] == str(Path("pictures/box1/001.png").resolve())
    assert (first["labels"], "scores" in first) == ({"theme": ["rings"]}, False)
    assert re.search(r"001\.png .* theme: rings \(catalogued\)", run(*asked).stdout)
    assert "5–8 of 18 works" in run("search", "--limit", 4, "--page", 2).stdout

    run("annotate", "--method", "ch", "--features", "words")
    exported = records(run("export", "--scores", "--format", "jsonl"))
    assert {(len(work["scores"]["theme"]), work["method"]) for work in exported} == {(3, "ch")}
    assert "18 (0 missing)" in run("status").stdout

    Path("pictures/box1/001.png").unlink()
    assert "1 missing" in run("index").stdout
    assert run("remove", "--missing").stdout == "Removed 1 work.\n"


def test_catalogue_text_stays_text_in_spreadsheets_and_terminals(run, tmp_path):
    save(tmp_path / "pictures/a.png")
    write_catalogue(tmp_path / "c.csv", [{"file": "a.png", "title": "=1+1\nnext \u202e", "date": "-500"}])
    run("index", "pictures", "--catalogue", "c.csv", "--no-models")
    (row,) = csv.DictReader(io.StringIO(run("export").stdout))
    assert (row["catalogue.title"][:6], row["catalogue.date"]) == ("'=1+1\n", "-500")
    assert "=1+1 next  " in run("search").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["search"], "no collection here"),
        (["index"], "Nothing to index"),
        (["index", "nowhere"], "nowhere: no such folder"),
        (["index", ".", "--labels", "theme"], "--catalogue"),
        (["remove"], "Nothing to remove"),
        (["colours", "nowhere.jpg"], "nowhere.jpg: "),
    ],
)
def test_a_mistake_gets_one_line(run, arguments, message):
    result = run(*arguments, fails=True)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert message in result.stderr


def test_colours_needs_no_collection_and_goes_on_past_a_bad_file(run, tmp_path):
    (tmp_path / "bad.png").write_bytes(b"")
    (found,) = records(run("colours", "bad.png", save(tmp_path / "a.png"), "--format", "jsonl", fails=True))
    assert (found["file"], found["colour"]["harmony"]) == (str(tmp_path / "a.png"), "achromatic")
    assert not (tmp_path / "printroom-collection").exists()


def every_command(group, prefix="printroom"):
    for name, command in group.commands.items():
        yield f"{prefix} {name}", command
        yield from every_command(command, f"{prefix} {name}") if hasattr(command, "commands") else ()


@pytest.mark.parametrize(("name", "command"), list(every_command(main)))
def test_every_command_and_option_is_documented(name, command):
    manual = "".join(page.read_text("utf-8") for page in DOCS.rglob("*.md"))
    assert name in manual
    assert [
        option.opts[0] for option in command.params if option.opts[0][0] == "-" and option.opts[0] not in manual
    ] == []


def test_every_link_in_the_manual_leads_somewhere():
    for page in [*DOCS.rglob("*.md"), DOCS.parent / "README.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall("^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE) if anchor else [""]
            assert anchor in [heading.replace(" ", "-") for heading in headings], f"{page.name}: {path}#{anchor}"
