"""Reading what is published: documents by row, and the arrays that are scanned or sampled by row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson

from indexer.errors import QueryError
from indexer.store import arrays
from indexer.store.database import Database, to_json
from indexer.store.postings import Postings, stored_facets
from indexer.store.settings import Settings
from mappings.arrays import Integers, Mask, Vectors
from mappings.fields import EMBEDDED, EMBEDDED_ROLES, NETWORK_STEPS, SPACES
from mappings.work import SCORE_UNIT, Work

if TYPE_CHECKING:
    from numpy.typing import NDArray

NONE = -1  # no slot, or no score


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
    """The collection as readers see it, within one transaction."""

    def __init__(self, db: Database) -> None:
        self.db = db

    @cached_property
    def settings(self) -> Settings:
        """As stored, with the columns that the pictures themselves supply, which fill any role that is vacant."""
        stored = Settings.of(self.db)
        embedded = [EMBEDDED + name for name in self.db.blob_names(f"facet/catalogue.{EMBEDDED}")]
        roles = {role: column for role, column in EMBEDDED_ROLES.items() if column in embedded}
        return replace(stored, columns=list(dict.fromkeys(stored.columns + embedded)), roles=roles | stored.roles)

    @cached_property
    def rows(self) -> Rows:
        flags, numbers = np.zeros(0, bool), np.zeros(0, np.int32)
        empty = Rows(flags, numbers.astype(np.int64), flags, numbers, numbers, numbers, numbers)
        return self.db.load("rows", lambda stored: Rows(**stored)) or empty

    @property
    def size(self) -> int:
        return len(self.rows.live)

    @cached_property
    def scored_labels(self) -> list[tuple[str, str]]:
        """The (column, label) of each column of `scores`."""
        return [(column, label) for column, label in self.db.get("scored_labels", [])]

    def scores(self, rows: Integers, labels: slice = slice(None)) -> Integers:
        """(rows, labels), in millionths; NONE for a work that has not been annotated."""
        found = np.full((len(rows), len(self.scored_labels[labels])), NONE, np.int32)
        stored = arrays.mapped(self.db, "scores")
        if stored is not None:
            inside = rows < len(stored)
            found[inside] = stored[rows[inside], labels]
        return found

    def slots(self, step: str) -> Integers:
        """By row: where in a step's arrays the work's picture lies, or NONE."""
        stored = self.db.load(f"slots/{step}", lambda stored: stored["slots"])
        return np.full(self.size, NONE, np.int32) if stored is None else stored

    def array(self, name: str) -> "NDArray[Any] | None":
        """One of the steps' arrays, by slot."""
        return arrays.mapped(self.db, name)

    @cached_property
    def steps_by_array(self) -> dict[str, str]:
        """The arrays in use."""
        steps, stored = self.db.get("steps", {}), self.db.get("arrays", {})
        return {name: step for step in steps if self.uses(step) for name in steps[step]["arrays"] if name in stored}

    def uses(self, step: str) -> bool:
        """What a step made lies idle, and is kept, while the step is switched off or set to another grid."""
        stamp = self.db.get("steps", {}).get(step)
        if stamp and step == "descriptors":
            return bool(stamp["version"].endswith(f"/{self.settings.grid}"))
        return stamp is not None and (self.settings.models or step not in NETWORK_STEPS)

    @property
    def spaces(self) -> list[str]:
        return [name for name in SPACES if name in self.steps_by_array]

    @cached_property
    def label_columns(self) -> list[str]:
        """The catalogue's label columns, then those that only decisions have."""
        added = "SELECT json_extract(detail, '$.column') FROM decisions WHERE kind = 'add' AND state = 'active'"
        groups = (facet.partition(".") for facet in stored_facets(self.db))
        decided = [column for group, _, column in groups if group in ("labels", "rejected")]
        return list(dict.fromkeys([*self.settings.labels, *(column for (column,) in self.db.run(added)), *decided]))

    def vectors(self, name: str, rows: Integers) -> Vectors:
        """(rows, dimensions) from a space or another of the steps' arrays; all zero for a work that has none yet."""
        stored = self.array(name)
        if stored is None or name not in self.steps_by_array:
            return np.zeros((len(rows), SPACES[name].dimensions), np.int8)
        slots = self.slots(self.steps_by_array[name])[rows]
        found: Vectors = stored.take(slots, axis=0)
        found[slots == NONE] = 0
        return found

    def find(self, work_id: str) -> int | None:
        row = self.db.value("SELECT row FROM works WHERE id = ? AND state != 'removed'", work_id.lower())
        return None if row is None else int(row)

    def row_of(self, work_id: str) -> int:
        row = self.find(work_id)
        if row is None:
            raise QueryError(f"{work_id!r}: no work has this id. `printroom search` lists ids.")
        return row

    def work(self, row: int, scores: bool = False) -> Work:
        return next(self.works([row], scores))[1]

    def relatives(self, work: Work) -> dict[int, Work]:
        """By row: the other works of its family, impressions of its own plate first."""
        rows = Postings.of(self.db, "work.family").rows_with(work.family or "").tolist()
        others = [(row, other) for row, other in self.works(rows) if other.id != work.id]
        return dict(sorted(others, key=lambda pair: (pair[1].plate != work.plate, pair[1].plate or "", pair[1].id)))

    def works(self, rows: Iterable[int], scores: bool = False) -> Iterator[tuple[int, Work]]:
        """Rows with their works, in the order asked; removed ones are left out."""
        found = self.db.run(
            "SELECT row, body FROM json_each(?) AS asked CROSS JOIN documents ON row = asked.value WHERE body NOT NULL",
            to_json(list(rows)),
        )
        for row, body in found:
            fields = orjson.loads(body)
            fields["date"] = fields["date"] and tuple(fields["date"])
            yield row, Work(**fields, scores=self._scores_of(row) if scores else None)

    def _scores_of(self, row: int) -> dict[str, dict[str, float]]:
        by_column: dict[str, dict[str, float]] = {}
        for (column, label), score in zip(self.scored_labels, self.scores(np.array([row]))[0].tolist(), strict=True):
            if score != NONE:
                by_column.setdefault(column, {})[label] = score / SCORE_UNIT
        return by_column
