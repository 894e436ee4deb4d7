"""The package works away from the checkout, from a wheel and from a git address."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.drawing import print_room

ROOT = Path(__file__).parents[2]


def call(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_installed_package_does_the_main_job(origin, tmp_path):
    uv, source, site = find_uv_bin(), tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "printroom-collection"))
    if origin == "wheel":
        call(uv, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, source)
        (package,) = tmp_path.glob("*.whl")
    else:
        for command in ("init -q", "add .", "-c user.name=test -c user.email=test@example.org commit -qm test"):
            call("git", *command.split(), cwd=source)
        package = f"git+{source.as_uri()}"
    call(uv, "pip", "install", "--quiet", "--python", sys.executable, "--no-deps", "--target", site, package)
    shutil.rmtree(source)

    # -S leaves out the .pth file that points at the checkout; the dependencies are borrowed by path.
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")])}
    environment.pop("PRINTROOM_COLLECTION", None)
    printroom, options = [sys.executable, "-S", site / "bin/printroom"], {"cwd": tmp_path, "env": environment}
    print_room(tmp_path, each=3)
    call(*printroom, "index", "pictures", "--catalogue", "catalogue.csv", "--labels", "theme", "--no-models", **options)
    asked = ["--like", "pictures/box0/000.png", "--where", "theme=rings", "--limit", 1, "--format", "jsonl"]
    assert json.loads(call(*printroom, "search", *asked, **options))["file"].endswith("000.png")


def test_only_the_store_holds_sql_or_reaches_the_database():
    sql = re.compile(r"\b(SELECT .* FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM)\b|\._db\b")
    sources = [
        path for package in ("mappings", "indexer", "search", "printroom") for path in (ROOT / package).rglob("*.py")
    ]
    holders = {path for path in sources if sql.search(path.read_text("utf-8"))}
    assert holders and all(path.is_relative_to(ROOT / "indexer/store") for path in holders)
