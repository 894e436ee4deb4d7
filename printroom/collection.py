"""The Collection class: all that the command line can do, from Python."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from indexer.errors import QueryError
from indexer.pipeline.run import Run, Summary, skipped_files
from indexer.progress import Progress, no_progress
from indexer.reading.pictures import jpeg_of, read_named
from indexer.store import Snapshot, Store
from indexer.store.snapshot import DAMAGED
from mappings.shown import Shown
from mappings.work import Work
from printroom.notebook import Notebook
from printroom.notes import Notes
from printroom.sets import Sets
from printroom.tables import Columns
from search.backends.choice import BackendName, backend_for
from search.backends.embedded import EmbeddedBackend
from search.engine import Search
from search.filters import parse_filter, select
from search.names import Names
from search.query import Hit, PathLike, Query, Results, Where, example_of, filters_of, listed

if TYPE_CHECKING:
    from mappings.work import Region
    from printroom.decisions import Decisions
    from printroom.evaluation.cross_validation import Evaluation
    from printroom.labels import Labels
    from printroom.pages import Pages
    from printroom.people import People
    from printroom.study.study import Study
    from printroom.verdicts import Verdicts
    from search.sources import Match
    from search.sources.trace import Sources
    from search.tracing.motifs import Detail
    from search.tracing.tracer import Trace

_log = logging.getLogger(__name__)
_ZOOM_QUALITY = 90  # of JPEG: hatching shows the artefacts of less


class Collection:
    """A folder that printroom owns. Nothing is opened until it is used, and it may be shared between threads.

    The folder is `folder`, else $PRINTROOM_COLLECTION, else ./printroom-collection. `backend="embedded"` searches
    locally even if the collection has Elasticsearch. `progress(stage, done, total)` is called during long jobs.
    """

    def __init__(
        self, folder: PathLike | None = None, *, backend: BackendName | None = None, progress: Progress = no_progress
    ) -> None:
        self.folder = Path(folder or os.environ.get("PRINTROOM_COLLECTION") or "printroom-collection").expanduser()
        self.folder = self.folder.resolve()
        self._store, self._backend, self._progress = Store(self.folder), backend, progress

    def __repr__(self) -> str:
        return f"Collection({str(self.folder)!r})"

    def __len__(self) -> int:
        with self._store.read() as snapshot:
            return len(snapshot)

    @property
    def exists(self) -> bool:
        return self._store.exists

    @property
    def revision(self) -> int:
        """It grows whenever a work, its labels or its predictions change."""
        with self._store.read() as snapshot:
            return int(snapshot.version("revision"))

    @property
    def decided(self) -> int:
        """It grows with every decision, and every undo."""
        with self._store.read() as snapshot:
            return int(snapshot.version("decided"))

    def public(self, where: Where = (), columns: str | Iterable[str] = (), *, check: bool = True) -> Collection:
        """A read-only view of the works that pass `where`, with the role and label columns and these `columns` alone.

        It has no path, note, set or author. With `check`, a filter or column that the collection lacks is refused.
        """
        from search.public import PublicStore

        view = Collection(self.folder, backend=self._backend)
        view._store = store = PublicStore(self.folder, filters_of(where), listed(columns))
        if check:
            store.check()
        return view

    def _shown[Answer: Shown](self, answer: Answer) -> Answer:
        for hit in getattr(answer, "hits", ()):
            self._shown(hit)
        if work := getattr(answer, "work", None):
            self._shown(work)
        return answer.shown_by(Notebook(self._store))

    def index(self, *sources: PathLike, **options: Any) -> Summary:
        """Add folders, files, IIIF addresses or catalogues of addresses, and bring all up to date. See IndexOptions."""
        from indexer.pipeline.files import is_address
        from indexer.pipeline.jobs import index
        from indexer.pipeline.options import IndexOptions, absolute

        named = [str(source) if is_address(source) else absolute(source) for source in sources]
        return index(self._run(), named, IndexOptions(**options))

    def _run(self) -> Run:
        return Run(self._store, self._progress)

    @property
    def labels(self) -> Labels:
        """Confirming, rejecting, adding and renaming labels."""
        from printroom.labels import Labels

        return Labels(self._store, self._progress, self._backend)

    def annotate(self, method: str | None = None, features: str | None = None, neighbours: int | None = None) -> int:
        """Predict labels for every work, remembering the method. Returns how many works have scores."""
        from indexer.pipeline.jobs import annotate
        from indexer.pipeline.predict.stage import Method

        return annotate(self._run(), Method(method, features, neighbours))

    def predict(self, *pictures: PathLike | bytes, **method: Any) -> list[dict[str, Any]]:
        """Label pictures without indexing them. It takes the options of `annotate`, and remembers nothing."""
        from indexer.pipeline.predict.stage import Method, annotate_pictures
        from indexer.pipeline.stages import STAGES

        given = [picture if isinstance(picture, bytes) else Path(picture).expanduser() for picture in pictures]
        with self._store.read() as snapshot:
            found = annotate_pictures(snapshot.whole, given, Method(**method), STAGES["predict"].method(snapshot))
            return list(map(snapshot.shown_predictions, found))

    def evaluate(self, **options: Any) -> Evaluation:
        """Cross-validate the annotation methods on this collection's labels."""
        from printroom.evaluation.cross_validation import evaluate

        with self._store.read() as snapshot:
            return evaluate(snapshot, progress=self._progress, **options)

    def search(self, words: str | Query = "", **asked: Any) -> Results:
        """One page of matches, with facet counts, and with `histogram` counts by date."""
        query = Query.of(words, asked)
        with self._store.read() as snapshot:
            backend, notices = backend_for(snapshot, self._backend)
            results = Search(snapshot, backend, query).results()
            notices += [f"Results may be incomplete: {DAMAGED}"] * bool(snapshot.damaged)
        return self._shown(replace(results, notices=notices + results.notices))

    def export(
        self, words: str | Query = "", *, notice: Callable[[str], object] = _log.info, **asked: Any
    ) -> Iterator[Hit]:
        """Every match, read from the collection itself, so that it is never behind and needs no server."""
        with self._store.read() as snapshot:
            backend, _ = backend_for(snapshot, self._backend or "embedded")
            search = Search(snapshot, backend, Query.of(words, asked, paged=False))
            for line in search.notices():
                notice(line)
            yield from map(self._shown, search.hits())

    def sources(
        self,
        picture: PathLike | bytes,
        *,
        region: Region | None = None,
        where: Where = (),
        before: int | bool | None = None,
        limit: int = 10,
        collapse: bool = True,
    ) -> Sources:
        """What a picture, an indexed work or a region (x, y, width, height) of either may have been copied from.

        `before` keeps the works that may be of that year or earlier; True stands for the indexed work's own date.
        """
        from search.sources.trace import QueryPicture, trace

        with self._store.read() as snapshot:
            backend, _ = backend_for(snapshot, self._backend)
            copy = QueryPicture(snapshot, example_of(picture), region)
            return self._shown(trace(copy, backend, filters_of(where), before, limit, collapse))

    def compare(
        self, picture: PathLike | bytes, source: str, *, region: Region | None = None, figure: PathLike | None = None
    ) -> Match:
        """The best alignment of one pair, however weak. `figure` names a file to draw it in."""
        from search.sources.trace import QueryPicture

        with self._store.read() as snapshot:
            copy, row = QueryPicture(snapshot, example_of(picture), region), snapshot.row_of(source)
            match = copy.match(row, backend_for(snapshot, self._backend)[0])
            if figure is not None:
                from printroom.figures.comparison import write_figure

                write_figure(copy, row, match, Path(figure).expanduser())
        return match

    def trace(self, words: str | Query = "", *, within: bool = False, **asked: Any) -> Trace:
        """The copies, reversals and borrowed figures of a search's matches, in the collection or `within` them."""
        from search.tracing.tracer import trace

        with self._store.read() as snapshot:
            search = Search(snapshot, backend_for(snapshot, self._backend)[0], Query.of(words, asked))
            keep = partial(self._store.keep_traced, snapshot.derived.model_ids())
            return trace(snapshot, search.leading_rows(), within, keep, self._progress)

    def plate(
        self,
        works: Iterable[str | Work | Detail],
        path: PathLike,
        *,
        caption: str | None = None,
        columns: int | None = None,
        aligned: bool = False,
    ) -> None:
        """Write a figure of works, or of a motif's details. `aligned` brings each into the first one's frame."""
        from printroom.figures.plate import CAPTION, write_plate

        given = [one.id if isinstance(one, Work) else one for one in listed(works)]
        with self._store.read() as snapshot:
            write_plate(
                snapshot, given, Path(path).expanduser(), CAPTION if caption is None else caption, columns, aligned
            )

    @property
    def verdicts(self) -> Verdicts:
        """Recording and listing verdicts on pairs."""
        from printroom.verdicts import Verdicts

        return Verdicts(self._store, self._progress)

    @property
    def decisions(self) -> Decisions:
        """Exporting and importing the log of decisions, and writing them back into the catalogue."""
        from printroom.decisions import Decisions

        return Decisions(self._store, self._progress)

    @property
    def sets(self) -> Sets:
        """Named, ordered sets of works."""
        return Sets(self._store, self._progress)

    @property
    def notes(self) -> Notes:
        """Notes on works and regions."""
        return Notes(self._store, self._progress)

    @property
    def people(self) -> People:
        """Colleagues' links to the page."""
        from printroom.people import People

        return People(self._store)

    def skipped(self) -> dict[str, str]:
        """The files that the last run could not index, with the causes."""
        with self._store.read() as snapshot:
            return skipped_files(snapshot)

    def work(self, work_id: str) -> Work:
        with self._store.read() as snapshot:
            return self._shown(snapshot.work(snapshot.row_of(work_id), scores=True))

    def thumbnail(self, work_id: str) -> bytes:
        """A small JPEG, kept even when the file is missing."""
        with self._store.read() as snapshot:
            if jpeg := snapshot.thumbnail(snapshot.row_of(work_id)):
                return jpeg
        raise QueryError(f"{work_id}: {DAMAGED}")

    def image(self, picture: PathLike | bytes, *, side: int = 2000, region: Region | None = None) -> bytes:
        """A JPEG of a work's scan or another picture, or of a region of it, at most `side` pixels a side."""
        given = example_of(picture)
        if not isinstance(given, str):
            return jpeg_of(read_named(given, side, region).pixels, side, _ZOOM_QUALITY)
        with self._store.read() as snapshot:
            work = snapshot.work(row := snapshot.row_of(given))
            if region and not (min(region[2:]) > 0 and region[0] < work.width and region[1] < work.height):
                raise QueryError(f"The region has nothing of the picture's {work.width} × {work.height} pixels.")
            return jpeg_of(snapshot.picture(row).read(side, region).pixels, side, _ZOOM_QUALITY)

    def relatives(self, work_id: str) -> list[Work]:
        """The other works of its family, impressions of its own plate first."""
        with self._store.read() as snapshot:
            return list(map(self._shown, snapshot.relatives(snapshot.work(snapshot.row_of(work_id))).values()))

    def views(self, work_id: str, reach: int | None = None) -> list[Work]:
        """Its object's works, itself included: the main view first, or the pages in order, `reach` to either side."""
        with self._store.read() as snapshot:
            rows = snapshot.views(snapshot.work(row := snapshot.row_of(work_id))) or [row]
            near = rows if reach is None else rows[max(rows.index(row) - reach, 0) : rows.index(row) + reach + 1]
            return [self._shown(work) for _, work in snapshot.works(near)]

    @property
    def pages(self) -> Pages:
        """The pages that illustrations were cut from, and the boxes on them."""
        from printroom.pages import Pages

        return Pages(self._store, self._progress)

    def notations(self, column: str) -> dict[str, dict[str, str | None]]:
        """The Iconclass tree as far as a column uses it: each notation's `parent` and English `text`."""
        from search.overview import notations_of

        with self._store.read() as snapshot:
            return notations_of(snapshot, column)

    def neighbours(self, work_id: str) -> dict[str, list[dict[str, Any]]]:
        """The work and those most like it, as `nodes` placed in the unit square, and `edges`."""
        from search.neighbourhood import neighbourhood

        with self._store.read() as snapshot:
            return neighbourhood(snapshot, backend_for(snapshot, self._backend)[0], snapshot.row_of(work_id))

    def map(self, words: str | Query = "", *, feature: str | None = None, **asked: Any) -> dict[str, Any]:
        """The matches laid out on a grid by one feature. With examples or colours, the best-ranked thousand."""
        from printroom.study.maps import map_of

        with self._store.read() as snapshot:
            search = Search(snapshot, backend_for(snapshot, self._backend)[0], Query.of(words, asked))
            return map_of(snapshot, search.leading_rows(), feature).as_dict(snapshot)

    def study(self, by: str, **options: Any) -> Study:
        """Write a report on how colour differs between the groups of a column."""
        from printroom.study.study import write_study

        return write_study(self._run(), by, **options)

    def overview(self) -> dict[str, Any]:
        """Its columns, the facets worth counting, and the ways in which pictures can be compared."""
        from search.overview import overview_of

        with self._store.read() as snapshot:
            return {"name": self.folder.name, **overview_of(snapshot)}

    def remove(self, ids: str | Iterable[str] = (), *, where: Where = ()) -> int:
        """Take out these works, and those that match `where`. No file and no decision is deleted."""
        from indexer.pipeline.jobs import remove

        ids, filters = listed(ids), filters_of(where)
        if not ids and not filters:
            raise QueryError("Nothing to remove. Give ids, or filters such as missing=yes.")

        def chosen(snapshot: Snapshot) -> list[int]:
            names = Names(snapshot)
            selection = select(parse_filter(text, snapshot, names, strict=False) for text in filters)
            matches = EmbeddedBackend(snapshot).ordered(selection, "id", 0, len(snapshot)).tolist() if filters else []
            return sorted({*(row for row in map(snapshot.find, ids) if row is not None), *matches})

        return remove(self._run(), chosen)

    def removed(self) -> dict[str, str]:
        """The files of the removed works, by id."""
        with self._store.read() as snapshot:
            return {record.id: record.path for record in snapshot.records.removed()}

    def restore(self, ids: str | Iterable[str]) -> Summary:
        """Bring removed works back, with their decisions, by an index run. One whose file is away returns with it."""
        from indexer.pipeline.jobs import index
        from indexer.pipeline.options import IndexOptions

        wanted = {one.lower() for one in listed(ids)}
        if unknown := wanted - self.removed().keys():
            raise QueryError(f"{min(unknown)!r}: no removed work has this id. `printroom restore` lists them.")
        return index(self._run(), [], IndexOptions(), wanted)

    def backup(self, folder: PathLike) -> Collection:
        """Copy it to a new folder, also while it is served or indexed. The copy is a collection like any other."""
        copy = Collection(folder)
        self._store.back_up(copy.folder)
        return copy

    def status(self) -> dict[str, Any]:
        from printroom.status import status_of

        with self._store.read() as snapshot:
            return status_of(snapshot)

    def columns(self) -> Columns:
        """The columns that a table of this collection's works needs."""
        with self._store.read() as snapshot:
            return Columns.of(snapshot)

    def kibana(self, url: str, *, base: str | None = None) -> list[str]:
        """Install the dashboards, and return links to them. `base` is where browsers reach `printroom serve`."""
        from printroom.kibana import DEFAULT_BASE, install

        with self._store.read() as snapshot:
            return install(snapshot, url, DEFAULT_BASE if base is None else base)

    def kibana_objects(self, *, base: str | None = None) -> list[dict[str, Any]]:
        """The saved objects that `kibana` installs."""
        from printroom.kibana import DEFAULT_BASE, saved_objects

        with self._store.read() as snapshot:
            return saved_objects(snapshot, DEFAULT_BASE if base is None else base)
