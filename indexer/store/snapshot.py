"""One moment of a collection, as readers see it: documents, facets, words and arrays, all by row."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
import orjson

from indexer.errors import NoSuchValueError
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.reading.pictures.parts import reading_order
from indexer.store import arrays
from indexer.store.database import NONE, Database, to_json
from indexer.store.derived import DRAFT, DerivedData
from indexer.store.families import Families
from indexer.store.labelling import Labelling, Spellings
from indexer.store.log import Log
from indexer.store.pages import Pages
from indexer.store.postings import Postings
from indexer.store.predictions import StoredPredictions
from indexer.store.records import Records
from indexer.store.settings import Settings
from mappings.arrays import Floats, Integers, Mask, Vectors
from mappings.fields import EMBEDDED, EMBEDDED_ROLES, NETWORK_STEPS, SPACES
from mappings.vectors import from_nibbles
from mappings.work import SCORE_UNIT, Work

if TYPE_CHECKING:
    from numpy.typing import NDArray

MAX_REMEMBERED = 64
DAMAGED = "some of its derived data is damaged or gone. No decision is lost, and `printroom index` rebuilds the rest."
# What stages depend on. The first two are fingerprints that an index run takes; the others count changes.
Fact = Literal[
    "listing",
    "pages",
    "catalogues",
    "files",
    "removals",
    "arrivals",
    "refits",
    "repairs",
    "evidence",
    "annotations",
    "revision",
    "decided",
]
# A common word has tens of thousands of matches, which SQLite selects and sorts without making a Python object of each.
_MENTIONS = "SELECT group_concat(rowid) FROM words WHERE words MATCH ?"
_BY_WORDS = """
    SELECT rowid, -bm25(words) AS score FROM words WHERE words MATCH ? AND substr(?, rowid + 1, 1) = x'01'
    ORDER BY score DESC, rowid LIMIT ?
"""


@dataclass(frozen=True)
class Rows:
    """Arrays with an entry for every row ever given out, so that a row is an index into them."""

    live: Mask
    id: Integers  # the hexadecimal id as a number
    dated: Mask
    earliest: Integers
    latest: Integers
    year: Integers
    in_id_order: Integers  # the live rows


class Snapshot:
    def __init__(self, db: Database) -> None:
        self._db, self.folder = db, db.folder
        self.records, self.log, self.derived = Records(db), Log(db), DerivedData(db)
        self.families, self.predictions = Families(db), StoredPredictions(db)
        self._remembered: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.rows.in_id_order)

    def remembered[Found](self, key: Hashable, find: Callable[[], Found]) -> Found:
        """What follows from this moment alone. The next reader gets the same snapshot, if nothing has changed."""
        found = self._remembered.pop(key) if key in self._remembered else find()
        self._remembered[key] = found
        if len(self._remembered) > MAX_REMEMBERED:
            del self._remembered[next(iter(self._remembered))]  # the longest unused
        return cast(Found, found)

    @property
    def uuid(self) -> str:
        return str(self._db.get("uuid"))

    def version(self, fact: Fact) -> Any:
        return self._db.get(fact, 0)

    def seen(self, stage: str) -> Any:
        """What a stage recorded when it last ended."""
        return self._db.get("stages", {}).get(stage)

    def findings(self, stage: str) -> dict[str, Any]:
        return dict(self._db.get(f"findings/{stage}", {}))

    @cached_property
    def damaged(self) -> list[str]:
        """The arrays whose files are gone or cut short. Asking maps the others, which then outlast their files."""
        return [name for name in self._db.get("arrays", {}) if self.array(name) is None]

    @cached_property
    def stored_settings(self) -> Settings:
        return Settings.parse(self._db.get("settings", {}))

    @cached_property
    def settings(self) -> Settings:
        """With the columns that the pictures themselves supply, which fill any role that is vacant.

        Its network is the one that made the vectors in use, until a change to another is whole.
        """
        stored = self.stored_settings
        embedded = [EMBEDDED + name for name in self._db.blob_names(f"facet/catalogue.{EMBEDDED}")]
        roles = {role: column for role, column in EMBEDDED_ROLES.items() if column in embedded}
        version = self._db.get("steps", {}).get("subject", {}).get("version", f"/{stored.network}")
        columns, network = list(dict.fromkeys(stored.columns + embedded)), version.partition("/")[2] or "base"
        return replace(stored, columns=columns, roles=roles | stored.roles, network=network)

    @property
    def pages(self) -> Pages:
        return Pages(self._db)

    @property
    def spellings(self) -> Spellings:
        return dict(self._db.get("spellings", {}))

    @property
    def people(self) -> dict[str, dict[str, str]]:
        """By name: the hash of their link's `key`, and when it was `made`."""
        return dict(self._db.get("people", {}))

    @property
    def whole(self) -> Snapshot:
        """With nothing hidden."""
        return self

    def labelling(self, rows: Sequence[int] | None = None) -> Labelling:
        return Labelling(self.log, self.stored_settings, self.spellings, rows)

    def facet(self, name: str) -> Postings:
        return self._db.load(f"facet/{name}", Postings.unpacked) or Postings()

    def facet_names(self) -> list[str]:
        """Of those that some work has."""
        return self._db.blob_names("facet/")

    def labels(self, column: str) -> list[str]:
        used = (self.facet(f"{group}.{column}").values for group in ("labels", "rejected"))
        scored = [label for scored_column, label in self.scored_labels if scored_column == column]
        labelling = self.labelling()
        known = set(scored).union(*used, labelling.added.get(column, ()))
        return sorted(label for label in known if (column, label) not in labelling.removed)

    def _words(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.run(sql, *parameters).fetchall()

    def mentioning(self, clauses: Iterable[Iterable[str]]) -> Integers:
        return np.fromstring(self._words(_MENTIONS, _expression(clauses))[0][0] or "", int, sep=",")

    def best_mentions(self, clauses: Iterable[Iterable[str]], among: Mask, limit: int) -> tuple[Integers, Floats]:
        """Rows and their BM25 scores."""
        found = self._words(_BY_WORDS, _expression(clauses), among.tobytes(), limit)
        rows, scores = np.array(found).reshape(-1, 2).T
        return rows.astype(int), scores

    @cached_property
    def rows(self) -> Rows:
        flags, numbers = np.zeros(0, bool), np.zeros(0, np.int32)
        empty = Rows(flags, numbers.astype(np.int64), flags, numbers, numbers, numbers, numbers)
        return self._db.load("rows", lambda stored: Rows(**stored)) or empty

    @property
    def size(self) -> int:
        return len(self.rows.live)

    @cached_property
    def scored_labels(self) -> list[tuple[str, str]]:
        """The (column, label) of each column of `scores`."""
        return [(column, label) for column, label in self._db.get("scored_labels", [])]

    def scores(self, rows: Integers, labels: slice = slice(None)) -> Integers:
        """(rows, labels), in millionths; NONE for a work that has not been annotated."""
        found = np.full((len(rows), len(self.scored_labels[labels])), NONE, np.int32)
        stored = arrays.mapped(self._db, "scores")
        if stored is not None:
            inside = rows < len(stored)
            found[inside] = stored[rows[inside], labels]
        return found

    def slots(self, step: str) -> Integers:
        """By row: where in a step's arrays the work's picture lies, or NONE."""
        stored = self._db.load(f"slots/{step}", lambda stored: stored["slots"])
        return np.full(self.size, NONE, np.int32) if stored is None else stored

    def array(self, name: str) -> NDArray[Any] | None:
        """One of the steps' arrays, by slot."""
        return arrays.mapped(self._db, name)

    def array_id(self, name: str) -> str:
        """It stays the same for as long as each slot keeps its content."""
        return str(self._db.get("arrays")[name]["file"])

    @cached_property
    def steps_by_array(self) -> dict[str, str]:
        """The arrays in use."""
        used = {step: stamp.arrays for step, stamp in self.derived.stamps().items() if self.uses(step)}
        return {name: step for step, names in used.items() for name in names if self.array(name) is not None}

    def uses(self, step: str) -> bool:
        """What a step made lies idle, and is kept, while the step is switched off or set to another grid."""
        stamp, settings = self._db.get("steps", {}).get(step), self.stored_settings
        if stamp and step == "descriptors":
            return bool(stamp["version"].endswith(f"/{settings.grid}"))
        return stamp is not None and not step.endswith(DRAFT) and (settings.models or step not in NETWORK_STEPS)

    @property
    def spaces(self) -> list[str]:
        return [name for name in SPACES if name in self.steps_by_array]

    @cached_property
    def label_columns(self) -> list[str]:
        """The catalogue's label columns, then those that only decisions have."""
        groups = (facet.partition(".") for facet in self.facet_names())
        decided = [column for group, _, column in groups if group in ("labels", "rejected")]
        return list(dict.fromkeys([*self.settings.labels, *self.labelling().added, *decided]))

    def vectors(self, name: str, rows: Integers) -> Vectors:
        """(rows, dimensions) from a space or another of the steps' arrays; all zero for a work that has none yet."""
        stored = self.array(name)
        if stored is None or name not in self.steps_by_array:
            return np.zeros((len(rows), SPACES[name].dimensions), np.int8)
        slots = self.slots(self.steps_by_array[name])[rows]
        found: Vectors = stored.take(slots, axis=0)
        if name == "patches" and found.dtype == np.uint8:  # format 1 kept whole bytes
            found = from_nibbles(found)
        found[slots == NONE] = 0
        return found

    def find(self, work_id: str) -> int | None:
        row = self._db.value("SELECT row FROM works WHERE id = ? AND state != 'removed'", work_id.lower())
        return None if row is None else int(row)

    def rows_of(self, ids: Sequence[str]) -> Integers:
        """In that order, without those that are not here."""
        asked = "SELECT row FROM json_each(?) AS asked CROSS JOIN works ON works.id = asked.value"
        rows = np.array(self._db.column(asked, to_json(ids)), int)
        return rows[np.isin(rows, self.rows.in_id_order)]

    def row_of(self, work_id: str) -> int:
        row = self.find(work_id)
        if row is None:
            raise NoSuchValueError(f"{work_id!r}: no work has this id. `printroom search` lists ids.")
        return row

    def work(self, row: int, scores: bool = False) -> Work:
        return next(self.works([row], scores))[1]

    def thumbnail(self, row: int) -> bytes:
        found = self._db.value("SELECT jpeg FROM works JOIN thumbnails USING (digest) WHERE row = ?", row)
        return bytes(found or b"")

    def picture(self, row: int) -> IndexedPicture:
        record = self.records[row]
        return self.derived.picture(record.digest, record.path)

    def relatives(self, work: Work) -> dict[int, Work]:
        """By row: the other works of its family, impressions of its own plate first."""
        rows = self.facet("work.family").rows_with(work.family or "").tolist()
        others = [(row, other) for row, other in self.works(rows) if other.id != work.id]
        return dict(sorted(others, key=lambda pair: (pair[1].plate != work.plate, pair[1].plate or "", pair[1].id)))

    def views(self, work: Work) -> list[int]:
        """The rows of its object: the main view first, or the pages in order."""
        rows = self.facet("work.object").rows_with(work.object or "").tolist()
        further = set(self.facet("work.main-view").rows_with("no").tolist())
        paths = self.records.paths(rows)
        return sorted(rows, key=lambda row: (row in further, reading_order(paths[row])))

    def sheets(self, rows: Iterable[int]) -> list[int]:
        """These rows, each main view with the other views of its sheet."""
        further, found = set(self.facet("work.main-view").rows_with("no").tolist()), []
        for row, work in self.works(rows):
            views = self.views(work) if further and work.object and row not in further else []
            found += views if views[:1] == [row] and further.issuperset(views[1:]) else [row]
        return list(dict.fromkeys(found))

    def works(self, rows: Iterable[int], scores: bool = False) -> Iterator[tuple[int, Work]]:
        """Rows with their works, in the order asked; removed ones are left out."""
        found = self._db.run(
            "SELECT row, body FROM json_each(?) AS asked CROSS JOIN documents ON row = asked.value WHERE body NOT NULL",
            to_json(list(rows)),
        )
        for row, body in found:
            fields = orjson.loads(body)
            fields["date"] = fields["date"] and tuple(fields["date"])
            if "region" in fields:
                fields["region"] = tuple(fields["region"])
            yield row, Work(**fields, scores=self._scores_of(row) if scores else None)

    def shown_predictions(self, found: dict[str, Any]) -> dict[str, Any]:
        """As much of a picture's `predicted`, `support` and `scores` as this reader may see."""
        return found

    def _scores_of(self, row: int) -> dict[str, dict[str, float]]:
        by_column: dict[str, dict[str, float]] = {}
        for (column, label), score in zip(self.scored_labels, self.scores(np.array([row]))[0].tolist(), strict=True):
            if score != NONE:
                by_column.setdefault(column, {})[label] = score / SCORE_UNIT
        return by_column


def _expression(clauses: Iterable[Iterable[str]]) -> str:
    """Terms hold only letters and digits; the quotes keep AND and NEAR from being read as operators."""
    quoted = ((f'"{phrase}"'.replace('*"', '"*') for phrase in clause) for clause in clauses)
    return " AND ".join(f"({' OR '.join(phrases)})" for phrases in quoted)
