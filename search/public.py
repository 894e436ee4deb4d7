"""Which works and columns the public may see. Whenever that is in doubt, it sees less."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from indexer.errors import PrintroomError, QueryError, did_you_mean
from indexer.store import Snapshot, Store, Transaction
from indexer.store.public import PublicSnapshot, PublicWords, Visible
from mappings.arrays import Mask
from mappings.fields import EMBEDDED
from mappings.text import fold
from search.backends.embedded import EmbeddedBackend
from search.backends.protocol import AllOf, AnyOf, Filled, Has
from search.filters import Filter, parse_filter, select
from search.names import Names

_log = logging.getLogger(__name__)


class PublicStore(Store):
    def __init__(self, folder: Path, where: Sequence[str], columns: Sequence[str]) -> None:
        super().__init__(folder)
        self._where, self._columns, self._words = where, columns, PublicWords()
        self._latest: tuple[object, Visible] | None = None

    @contextmanager
    def read(self) -> Iterator[Snapshot]:
        with super().read() as whole:
            moment, latest = (whole.uuid, whole.version("revision"), whole.settings), self._latest
            if latest is None or latest[0] != moment:
                latest = self._latest = moment, Visible(self._rows(whole), self._shown_columns(whole), self._words)
            yield PublicSnapshot(whole, latest[1])

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        raise PrintroomError("A public view of a collection is read-only.")
        yield

    def check(self) -> None:
        """Refuse a filter or a column that the collection does not have."""
        with super().read() as whole:
            for text in self._where:
                parse_filter(text, whole, Names(whole))
            for column in self._columns:
                if fold(column) not in map(fold, whole.settings.columns):
                    raise QueryError(f"{column!r} is not a column. {did_you_mean(column, whole.settings.columns)}")

    def _shown_columns(self, whole: Snapshot) -> frozenset[str]:
        roles, named = whole.settings.roles, set(map(fold, self._columns))
        usual = {*roles.values()} - {roles.get("file", "")}
        return frozenset({*usual, *whole.label_columns, *(one for one in whole.settings.columns if fold(one) in named)})

    def _rows(self, whole: Snapshot) -> Mask:
        shown, names = np.zeros(whole.size, bool), Names(whole)
        try:
            filters = [_in_any_case(parse_filter(text, whole, names, strict=False), whole) for text in self._where]
        except QueryError as error:
            _log.warning("No work is shown, as a filter no longer fits the catalogue: %s", error)
            return shown
        cells = [Filled(f"catalogue.{one}") for one in whole.settings.columns if not one.startswith(EMBEDDED)]
        has_row = AnyOf(tuple(cells)) if cells else AllOf()
        shown[EmbeddedBackend(whole).ordered(AllOf((has_row, select(filters))), "id", 0, whole.size)] = True
        return shown


def _in_any_case(one: Filter, snapshot: Snapshot) -> Filter:
    """Leaving out "restricted" must leave out "Restricted"."""
    if not one.values or one.operator == "+=":
        return one
    wanted = set(map(fold, one.values))
    alike = [value for value in snapshot.facet(one.field).values if fold(value) in wanted]
    return replace(one, selection=Has(one.field, tuple(alike)))
