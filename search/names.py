"""From the names and values that users type to those that the collection has."""

import os
from collections.abc import Collection
from functools import cached_property

from indexer.errors import NoSuchValueError, QueryError, did_you_mean
from indexer.store import Snapshot
from mappings.fields import FIXED_FACETS, LABEL_GROUPS, MAX_VALUE_LENGTH
from mappings.text import fold, name_key
from search.backends.protocol import Has

DATE, ID = "work.date", "work.id"
MAX_NAMED = 8
_AMERICAN = {"color": "colour", "catalog": "catalogue", "gray": "grey"}


def british(name: str) -> str:
    """Of a name that is printroom's own, such as `color-layout`."""
    return name.replace("color", "colour")


class Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def _names_makers(self, field: str) -> bool:
        maker = self._snapshot.settings.roles.get("maker")
        return field in ("work.made-by", "work.made-after", f"catalogue.{maker}", f"either.{maker}")

    @cached_property
    def _meanings(self) -> dict[str, list[str]]:
        """Every name that may be typed, with the fields that it may mean."""
        settings = self._snapshot.settings
        columns = {column: f"catalogue.{column}" for column in settings.columns}
        full = [*FIXED_FACETS, DATE, ID, *columns.values()]
        full += [f"{group}.{column}" for column in self._snapshot.label_columns for group in LABEL_GROUPS]
        columns |= {column: f"either.{column}" for column in self._snapshot.label_columns}
        if fold(dated_by := settings.roles.get("date", "")) == "date":
            del columns[dated_by]  # the bare name means the interval, which is that very column
        meanings = {name.partition(".")[2]: [name] for name in [*FIXED_FACETS, DATE, ID]}
        for column, name in columns.items():
            meanings.setdefault(fold(column) if fold(column) in meanings else column, []).append(name)
        taken = set(map(fold, meanings))
        meanings |= {role: [columns[column]] for role, column in settings.roles.items() if role not in taken}
        return meanings | {name: [name] for name in full}

    def meanings(self, typed: str) -> list[str]:
        group, dot, rest = typed.strip().partition(".")
        respelt = [british(fold(typed.strip()))] if fold(group) == "tiles" else []
        for name in (typed.strip(), _AMERICAN.get(fold(group), group) + dot + rest, *respelt):
            found = self._meanings.get(name) or [
                field for known, fields in self._meanings.items() if fold(known) == fold(name) for field in fields
            ]
            if found:
                return found
        return []

    def field(self, typed: str) -> str:
        """The full name of a field."""
        found = self.meanings(typed)
        if len(found) > 1:
            raise QueryError(f"{typed!r} has more than one meaning here. Write {' or '.join(sorted(found))}.")
        if not found:
            offered = [name for name, fields in self._meanings.items() if "." in typed or [name] != fields]
            raise QueryError(f"{typed!r} is not a field. {did_you_mean(typed, offered)}")
        return found[0]

    def short(self, field: str) -> str:
        """The shortest name that means just this field."""
        bare = field.partition(".")[2]
        return bare if self.meanings(bare) == [field] else field

    def known_values(self, field: str) -> list[str]:
        group, _, column = field.partition(".")
        if field in FIXED_FACETS and FIXED_FACETS[field].vocabulary:
            return list(FIXED_FACETS[field].vocabulary)
        if group not in LABEL_GROUPS:
            return self._snapshot.facet(field).values
        return self._snapshot.labels(column)

    def values(self, field: str, typed: str) -> list[str]:
        """The value as typed if there is one, else those that differ from it only in case and accents."""
        typed = typed.strip()[:MAX_VALUE_LENGTH]
        if self._snapshot.facet(field).code_of(typed) is not None:
            return [typed]
        known, folded = self.known_values(field), fold(typed)
        found = [value for value in known if fold(value) in (folded, _AMERICAN.get(folded))]
        if not found and field in ("work.folder", "work.object"):
            ending = os.sep + os.path.normpath(folded)
            found = [path for path in known if path == os.path.realpath(typed) or fold(path).endswith(ending)]
        if not found and self._names_makers(field):
            found = [value for value in known if name_key(value) == name_key(typed)]
        if not found:
            raise NoSuchValueError(f"No work has {self.short(field)}={typed}. {did_you_mean(typed, known)}")
        return found

    def also_holding(self, field: str, chosen: Collection[str]) -> str | None:
        """A notice of the other makers' names that hold a chosen one, as "Peter Paul Rubens" does "Rubens"."""
        if not self._names_makers(field):
            return None
        facet, wanted = self._snapshot.facet(field), [set(name_key(value)) for value in chosen]
        others = [one for one in facet.values if one not in chosen and any(key <= {*name_key(one)} for key in wanted)]
        counts = sorted(((len(facet.rows_with(one)), one) for one in others), key=lambda pair: -pair[0])
        listed = ", ".join(f"{name!r} ({count:,})" for count, name in counts[:MAX_NAMED]) + " …" * (
            len(counts) > MAX_NAMED
        )
        return f"Other values of {self.short(field)} hold that name too, and are left out: {listed}" if counts else None

    def inventory_number(self, words: str) -> Has | None:
        """The works whose inventory number the words are, if there are any."""
        column, typed = self._snapshot.settings.roles.get("inventory"), " ".join(words.split())
        if column is None or not any(map(str.isdigit, typed)):
            return None
        found = self._snapshot.facet(f"catalogue.{column}").in_any_case(typed)
        return Has(f"catalogue.{column}", found) if found else None

    def scored_label(self, typed: str) -> tuple[str, str]:
        """The column and label of `subjects.dove`. Either may have dots of its own."""
        known = {f"{column}.{label}": (column, label) for column, label in self._snapshot.scored_labels}
        found = known.get(typed) or next((pair for name, pair in known.items() if fold(name) == fold(typed)), None)
        if found is None:
            raise QueryError(f"No label {typed!r} has scores. {did_you_mean(typed, known)}")
        return found
