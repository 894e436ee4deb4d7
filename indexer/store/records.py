"""Which works there are, where their files lie and what the catalogue says of them."""

import hashlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import orjson

from indexer.store.database import AMONG, Part, to_json
from mappings.work import ID_DIGITS

_UNDER = "path > ?1 AND path < ?1 || char(1114111)"
_COLUMNS = "row, id, path, former_paths, digest, state, catalogue, arrived, restored"


class Record(NamedTuple):
    row: int
    id: str
    path: str
    former: str  # its earlier paths, in JSON
    digest: str
    state: str
    catalogue: str  # in JSON too
    arrived: int
    restored: bool

    @property
    def paths(self) -> list[str]:
        """The latest first."""
        return [self.path, *orjson.loads(self.former)]

    def at(self, path: str) -> Record:
        if path == self.path:
            return self
        return self._replace(path=path, former=to_json([name for name in self.paths if name != path]))


class Arrival(NamedTuple):
    """A file that becomes a work, or gives the work in `row` new content, once its picture is described."""

    path: str
    digest: str
    row: int | None
    catalogue: str


class File(NamedTuple):
    size: int
    modified: int
    digest: str


class Records(Part):
    def all(self) -> list[Record]:
        """Removed works too."""
        return self._where("merged_into IS NULL ORDER BY row")

    def removed(self) -> list[Record]:
        return self._where("state = 'removed' AND merged_into IS NULL ORDER BY path")

    def showing(self, digest: str) -> list[Record]:
        return self._where("digest = ? AND state != 'removed' ORDER BY row", digest)

    def __getitem__(self, row: int) -> Record:
        return self._where("row = ?", row)[0]

    def _where(self, condition: str, *parameters: object) -> list[Record]:
        return list(map(Record._make, self._db.run(f"SELECT {_COLUMNS} FROM works WHERE {condition}", *parameters)))

    def cells(self, work_id: str) -> dict[str, str]:
        return dict(orjson.loads(self._db.value("SELECT catalogue FROM works WHERE id = ?", work_id) or "{}"))

    def mergers(self) -> dict[str, str]:
        """By the id that a copy had for a while, the id of its work."""
        return dict(self._db.run("SELECT id, merged_into FROM works WHERE merged_into NOT NULL"))

    def pictures(self) -> dict[str, str]:
        """A path for each digest that a work has or is about to have; that of a file that is there, if any is."""
        shown = self._db.run("SELECT digest, path FROM works WHERE state != 'removed' ORDER BY state, row")
        return dict(shown) | dict(self._db.run("SELECT digest, path FROM arrivals ORDER BY path"))

    def add(self, arrival: Arrival) -> None:
        """The id comes from the name and content, so a collection made afresh from the same files has the same ids."""
        db, (path, digest, _, cells) = self._db, arrival
        ids = (hashlib.sha256(f"{digest}/{os.path.basename(path)}/{copy}".encode()).hexdigest() for copy in count())
        new = next(one[:ID_DIGITS] for one in ids if not db.value("SELECT 1 FROM works WHERE id = ?", one[:ID_DIGITS]))
        insert = "INSERT INTO works (id, path, digest, catalogue, arrived) VALUES (?, ?, ?, ?, ?) RETURNING row"
        db.mark(db.column(insert, new, path, digest, cells, db.get("arrived")))

    def update(self, records: Sequence[Record]) -> None:
        update = f"UPDATE works SET ({_COLUMNS}) = (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE row = ?1"
        self._db.run_many(update, records)
        self._db.mark(record.row for record in records if record.state != "removed")

    def remove(self, rows: Sequence[int], may_return: bool = False) -> None:
        """Their files stay, and so do their decisions."""
        db, listed = self._db, to_json(rows)
        db.run(
            f"UPDATE works SET state = 'removed', catalogue = '{{}}', restored = ? WHERE row {AMONG}",
            may_return,
            listed,
        )
        for table in ("predictions", "arrivals"):
            db.run(f"DELETE FROM {table} WHERE row {AMONG}", listed)
        db.mark(rows)
        db.advance("removals")

    def restore(self, records: Iterable[Record]) -> None:
        self.update([record._replace(restored=True) for record in records])
        self._db.advance("removals")

    def merge(self, copy: Record, into: Record) -> None:
        """The copy's decisions go to the other work, and the copy leaves for good."""
        db = self._db
        db.run("UPDATE works SET state = 'removed', merged_into = ?2 WHERE ?1 IN (id, merged_into)", copy.id, into.id)
        db.run("UPDATE decisions SET work = ?2 WHERE work = ?1", copy.id, into.id)
        for role in ("$.source", "$.query"):
            verdicts = "WHERE kind = 'pair' AND json_extract(detail, ?3) = ?1"
            db.run(f"UPDATE decisions SET detail = json_set(detail, ?3, ?2) {verdicts}", copy.id, into.id, role)
        db.mark([copy.row, into.row])

    def awaited(self) -> list[str]:
        """The digests of the arrivals."""
        return self._db.column("SELECT digest FROM arrivals ORDER BY path")

    def expect(self, arrivals: Iterable[Arrival]) -> None:
        """These take the place of any that were waiting."""
        self._db.run("DELETE FROM arrivals")
        self._db.run_many("INSERT INTO arrivals VALUES (?, ?, ?, ?)", arrivals)
        self._db.put("arrived", 1 + self._db.value("SELECT coalesce(max(arrived), 0) FROM works"))
        self._db.advance("arrivals")

    def take_arrivals(self, digests: Iterable[str]) -> list[Arrival]:
        take = "DELETE FROM arrivals WHERE digest = ? RETURNING *"
        return [one for digest in digests for one in sorted(map(Arrival._make, self._db.run(take, digest)))]

    def files(self) -> dict[str, File]:
        """By path: the pictures under the sources, as last hashed."""
        return {path: File(*rest) for path, *rest in self._db.run("SELECT * FROM files")}

    def file(self, path: str) -> File | None:
        found = self._db.run("SELECT size, modified, digest FROM files WHERE path = ?", path).fetchone()
        return found and File(*found)

    def path_of(self, digest: str) -> str | None:
        return min(map(str, self._db.column("SELECT path FROM files WHERE digest = ?", digest)), default=None)

    def digests_under(self, path: str) -> dict[str, str]:
        return dict(self._db.run(f"SELECT path, digest FROM files WHERE {_UNDER}", path))

    def ids_under(self, path: str) -> dict[str, str]:
        return dict(self._db.run(f"SELECT path, id FROM works WHERE state != 'removed' AND {_UNDER}", path))

    def has_parts(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM files WHERE path GLOB '*//*' UNION ALL SELECT 1 FROM pages LIMIT 1"))

    def texts(self) -> dict[str, str]:
        return dict(self._db.run("SELECT * FROM texts"))

    def save_texts(self, texts: Mapping[str, str]) -> None:
        self._db.run_many("REPLACE INTO texts VALUES (?, ?)", texts.items())

    def paths(self, rows: Sequence[int]) -> dict[int, str]:
        return dict(self._db.run(f"SELECT row, path FROM works WHERE row {AMONG}", to_json(rows)))

    def save_files(self, files: Mapping[str, File], gone: Collection[str] = ()) -> None:
        for table in ("files", "texts"):
            self._db.run_many(f"DELETE FROM {table} WHERE path = ?", zip(gone))
        self._db.run_many("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)", [(path, *files[path]) for path in files])
        self._db.advance("files")
