"""The long jobs. Each records what the user asked for, and leaves all that follows to the stages."""

import hashlib
import os
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

import orjson

from indexer.errors import PrintroomError, ServerDownError, ServerError
from indexer.pipeline.describe.steps import STEPS, prepare_models
from indexer.pipeline.files import is_harvested, list_sources
from indexer.pipeline.options import DEFAULT_TILES, DEVICES, IndexOptions, checked_tiles, with_columns, with_sources
from indexer.pipeline.predict.stage import Method
from indexer.pipeline.preview import dry_run, refuse_large_loss
from indexer.pipeline.run import Findings, Run, Summary
from indexer.pipeline.stages import STAGES, long_job
from indexer.pipeline.workers import Workers
from indexer.reading.pictures.indexed import digest_of
from indexer.store import Snapshot, Transaction
from indexer.store.settings import Settings

MAX_GPU_WORKERS = 6  # each holds the networks in the GPU's memory
_recutting = threading.Lock()  # a box takes a moment, so the next one waits instead of being refused


class NotSentError(ServerError):
    """The local work is done and kept, but Elasticsearch did not get all of it."""

    def __init__(self, cause: ServerError, summary: Summary) -> None:
        super().__init__(str(cause))
        self.summary = summary


def index(run: Run, sources: Sequence[str], options: IndexOptions, restoring: Collection[str] = ()) -> Summary:
    """Each stage does only what is new, so running again is also how a run resumes."""
    store, harvested, walks = run.store, list(filter(is_harvested, sources)), {}
    settings, read_first = Settings(), ""
    if store.exists:
        with store.read() as snapshot:
            settings = snapshot.stored_settings
    settings = with_sources(settings, sources, options, store.folder)
    if options.device not in DEVICES:
        raise PrintroomError(f"{options.device!r} is no device. Choose {' or '.join(DEVICES)}.")
    if harvested:
        from indexer.pipeline.harvesting import survey

        roles = {role: column for role, column in {**settings.chosen_roles, **options.roles}.items() if column}
        walks = survey(harvested, run.progress, replace(settings, chosen_roles=roles))
    elif not store.exists:  # a mistake leaves no empty collection
        read_first = _fingerprint(settings)
        _, run.catalogues = with_columns(settings, options, {})
    if options.dry_run:
        return dry_run(run, settings, options, walks)
    store.create()
    with long_job(run, *STAGES, strict=False):
        with store.read() as snapshot:
            settings = with_sources(snapshot.stored_settings, sources, options, store.folder)
            spellings, noted = (
                snapshot.spellings,
                {fact: str(snapshot.version(fact)) for fact in ("catalogues", "listing")},
            )
        unfetched: dict[str, str] = {}
        if walks or settings.harvests:
            from indexer.pipeline.harvesting import harvest

            settings, unfetched = harvest(store, settings, walks, run.progress, options.allow_loss)
        run.progress("Looking for pictures", 0, 0)
        run.listing, run.rebuild = list_sources(settings.sources), options.rebuild
        run.listing.skipped.update(unfetched)
        run.device, run.workers = options.device, _workers(options, settings)
        catalogues = _fingerprint(settings)
        recatalogued = options.touch_the_catalogue or not noted["catalogues"].startswith(catalogues)
        if recatalogued:
            read = run.catalogues if catalogues == read_first else None
            settings, run.catalogues = with_columns(settings, options, spellings, read)
        listing = _hashed(run.listing)
        if not options.allow_loss and (recatalogued or listing != noted["listing"]):
            refuse_large_loss(run, settings, recatalogued)
        _check_services(run, settings, "cpu" if options.cluster else options.device)
        with store.write() as transaction:
            transaction.save_settings(settings)
            _restore(transaction, restoring, run.listing.files.keys() & set(sources))
            if options.refit:
                transaction.advance("refits")
                transaction.derived.save_unreadable({})
            chosen = settings.catalogues, settings.chosen_roles, settings.chosen_labels, settings.chosen_separators
            further = _hashed([*chosen, run.listing.sidecars, transaction.version("removals")])
            transaction.note("catalogues", f"{catalogues} {further}")
            transaction.note("listing", listing)

    with store.read() as snapshot:
        summary = run.summary
        summary.settings, summary.findings, summary.works = (
            snapshot.stored_settings,
            Findings.of(snapshot),
            len(snapshot),
        )
        summary.missing = len(snapshot.facet("work.missing").rows_with("yes"))
    summary.absent_sources = [source for source in summary.settings.sources if not os.path.exists(source)]
    if run.unsent:
        raise NotSentError(run.unsent, summary) from run.unsent
    return summary


def annotate(run: Run, method: Method) -> int:
    """From scratch. Returns how many works have scores."""
    with long_job(run), run.store.write() as transaction:
        transaction.save_settings(method.applied(transaction))
        transaction.advance("annotations")
    return run.summary.annotated


def remove(run: Run, chosen: Callable[[Snapshot], list[int]]) -> int:
    with long_job(run), run.store.write() as transaction:
        transaction.records.remove(rows := chosen(transaction))
        transaction.derived.release(transaction.records[row].digest for row in rows)
    return len(rows)


def recut[Result](run: Run, decide: Callable[[Transaction], Result]) -> Result:
    """Record a decision on a box, and describe the illustration that follows from it."""
    with _recutting, long_job(run, "join", "describe"), run.store.write() as transaction:
        run.listing = list_sources(transaction.stored_settings.sources)
        return decide(transaction)


def add_descriptors(run: Run, tiles: tuple[int, int] | None) -> None:
    """Switch the descriptors on, and describe the works that lack them. No new file or catalogue is looked for."""
    with run.store.read() as snapshot:
        tiles, derived = checked_tiles(tiles or snapshot.settings.tiles or DEFAULT_TILES), snapshot.derived
        stamp = tiles == snapshot.settings.tiles and derived.stamps().get("descriptors")
        current = stamp and stamp.version == STEPS["descriptors"].stamp(snapshot.settings) and not snapshot.damaged
        if current and snapshot.records.pictures().keys() <= derived.done("descriptors") | derived.unreadable().keys():
            return
    with long_job(run, "repair", "describe"), run.store.write() as transaction:
        transaction.save_settings(replace(transaction.stored_settings, tiles=tiles))


def _workers(options: IndexOptions, settings: Settings) -> Callable[[], Workers]:
    if not options.cluster:
        return partial(Workers, MAX_GPU_WORKERS) if options.device == "cuda" else Workers
    if not find_spec("distributed"):
        raise PrintroomError("A cluster needs Dask. Install it with `pip install distributed`.")
    from indexer.pipeline.cluster import ClusterWorkers

    return partial(ClusterWorkers, options.cluster, settings, options.device)


def _check_services(run: Run, settings: Settings, device: str) -> None:
    """Before the settings that name them are remembered."""
    if settings.server:
        from indexer.store.elastic import check_server

        with suppress(ServerDownError):  # said at the end, when the local work is done
            check_server(settings.server, run.store)
    prepare_models(settings, run.progress, device)


def _restore(transaction: Transaction, ids: Collection[str], named: Collection[str]) -> None:
    """Naming a removed work's very file asks for it back, as naming its id does."""
    if removed := (ids or named) and transaction.records.removed():
        elsewhere = set(map(digest_of, {*named} - {one.path for one in removed}))
        elsewhere -= {one.digest for digest in elsewhere for one in transaction.records.showing(str(digest))}
        transaction.records.restore(
            one for one in removed if one.id in ids or one.path in named or one.digest in elsewhere
        )


def _fingerprint(settings: Settings) -> str:
    return _hashed([(path, str(digest_of(path))) for path in settings.catalogue_files])


def _hashed(facts: object) -> str:
    return hashlib.sha256(orjson.dumps(facts)).hexdigest()
