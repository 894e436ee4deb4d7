"""Bringing the works in line with the files and the catalogue."""

from collections import defaultdict
from collections.abc import Container, Mapping

from indexer.pipeline.cataloguing import cells_by_work
from indexer.pipeline.identity import Known, identify, known_works, new_id
from indexer.pipeline.summary import Summary
from indexer.reading.catalogue.columns import Catalogue
from indexer.store import derived
from indexer.store.database import Database, to_json
from indexer.store.decisions import follow_picture
from indexer.store.publishing import publish


class Reconciler:
    """Moves, absences and catalogue changes apply at once; new content waits until its picture is described."""

    def __init__(self, db: Database, digests: Mapping[str, str], named: Container[str], summary: Summary) -> None:
        """A removed work stays out, unless its file is `named` as a source of this very run."""
        self._summary = summary
        works = known_works(db)
        self._work_of = identify(works, digests)
        left_out = {path for path, work in self._work_of.items() if work.state == "removed" and path not in named}
        self._digests = {path: digest for path, digest in digests.items() if path not in left_out}
        found = {work.row for work in self._work_of.values()}
        self._gone = [work for work in works if work.row not in found and work.state != "removed"]
        self._cells: dict[str, str] = {}
        self._waiting: dict[str, list[str]] = defaultdict(list)  # digest → paths

    @property
    def pictures(self) -> dict[str, str | None]:
        """A path for every digest that the collection needs, or None where only the thumbnail is left."""
        pictures: dict[str, str | None] = {digest: path for path, digest in self._digests.items()}
        return pictures | {work.digest: None for work in self._gone if work.digest not in pictures}

    def apply(self, db: Database, catalogues: list[Catalogue], unopened: Container[str]) -> None:
        """`unopened` are files that are there but cannot be read at present: their works are not missing."""
        names = [[path, *_former_paths(self._work_of.get(path), path)] for path in self._digests]
        names += [["", *work.paths] for work in self._gone]
        cells = list(map(to_json, cells_by_work(catalogues, names, self._summary.settings, self._summary.findings)))
        self._cells = dict(zip(self._digests, cells, strict=False))

        changed = []
        for work, cell in zip(self._gone, cells[len(self._digests) :], strict=True):
            state = "present" if work.path in unopened else "missing"
            changed += self._update(db, work, work.path, state, cell)
        described = derived.done(db, "picture")
        for path, digest in self._digests.items():
            known = self._work_of.get(path)
            if known and known.state != "removed":
                changed += self._update(db, known, path, "present", self._cells[path])
            if not known or known.state == "removed" or known.digest != digest:
                self._waiting[digest].append(path)
        publish(db, changed + self.admit(db, [digest for digest in self._waiting if digest in described]))

    def admit(self, db: Database, described: list[str]) -> list[int]:
        """Add or change the works whose pictures these are, and return their rows."""
        rows, replaced = [], []
        for digest in described:
            for path in self._waiting.pop(digest, ()):
                work = self._work_of.get(path)
                rows.append(self._renew(db, work, path, digest) if work else self._add(db, path, digest))
                replaced += [work.digest] if work else []
        derived.release(db, replaced)
        return rows

    def paths_of(self, digests: Container[str]) -> dict[str, str]:
        return {path: digest for path, digest in self._digests.items() if digest in digests}

    def _update(self, db: Database, work: Known, path: str, state: str, cells: str) -> list[int]:
        if (work.path, work.state, work.catalogue) == (path, state, cells):
            return []
        self._summary.moved += work.path != path
        self._summary.recatalogued += work.catalogue != cells
        former = to_json(_former_paths(work, path))
        update = "UPDATE works SET path = ?, former_paths = ?, state = ?, catalogue = ? WHERE row = ?"
        db.run(update, path, former, state, cells, work.row)
        return [work.row]

    def _add(self, db: Database, path: str, digest: str) -> int:
        self._summary.added += 1
        insert = "INSERT INTO works (id, path, digest, catalogue) VALUES (?, ?, ?, ?) RETURNING row"
        return int(db.value(insert, new_id(db, path, digest), path, digest, self._cells[path]))

    def _renew(self, db: Database, work: Known, path: str, digest: str) -> int:
        if work.state == "removed":
            self._summary.added += 1
        else:
            self._summary.changed += 1
            if db.value("SELECT 1 FROM decisions WHERE work = ?", work.id):
                self._summary.held += follow_picture(db, work.id, digest, _same_picture(db, work.digest, digest))
        update = "UPDATE works SET digest = ?, state = 'present', catalogue = ? WHERE row = ?"
        db.run(update, digest, self._cells[path], work.row)
        return work.row


def _former_paths(work: Known | None, path: str) -> list[str]:
    return [name for name in work.paths if name != path] if work else []


def _same_picture(db: Database, *digests: str) -> bool:
    from indexer.features.rescans import same_picture
    from indexer.reading.pictures import read_picture

    return same_picture(*(read_picture(derived.thumbnail(db, digest)).pixels for digest in digests))
