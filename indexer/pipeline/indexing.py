"""The whole of an index run. Each stage does only what is new, so running again is also how a run resumes."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

import orjson

from indexer.errors import ServerDownError, ServerError
from indexer.pipeline.files import Stats, digest_of, harvest_folder, hash_files, is_address, list_sources
from indexer.pipeline.following import catch_up
from indexer.pipeline.options import DEFAULT_TILES, IndexOptions, checked_tiles, with_catalogues, with_sources
from indexer.pipeline.steps import STEPS
from indexer.pipeline.summary import Findings, Summary
from indexer.pipeline.syncing import sync
from indexer.progress import Progress
from indexer.reading.catalogue.columns import Catalogue
from indexer.store import derived
from indexer.store.database import Database
from indexer.store.folder import Store
from indexer.store.postings import Postings
from indexer.store.publishing import publish, publish_all
from indexer.store.settings import Settings

PUBLISHER_VERSION = 1  # raise it when documents, facets or the reading of catalogues change


class NotSentError(ServerError):
    """The local work is done and kept, but Elasticsearch did not get all of it."""

    def __init__(self, cause: ServerError, summary: Summary) -> None:
        super().__init__(str(cause))
        self.summary = summary


def index(store: Store, sources: Sequence[str], options: IndexOptions, progress: Progress) -> Summary:
    addresses, walks = list(filter(is_address, sources)), {}
    if not store.exists:  # a mistake leaves no empty collection
        settings = with_sources(Settings(), sources, options, store.folder)
        if not addresses:
            with_catalogues(settings, options)
    if addresses:
        from indexer.pipeline.harvesting import survey

        walks = survey(addresses, progress)
    store.create()
    with store.exclusive():
        with store.reading() as db:
            settings, last_run = with_sources(Settings.of(db), sources, options, store.folder), db.get("last_run", {})
        unfetched: dict[str, str] = {}
        if walks or settings.harvests:
            from indexer.pipeline.harvesting import harvest

            settings, unfetched = harvest(store, settings, walks, progress)
        progress("Looking for pictures", 0, 0)
        files, skipped = list_sources(settings.sources)
        digests = {path: str(digest_of(path)) for path in settings.catalogue_files}
        catalogues = None
        if options.touch_the_catalogue or last_run.get("inputs") != _inputs(settings, digests, files):
            settings, catalogues = with_catalogues(settings, options)
        if settings.server:
            from indexer.store.elastic import check_server

            with suppress(ServerDownError):  # said at the end, when the local work is done
                check_server(settings.server, store)
        if settings.models:
            from indexer.features.networks import NETWORKS, prepare

            prepare(NETWORKS, settings.model_path, progress)

        inputs = _inputs(settings, digests, files)
        named = set(sources) & files.keys()
        same_failures = unfetched == last_run.get("unfetched", {})
        if inputs == last_run.get("inputs") and same_failures and not options.refit and not named:
            summary = Summary(settings, Findings(**last_run["findings"]))
        else:
            if catalogues is None:
                settings, catalogues = with_catalogues(settings, options)
            summary = Summary(settings, Findings(skipped | unfetched))
            settled = _update(store, summary, catalogues, files, named, options.refit, progress)
            with store.writing() as db:
                derived.tidy(db)
                summary.settings = _without_abandoned_sources(db, summary.settings, store.folder)
                summary.settings.save(db)
                inputs = _inputs(summary.settings, digests, files)
                db.put("last_run", {"inputs": settled and inputs, "findings": summary.findings, "unfetched": unfetched})

        summary.annotated = catch_up(store, progress)
        with store.reading() as db:
            states = dict(db.run("SELECT state, count(*) FROM works GROUP BY state").fetchall())
        summary.missing = states.get("missing", 0)
        summary.works = states.get("present", 0) + summary.missing
        summary.absent_sources = [source for source in summary.settings.sources if not os.path.exists(source)]
        try:
            summary.sent = sync(store, progress, options.rebuild)
        except ServerError as error:
            raise NotSentError(error, summary) from error
        return summary


def add_descriptors(store: Store, tiles: tuple[int, int] | None, progress: Progress) -> None:
    """Switch the descriptors on, and describe the works that lack them. No new file or catalogue is looked for."""

    def wanted(db: Database) -> Settings:
        settings = Settings.of(db)
        return replace(settings, tiles=checked_tiles(tiles or settings.tiles or DEFAULT_TILES))

    with store.reading() as db:
        stamp = derived.stamps(db).get("descriptors", {}).get("version")
        current = wanted(db) == Settings.of(db) and stamp == STEPS["descriptors"].stamp(wanted(db))
        if current and _pictures(db).keys() <= derived.done(db, "descriptors"):
            return
    from indexer.pipeline.describing import Describer

    with store.exclusive():
        with store.writing() as db:
            if wanted(db) != Settings.of(db):
                wanted(db).save(db)
                publish_all(db)
            pictures = _pictures(db)
        Describer(store, lambda *_: [], progress).run(pictures, refit=False, only=["descriptors"])
        sync(store, progress)


def _pictures(db: Database) -> dict[str, None]:
    """The works' digests, without paths: a file is then read only if it is still what was indexed."""
    return {digest: None for (digest,) in db.run("SELECT digest FROM works WHERE state != 'removed'")}


def remove(store: Store, rows: Sequence[int]) -> None:
    """The works leave the collection. Their files stay, and so do their decisions."""
    with store.writing() as db:
        db.run_many("UPDATE works SET state = 'removed', catalogue = '{}' WHERE row = ?", [(row,) for row in rows])
        db.run_many("DELETE FROM predictions WHERE row = ?", [(row,) for row in rows])
        publish(db, rows)
        derived.release(db, [db.value("SELECT digest FROM works WHERE row = ?", row) for row in rows])
        derived.tidy(db)
        db.put("last_run", {**db.get("last_run", {}), "inputs": None})


def _update(
    store: Store,
    summary: Summary,
    catalogues: list[Catalogue],
    files: Stats,
    named: set[str],
    refit: bool,
    progress: Progress,
) -> bool:
    """Returns whether a second run on the same files would have nothing to try."""
    from indexer.pipeline.describing import Describer
    from indexer.pipeline.works import Reconciler

    with store.writing() as db:
        before, now = Settings.of(db), summary.settings
        now.save(db)
        db.put("last_run", {})
        same = all(getattr(before, name) == getattr(now, name) for name in ("roles", "models", "tiles"))
        if not same or db.get("publisher") != PUBLISHER_VERSION:
            publish_all(db)
            db.put("publisher", PUBLISHER_VERSION)
        elif before.labels != now.labels:
            publish(db, _relabelled(db, before, now))
            db.advance("evidence")
    digests, unopened = hash_files(store, files, progress)
    with store.writing() as db:
        works = Reconciler(db, digests, named, summary)
        works.apply(db, catalogues, unopened)
    describer = Describer(store, works.admit, progress)
    describer.run(works.pictures, refit)
    summary.read = describer.read
    unreadable = {path: describer.failures[digest] for path, digest in works.paths_of(describer.failures).items()}
    findings = summary.findings
    findings.skipped |= unopened | unreadable
    findings.pictures_without_row = [path for path in findings.pictures_without_row if path not in unreadable]
    return not unopened and not describer.may_pass


def _relabelled(db: Database, before: Settings, now: Settings) -> Iterator[int]:
    """The rows whose labels may depend on how the label columns are read."""
    yield from (row for (row,) in db.run("SELECT row FROM works WHERE id IN (SELECT work FROM decisions)"))
    for column in before.labels.keys() | now.labels.keys():
        old, new, cells = before.labels.get(column), now.labels.get(column), Postings.of(db, f"catalogue.{column}")
        if old and new and old.separators == new.separators:
            for typed, _ in old.spellings.items() ^ new.spellings.items():
                yield from cells.rows_with(typed).tolist()
        else:
            yield from cells.rows.tolist()


def _inputs(settings: Settings, digests: dict[str, str], files: Stats) -> str:
    """A hash of all that decides what a run does."""
    versions = [PUBLISHER_VERSION, *(step.stamp(settings) for step in STEPS.values())]
    chosen = asdict(replace(settings, method="", features=None, neighbours=0))
    catalogues = [digests[path] for path in settings.catalogue_files]
    return hashlib.sha256(orjson.dumps([versions, chosen, catalogues, files])).hexdigest()


def _without_abandoned_sources(db: Database, settings: Settings, collection: Path) -> Settings:
    """Forget a source once it is gone and all its works have been found elsewhere or removed."""
    holds_works = "SELECT 1 FROM works WHERE state != 'removed' AND substr(path || ?2, 1, length(?1)) = ?1"
    kept = [one for one in settings.sources if os.path.exists(one) or db.value(holds_works, one + os.sep, os.sep)]
    harvests = {url: zone for url, zone in settings.harvests.items() if str(harvest_folder(collection, url)) in kept}
    return replace(settings, catalogues={source: settings.catalogues[source] for source in kept}, harvests=harvests)
