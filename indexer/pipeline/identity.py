"""Which work is each file? Content speaks first (a move), then the path (a rescan); what is left is new."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import PurePath

import orjson

from indexer.store.database import Database
from mappings.work import ID_DIGITS


@dataclass(frozen=True)
class Known:
    row: int
    id: str
    path: str
    former_paths: list[str]
    digest: str
    state: str
    catalogue: str  # as stored, in JSON


def known_works(db: Database) -> list[Known]:
    found = db.run("SELECT row, id, path, former_paths, digest, state, catalogue FROM works ORDER BY row")
    return [Known(row, work_id, path, orjson.loads(former), *rest) for row, work_id, path, former, *rest in found]


def identify(works: Collection[Known], digests: Mapping[str, str]) -> dict[str, Known]:
    """The work of each file that has one. No work is given to two files."""
    found: dict[str, Known] = {}
    taken: set[int] = set()

    def pair_by(key: Callable[[str, str], Hashable], states: tuple[str, ...]) -> None:
        free: dict[Hashable, list[Known]] = defaultdict(list)
        for work in sorted((w for w in works if w.row not in taken and w.state in states), key=lambda w: w.path)[::-1]:
            free[key(work.path, work.digest)].append(work)
        for path in [path for path in digests if path not in found] if free else ():
            if candidates := free.get(key(path, digests[path])):
                found[path] = candidates.pop()
                taken.add(found[path].row)

    for states in (("present",), ("missing",), ("removed",)):
        pair_by(lambda path, digest: (path, digest), states)
    kept = ("present", "missing")
    for depth in (3, 2, 1):  # equal files that moved together are told apart by how their paths end
        pair_by(lambda path, digest, depth=depth: (PurePath(path).parts[-depth:], digest), kept)  # type: ignore[misc]
    pair_by(lambda _, digest: digest, kept)
    for state in kept:
        pair_by(lambda path, _: path, (state,))
    return found


def new_id(db: Database, path: str, digest: str) -> str:
    """From the name and content, so that a collection made afresh from the same files has the same ids."""
    name = os.path.basename(path)
    ids = (hashlib.sha256(f"{digest}/{name}/{copy}".encode()).hexdigest()[:ID_DIGITS] for copy in count())
    return next(work_id for work_id in ids if not db.value("SELECT 1 FROM works WHERE id = ?", work_id))
