"""The options that a collection remembers from one run to the next."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from mappings.fields import ICONCLASS, split_cell


@dataclass(frozen=True)
class LabelColumn:
    one_of: bool | None = None  # None: as the catalogue has it
    separators: str = "|;"


@dataclass(frozen=True)
class Server:
    """Where the Elasticsearch copy lives. Credentials are never part of it."""

    url: str  # or those of several nodes, with commas between
    index: str = "printroom"
    shards: int = 1
    replicas: int | None = None  # None: one where the cluster has room for it

    @property
    def nodes(self) -> list[str]:
        return re.split(r", *(?=\w+://)", self.url)


@dataclass(frozen=True)
class Settings:
    catalogues: dict[str, list[str]] = field(default_factory=dict)  # every source, with the files that describe it
    harvests: dict[str, int] = field(default_factory=dict)  # IIIF address or catalogue file → its network zone
    chosen_roles: dict[str, str] = field(default_factory=dict)
    chosen_labels: dict[str, LabelColumn] = field(default_factory=dict)
    chosen_separators: str | None = None
    fetch_from: list[str] = field(default_factory=list)  # private hosts to which a file from elsewhere may lead
    illustrated: list[str] = field(default_factory=list)  # the sources whose pages are searched for illustrations
    # These seven are as the catalogue was last read.
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # file, title, maker, date → column
    labels: dict[str, LabelColumn] = field(default_factory=dict)
    lists: dict[str, str] = field(default_factory=dict)  # column → its separators, where `|` is not the only one
    usual_names: dict[str, str] = field(default_factory=dict)  # a maker's rarer spelling → the usual one
    notations: list[str] = field(default_factory=list)  # the columns that hold Iconclass
    months: bool = False  # whether 1906-08 is a month
    models: bool = True
    network: str = "base"
    model_folder: str | None = None
    method: str = "harmonic"
    features: str | None = None  # None: the best that the collection has
    neighbours: int = 10  # of label propagation
    server: Server | None = None
    tiles: tuple[int, int] | None = None  # rows and columns; None: no MPEG-7-style descriptors

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        parsed = {
            name: {column: LabelColumn(**how) for column, how in stored.get(name, {}).items()}
            for name in ("labels", "chosen_labels")
        }
        server, tiles = stored.get("server"), stored.get("tiles")
        return cls(**{**stored, **parsed, "server": server and Server(**server), "tiles": tiles and tuple(tiles)})

    @property
    def sources(self) -> list[str]:
        return list(self.catalogues)

    @property
    def catalogue_files(self) -> list[str]:
        return list(dict.fromkeys(path for paths in self.catalogues.values() for path in paths))

    @property
    def grid(self) -> str:
        """The tiles as users write them, such as 4x4."""
        return "x".join(map(str, self.tiles or ()))

    @property
    def model_path(self) -> Path | None:
        return Path(self.model_folder) if self.model_folder else None

    @cached_property
    def separators(self) -> dict[str, str]:
        return self.lists | {column: options.separators for column, options in self.labels.items()}

    def values_of(self, column: str, cell: str) -> list[str]:
        values = split_cell(cell, self.separators.get(column, "|"))
        if self.usual_names and column == self.roles.get("maker") and column not in self.labels:
            return list(dict.fromkeys(self.usual_names.get(value, value) for value in values))
        return values

    def has_notations(self, column: str) -> bool:
        return column in self.notations or (column == ICONCLASS and column not in self.columns)

    def label_column(self, column: str) -> LabelColumn:
        """Also for a column that only decisions have."""
        return self.labels.get(column) or LabelColumn()
