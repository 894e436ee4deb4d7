"""Every stage, with what it depends on, and the one function that brings them up to date.

Writers record facts and know nothing of this list. A stage is stale when its method or its inputs differ from those
that it last saw.
"""

import logging
import time
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from indexer.errors import PrintroomError, ServerError
from indexer.pipeline import illustrations
from indexer.pipeline.describe.stage import describe_pictures
from indexer.pipeline.describe.steps import STEPS
from indexer.pipeline.files import hash_files
from indexer.pipeline.group import stage as group
from indexer.pipeline.join.stage import join_catalogues
from indexer.pipeline.predict.stage import predict_labels
from indexer.pipeline.run import Run
from indexer.store import Snapshot
from indexer.store.database import to_json
from indexer.store.snapshot import DAMAGED, Fact

_log = logging.getLogger(__name__)
Inputs = Callable[[Snapshot], Sequence[object]]


@dataclass(frozen=True)
class Stage:
    """`run` is given the `method`, and returns False if the next index run should try again even so."""

    version: int  # raise it when the result changes
    run: Callable[[Run, str], bool]
    facts: tuple[Fact, ...] = ()
    inputs: Inputs = lambda _: ()  # besides the facts
    options: Inputs = lambda _: ()  # when these change, nothing of the earlier result can be built on
    reads_files: bool = False  # such a stage may take hours, so no decision sets it going

    def method(self, snapshot: Snapshot) -> str:
        return "/".join(map(str, [self.version, *self.options(snapshot)]))

    def stamp(self, snapshot: Snapshot) -> str:
        return to_json([self.method(snapshot), *map(snapshot.version, self.facts), *self.inputs(snapshot)])


def repair_data(run: Run, _: str) -> bool:
    with run.store.write() as transaction:
        run.summary.repaired += transaction.repair({name for name, step in STEPS.items() if step.fit})
    return False


def publish_works(run: Run, _: str) -> bool:
    with run.store.write() as transaction:
        transaction.republish()
    return True


def copy_to_server(run: Run, _: str) -> bool:
    """Never settled, as anything may have happened to the copy."""
    with run.store.read() as snapshot:
        if snapshot.settings.server is None:
            return True
    from indexer.store.elastic import sync

    run.summary.sent += sync(run.store, partial(run.progress, "Sending to Elasticsearch"), run.rebuild)
    run.rebuild = False
    return False


def _steps(snapshot: Snapshot) -> list[str]:
    settings = snapshot.stored_settings
    return [f"{name} {step.stamp(settings)}" for name, step in STEPS.items() if step.wanted(settings)]


def _illustrated(snapshot: Snapshot) -> list[str]:
    return snapshot.stored_settings.illustrated


def _boxes(snapshot: Snapshot) -> list[object]:
    return [_illustrated(snapshot), *(decision.batch for decision in snapshot.log.active("box"))]


def _annotator(snapshot: Snapshot) -> list[object]:
    settings = snapshot.settings
    network = settings.models and settings.network
    return [settings.method, settings.features, settings.neighbours, network, snapshot.version("annotations")]


def _copy(snapshot: Snapshot) -> list[object]:
    if snapshot.settings.server is None:
        return []
    from mappings.elasticsearch import mapping_version

    return [snapshot.settings.server, mapping_version(), snapshot.version("revision")]


STAGES = {
    "repair": Stage(1, repair_data, inputs=lambda snapshot: snapshot.damaged, reads_files=True),
    "publish": Stage(4, publish_works),
    "scan": Stage(2, hash_files, ("listing",), reads_files=True),
    "cut": Stage(illustrations.VERSION, illustrations.find_illustrations, ("files",), _illustrated, reads_files=True),
    "join": Stage(2, join_catalogues, ("files", "pages", "catalogues"), _boxes, reads_files=True),
    "describe": Stage(1, describe_pictures, ("arrivals", "refits", "repairs"), options=_steps, reads_files=True),
    "predict": Stage(6, predict_labels, ("evidence", "repairs"), options=_annotator),
    "group": Stage(2, group.group_families, inputs=group.inputs, options=group.options),
    "copy": Stage(1, copy_to_server, inputs=_copy),
}


def stale(snapshot: Snapshot) -> list[str]:
    return [name for name, stage in STAGES.items() if (snapshot.seen(name) or [None])[0] != stage.stamp(snapshot)]


def refresh(run: Run, wait: bool = False, strict: bool = True) -> bool:
    """Run the stale stages that read no files, until none is left.

    Without `wait` it returns False if another is at work or waiting, who will then do it. So everyone looks once more
    after giving up their turn, for the decisions that came meanwhile. Unless `strict`, a failure of Elasticsearch is
    only kept in the run.
    """
    while True:
        with run.store.read() as snapshot:
            if snapshot.damaged:
                raise PrintroomError(f"{run.store.folder}: {DAMAGED}")
            due = [name for name in stale(snapshot) if _is_open(run, name, ())]
        if due:
            with run.store.turn(wait) as ours:
                if ours:
                    _run_stages(run, ())
                    continue
        if run.unsent and strict:
            raise run.unsent
        return not due


@contextmanager
def long_job(run: Run, *asked: str, strict: bool = True) -> Iterator[None]:
    """For a writer that must be alone. A refresh follows it, which includes the stages `asked` for."""
    with run.store.alone(), ExitStack() as stack:
        if not stack.enter_context(run.store.turn(wait=False)):
            run.progress("Waiting for an update of the predictions", 0, 0)
            stack.enter_context(run.store.turn(wait=True))
        yield
        _run_stages(run, asked)
    refresh(run, strict=strict)


def _is_open(run: Run, name: str, asked: Container[str]) -> bool:
    return (name in asked or not STAGES[name].reads_files) and not (name == "copy" and run.unsent)


def _run_stages(run: Run, asked: Container[str]) -> None:
    for name, stage in STAGES.items():
        with run.store.read() as snapshot:
            if not _is_open(run, name, asked) or (snapshot.damaged and name != "repair"):
                continue
            method, stamp, seen = stage.method(snapshot), stage.stamp(snapshot), snapshot.seen(name)
        if seen == [stamp, True] or (seen == [stamp, False] and name not in asked):
            continue
        started = time.monotonic()
        _log.info("%s: started", name)
        try:
            settled = stage.run(run, method)
        except ServerError as error:
            run.unsent = error
            continue
        with run.store.write() as transaction:
            # Decisions go on while a stage runs, but nothing else changes what those that read files depend on.
            transaction.save_seen(name, [stage.stamp(transaction) if stage.reads_files else stamp, settled])
        _log.info("%s: done in %.2f s", name, time.monotonic() - started)
