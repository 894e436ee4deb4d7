"""What the tests of mishaps share."""

import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from printroom import Collection

WORKS = 9
SEEDS = range(int(os.environ.get("PRINTROOM_TEST_KILLS", "2")))


def suffer(mishap, number, collection, *arguments):
    """It returns only when the workers have ended too, as they hold its pipes."""
    command = ["-m", "tests.safety.mishap", mishap, number, *arguments, "--collection", collection.folder]
    return subprocess.run(
        [sys.executable, *map(str, command)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        start_new_session=True,
        timeout=300,
    )


def count_moments(collection, *arguments):
    ended = suffer("count", 0, collection, *arguments)
    assert ended.returncode == 0, ended.stderr
    return int(ended.stdout.split()[-1])


def moment_of(seed, moments):
    """Each seed draws from a stretch of its own, so that together they cover the run."""
    return 1 + int((seed + random.Random(seed).random()) * moments / len(SEEDS))


def indexing(room):
    return "index", room / "pictures", "--catalogue", room / "catalogue.csv", "--labels", "theme", "--no-models"


def index(collection, room):
    return collection.index(room / "pictures", catalogue=room / "catalogue.csv", labels=["theme"], models=False)


def copy_of(collection, folder):
    return Collection(shutil.copytree(collection.folder, folder))


def works(collection):
    return [hit.work for hit in collection.export(scores=True)]


def contents(collection):
    """All that a user can see: the works with their scores, a ranking by vectors, and the facets."""
    found = works(collection)
    results = collection.search(like=[found[0].id], limit=WORKS)
    return found, results.hits, results.facets


def ids(collection):
    return {Path(work.file).stem: work.id for work in works(collection)}


def read_without_rights(folder, statement):
    """What the statement prints, in a process that may read the `collection` and not write to it."""
    paths = [folder, *folder.rglob("*")]
    modes = [path.stat().st_mode for path in paths]
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)  # root ignores permissions
    script = f"import sys, printroom; collection = printroom.Collection(sys.argv[1]); {statement}"
    try:
        for path, mode in zip(paths, modes, strict=True):
            path.chmod(mode & ~0o222)
        script += "; import os; assert not os.access(sys.argv[1], os.W_OK)"
        return subprocess.check_output([*unprivileged, sys.executable, "-c", script, folder], text=True).strip()
    finally:
        for path, mode in zip(paths, modes, strict=True):
            path.chmod(mode)
