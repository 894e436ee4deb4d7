"""Which work is each file? Content speaks first (a move), then the path (a rescan); what is left is new."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePath

import orjson

from indexer.reading.pictures.parts import Part, overlap
from indexer.store.records import Record
from mappings.fields import MAIN_VIEW, OBJECT

MIN_OVERLAP = 0.2
_DEPTHS = (3, 2, 1)  # equal files are told apart by this many of the last parts of their paths


def _ending(depth: int, path: str, digest: str) -> Hashable:
    return digest, PurePath(path).parts[-depth:] if depth else ()


def identify(works: Sequence[Record], digests: Mapping[str, str]) -> dict[str, Record]:
    """The work of each file that has one. No work is given to two files."""
    # Nearly all are where they were, and the search below is left with the few that are not.
    found = {w.path: w for w in reversed(works) if w.state == "present" and digests.get(w.path) == w.digest}
    others = sorted((w for w in works if found.get(w.path) is not w), key=lambda w: (w.path, w.row), reverse=True)
    open_paths = [path for path in digests if path not in found]
    taken: set[int] = set()

    def pair_by(key: Callable[[str, str], Hashable], states: tuple[str, ...]) -> None:
        free: dict[Hashable, list[Record]] = defaultdict(list)
        for work in others:
            if work.row not in taken and work.state in states:
                free[key(work.path, work.digest)].append(work)
        for path in open_paths if free else ():
            if path not in found and (candidates := free.get(key(path, digests[path]))):
                found[path] = candidates.pop()
                taken.add(found[path].row)

    for state in ("missing", "removed"):
        pair_by(lambda path, digest: (path, digest), (state,))
    kept = ("present", "missing")
    for depth in (*_DEPTHS, 0):
        for states in (kept, ("removed",)):
            pair_by(partial(_ending, depth), states)
    for state in kept:
        pair_by(lambda path, _: path.removesuffix(Part("", 1).path), (state,))  # a file may gain further pages
    boxes: dict[str, list[Record]] = defaultdict(list)
    for work in others:
        if work.row not in taken and work.state in kept and (part := Part.of(work.path)).region:
            boxes[part.whole].append(work)
    for path in open_paths if boxes else ():  # an illustration whose box has moved
        if path not in found and (part := Part.of(path)).region:
            shared = {one: overlap(part.region, Part.of(one.path).region or part.region) for one in boxes[part.whole]}
            if max(shared.values(), default=0) > MIN_OVERLAP:
                found[path] = max(shared, key=shared.__getitem__)
                boxes[part.whole].remove(found[path])
    return found


def copies_of_removed(works: Sequence[Record], new: Mapping[str, str]) -> Iterator[str]:
    """Those of the new files that have a removed work's name and content, and are no likelier to be another's copy."""
    digests = {work.digest for work in works if work.state == "removed" and not work.restored}
    alike = sorted((work for work in works if work.digest in digests), key=lambda work: work.state != "removed")
    out = {_ending(depth, work.path, work.digest): work.state == "removed" for depth in _DEPTHS for work in alike}
    for path, digest in new.items():
        endings = (_ending(depth, path, digest) for depth in _DEPTHS if digest in digests)
        if next((out[ending] for ending in endings if ending in out), False):
            yield path


def moved_by_copying(
    gone: Collection[Record], present: Collection[Record], file_column: str | None
) -> Iterator[tuple[Record, Record]]:
    """Works whose files were copied, indexed and then deleted, each with the work that its copy became.

    Equal files that the catalogue describes differently stay two works, and no pair is chosen by a guess.
    """

    def cells(work: Record) -> dict[str, str]:
        return {
            name: cell
            for name, cell in orjson.loads(work.catalogue).items()
            if name not in (file_column, MAIN_VIEW, OBJECT)
        }

    def grouped(works: Iterable[Record], depth: int) -> dict[Hashable, list[Record]]:
        groups = defaultdict(list)
        for work in works:
            if work.digest in digests and work.row not in paired:
                groups[_ending(depth, work.path, work.digest)].append(work)
        return groups

    digests, paired = {work.digest for work in gone} & {work.digest for work in present}, set()
    for depth in (*_DEPTHS, 0) if digests else ():
        copies = grouped(present, depth)
        for ending, (original, *others) in grouped(gone, depth).items():
            later = (
                [copy for copy in copies[ending] if copy.arrived >= original.arrived + (depth == 0)]
                if not others
                else []
            )
            if len(later) == 1 and (cells(original) == cells(later[0]) or not (cells(original) and cells(later[0]))):
                paired |= {original.row, later[0].row}
                yield original, later[0]
