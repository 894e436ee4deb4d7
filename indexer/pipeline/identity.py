"""Which work is each file? Content speaks first (a move), then the path (a rescan); what is left is new."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

import orjson

from indexer.store.database import Database
from mappings.work import ID_DIGITS


class Known(NamedTuple):
    row: int
    id: str
    path: str
    former: str  # its earlier paths as stored, in JSON
    digest: str
    state: str
    catalogue: str  # in JSON too

    @property
    def paths(self) -> list[str]:
        """The latest first."""
        return [self.path, *orjson.loads(self.former)]


def known_works(db: Database) -> list[Known]:
    found = db.run("SELECT row, id, path, former_paths, digest, state, catalogue FROM works ORDER BY row")
    return list(map(Known._make, found))


def identify(works: Sequence[Known], digests: Mapping[str, str]) -> dict[str, Known]:
    """The work of each file that has one. No work is given to two files."""
    # Nearly all are where they were, and the search below is left with the few that are not.
    found = {w.path: w for w in reversed(works) if w.state == "present" and digests.get(w.path) == w.digest}
    others = sorted((w for w in works if found.get(w.path) is not w), key=lambda w: (w.path, w.row), reverse=True)
    open_paths = [path for path in digests if path not in found]
    taken: set[int] = set()

    def pair_by(key: Callable[[str, str], Hashable], states: tuple[str, ...]) -> None:
        free: dict[Hashable, list[Known]] = defaultdict(list)
        for work in others:
            if work.row not in taken and work.state in states:
                free[key(work.path, work.digest)].append(work)
        for path in open_paths if free else ():
            if path not in found and (candidates := free.get(key(path, digests[path]))):
                found[path] = candidates.pop()
                taken.add(found[path].row)

    for states in (("missing",), ("removed",)):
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
