"""The options that a collection remembers from one run to the next."""

import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from indexer.store.database import Database


@dataclass(frozen=True)
class LabelColumn:
    """How a column of labels is read. Unless the user chose its kind, that is inferred from the catalogue."""

    one_of: bool = False
    separators: str = "|;"
    kind_chosen: bool = False
    spellings: dict[str, str] = field(default_factory=dict)  # "magi" → "Magi", where the catalogue has both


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
    harvests: dict[str, int] = field(default_factory=dict)  # IIIF address → its network zone when it was named
    columns: list[str] = field(default_factory=list)
    roles: dict[str, str] = field(default_factory=dict)  # file, title, maker, date → column
    chosen_roles: dict[str, str] = field(default_factory=dict)
    labels: dict[str, LabelColumn] = field(default_factory=dict)
    models: bool = True
    model_folder: str | None = None
    method: str = "harmonic"
    features: str | None = None  # None: the best that the collection has
    neighbours: int = 10  # of label propagation
    server: Server | None = None
    tiles: tuple[int, int] | None = None  # rows and columns; None: no MPEG-7-style descriptors

    @classmethod
    def of(cls, db: Database) -> Self:
        stored = db.get("settings", {})
        labels = {column: LabelColumn(**options) for column, options in stored.get("labels", {}).items()}
        server = stored.get("server") and Server(**stored["server"])
        tiles = stored.get("tiles") and tuple(stored["tiles"])
        return cls(**{**stored, "labels": labels, "server": server, "tiles": tiles})

    def save(self, db: Database) -> None:
        db.put("settings", asdict(self))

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

    @property
    def separators(self) -> dict[str, str]:
        return {column: options.separators for column, options in self.labels.items()}

    def label_column(self, column: str) -> LabelColumn:
        """Also for a column that only decisions have."""
        return self.labels.get(column) or LabelColumn()
