"""What a user asks of one index run, and how that changes what the collection remembers."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Literal

from indexer.errors import CatalogueError, PrintroomError
from indexer.pipeline.files import HARVESTED_CATALOGUE, harvest_folder, is_address, is_harvested, within
from indexer.pipeline.join.catalogues import column_named, read_together
from indexer.pipeline.join.respelling import renamed_columns
from indexer.reading.catalogue.columns import Catalogue
from indexer.store.labelling import Spellings
from indexer.store.settings import LabelColumn, Server, Settings
from mappings.fields import EMBEDDED
from mappings.text import fold

PathLike = str | os.PathLike[str]
DEVICES = ("cpu", "cuda")
DEFAULT_TILES = (4, 4)
MAX_TILES = 8  # along a side: pictures are read at 512 pixels, which leaves a tile 64


@dataclass(frozen=True, kw_only=True)
class IndexOptions:
    """None keeps what the collection remembers; False forgets a catalogue, a server or the tiles."""

    catalogue: PathLike | Sequence[PathLike] | Literal[False] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)  # file, title, maker or date → column
    labels: Sequence[str] | None = None
    kinds: Mapping[str, Literal["one-of", "any-of"]] = field(default_factory=dict)  # by label column
    separators: str | None = None  # characters that part the values in a cell
    models: bool | None = None
    network: Literal["base", "large"] | None = None
    model_folder: PathLike | None = None  # "" returns to the usual place
    tiles: tuple[int, int] | Literal[False] | None = None  # rows and columns for the MPEG-7-style descriptors
    elasticsearch: str | Sequence[str] | Literal[False] | None = None  # one address, or those of several nodes
    index_name: str | None = None
    shards: int | None = None
    replicas: int | None = None
    refit: bool = False  # fit the vocabulary anew, and try unreadable files again
    rebuild: bool = False  # fill a new Elasticsearch index, and swap it in
    fetch_from: Sequence[str] | None = None  # private hosts to which a catalogue's addresses may lead
    allow_loss: bool = False  # go on although many works lose their files or rows
    illustrations: bool | None = None  # whether the named sources, or else all, are pages to cut pictures from
    cluster: str | None = None  # a Dask scheduler's address, for this run alone
    device: str = "cpu"  # or "cuda", for this run alone
    dry_run: bool = False

    @property
    def touch_the_catalogue(self) -> bool:
        return bool(self.roles or self.kinds or self.separators) or self.labels is not None


def absolute(path: PathLike) -> str:
    found = os.path.realpath(os.path.expanduser(path))
    if found != (readable := found.encode(errors="replace").decode()):
        raise PrintroomError(f"{readable}: its name is not UTF-8. Rename it.")
    return found


def as_known(path: str, known: Sequence[str]) -> str:
    """Spelt as a known path spells the folders that they share. On a Mac, Scans and scans are one folder."""
    parts = Path(path).parts
    for other in (Path(one).parts for one in known):
        shared = len(list(takewhile(bool, map(eq, map(fold, parts), map(fold, other), strict=False))))
        with suppress(OSError):
            if parts[:shared] != other[:shared] and Path(*parts[:shared]).samefile(Path(*other[:shared])):
                return str(Path(*other[:shared], *parts[shared:]))
    return path


def checked_tiles(tiles: tuple[int, int]) -> tuple[int, int]:
    match tiles:
        case (int(rows), int(columns)) if 1 <= rows <= MAX_TILES and 1 <= columns <= MAX_TILES:
            return rows, columns
    raise PrintroomError(f"{tiles!r} is not a grid of tiles. Give rows and columns, each from 1 to {MAX_TILES}.")


def with_sources(settings: Settings, sources: Sequence[str], options: IndexOptions, collection: Path) -> Settings:
    """The settings that can be had without reading the catalogue. A harvest adds its own catalogue afterwards."""
    for source in sources:
        if not is_address(source) and not os.path.exists(source):
            raise PrintroomError(f"{source}: no such folder or file. Check the path.")
    settings = _with_harvest_folders(settings, [*settings.harvests, *filter(is_harvested, sources)], collection)
    named, sources = sources, []
    for one in named:
        known = [*settings.sources, *sources]
        sources.append(str(harvest_folder(collection, one)) if is_harvested(one) else as_known(one, known))
    if not sources and not settings.sources:
        raise PrintroomError("Nothing to index yet. Name a folder of pictures: `printroom index FOLDER`.")
    if options.network not in (None, "base", "large"):
        raise PrintroomError(f"There is no network {options.network!r}. Choose base or large.")
    hosts = [options.fetch_from] if isinstance(options.fetch_from, str) else options.fetch_from
    models_at = settings.model_folder if options.model_folder is None else options.model_folder
    tiles = settings.tiles if options.tiles is None else options.tiles
    settings = replace(
        settings,
        catalogues=_catalogues(settings, sources, options),
        models=settings.models or bool(options.network) if options.models is None else options.models,
        network=options.network or settings.network,
        model_folder=absolute(models_at) if models_at else None,
        chosen_separators=options.separators or settings.chosen_separators,
        fetch_from=settings.fetch_from if hosts is None else [host.lower() for host in hosts if host],
        server=_server(settings.server, options),
        tiles=None if tiles is None or tiles is False else checked_tiles(tiles),
    )
    if options.illustrations is not None:
        folders = {
            str(harvest_folder(collection, one)): one for one in [*settings.harvests, *named] if is_harvested(one)
        }
        concerned = [folders.get(one, one) for one in sources or settings.sources]
        others = [one for one in settings.illustrated if one not in concerned]
        settings = replace(settings, illustrated=sorted(others + concerned * options.illustrations))
    if settings.illustrated and not settings.models:
        raise PrintroomError("Illustrations are found with the models. Give --models, or --no-illustrations.")
    for path in settings.catalogue_files:
        if not os.path.exists(path):
            raise CatalogueError(f"{path}: no such file. Name the catalogue with --catalogue, or use --no-catalogue.")
    return settings


def with_columns(
    settings: Settings, options: IndexOptions, spellings: Spellings, read: list[Catalogue] | None = None
) -> tuple[Settings, list[Catalogue]]:
    """The chosen roles and label columns, by the headings that the catalogues now have. They may be `read` already."""
    if not settings.catalogue_files:
        if options.roles:
            raise CatalogueError("There is no catalogue to take columns from. Name it with --catalogue.")
        kept = {column: how for column, how in settings.chosen_labels.items() if column.startswith(EMBEDDED)}
        settings = replace(settings, chosen_roles={}, chosen_labels=kept)
    chosen_roles = {role: column for role, column in {**settings.chosen_roles, **options.roles}.items() if column}
    catalogues = read or read_together(list(map(Path, settings.catalogue_files)), chosen_roles)
    renamed = renamed_columns(settings, spellings, catalogues)
    remembered = {renamed.get(column, column): how for column, how in settings.chosen_labels.items()}
    kinds = {column_named(catalogues, name): kind == "one-of" for name, kind in options.kinds.items()}
    names = remembered if options.labels is None else options.labels
    labels = {}
    for name in [*([names] if isinstance(names, str) else filter(None, names)), *kinds]:
        column = column_named(catalogues, renamed.get(name, name))
        how = remembered.get(column) or remembered.get(name) or LabelColumn()
        labels[column] = LabelColumn(kinds.get(column, how.one_of), options.separators or how.separators)
    return replace(settings, chosen_roles=chosen_roles, chosen_labels=labels), catalogues


def _with_harvest_folders(settings: Settings, addresses: Sequence[str], collection: Path) -> Settings:
    """Each address's folder, wherever the collection now lies, with only the catalogues that the user gave it."""
    folders = {folder.parts[-2:]: str(folder) for folder in (harvest_folder(collection, one) for one in addresses)}
    catalogues = {}
    for source, paths in settings.catalogues.items():
        folder = folders.get(Path(source).parts[-2:])
        harvested = [os.path.join(source, HARVESTED_CATALOGUE), *addresses] if folder else []
        catalogues[folder or source] = [path for path in paths if path not in harvested]
    return replace(settings, catalogues=catalogues | {one: catalogues.get(one, []) for one in folders.values()})


def _catalogues(settings: Settings, sources: Sequence[str], options: IndexOptions) -> dict[str, list[str]]:
    """Catalogues belong to the sources that are named with them, so a second folder's does not displace the first's."""
    by_source = settings.catalogues | {one: settings.catalogues.get(one, settings.catalogue_files) for one in sources}
    if options.catalogue is None:
        return by_source
    given = [options.catalogue] if isinstance(options.catalogue, str | os.PathLike) else options.catalogue or []
    concerned = [one for one in by_source if not sources or within(sources)(one)]
    # A folder that has moved with its catalogue leaves an entry that must not be asked for.
    by_source = {
        one: paths if os.path.exists(one) else [*filter(os.path.exists, paths)] for one, paths in by_source.items()
    }
    return by_source | {one: list(dict.fromkeys(map(absolute, given))) for one in concerned}


def _server(remembered: Server | None, options: IndexOptions) -> Server | None:
    asked = {"index": options.index_name, "shards": options.shards, "replicas": options.replicas}
    changes = {name: value for name, value in asked.items() if value is not None}
    url = remembered and remembered.url if options.elasticsearch is None else options.elasticsearch
    if not url:
        if changes or options.rebuild:
            raise PrintroomError("This collection has no Elasticsearch server. Name one with --elasticsearch URL.")
        return None
    url = url if isinstance(url, str) else ",".join(url)
    return replace(remembered or Server(url), url=url, **changes)  # type: ignore[arg-type]
