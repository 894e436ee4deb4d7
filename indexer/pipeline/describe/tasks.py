"""What a worker does with some pictures. It is given all that it needs, and never opens the collection."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from indexer.errors import PictureError, PrintroomError
from indexer.pipeline.describe.steps import STEPS
from indexer.reading.pictures import Picture
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.store.derived import Derived
from indexer.store.settings import Settings
from mappings.arrays import Arrays

PIXELS = "pixels"  # asked for like a step, it returns the decoded picture


class Task(NamedTuple):
    picture: IndexedPicture
    steps: list[str]
    decoded: Picture | None = None


class Batch(NamedTuple):
    tasks: list[Task]
    settings: Settings
    models: Mapping[str, Arrays]  # by step. One that is not among them has yet to be fitted, and is only measured
    device: str


class Failure(NamedTuple):
    cause: str
    lasting: bool = False  # the content is at fault, so there is no use in trying again
    details: str = ""


Outcome = dict[str, Any] | Failure


def describe(batch: Batch) -> list[Outcome]:
    pictures = list(map(_read, batch.tasks))
    found: list[dict[str, Any]] = [{PIXELS: picture} for picture in pictures]
    for name, step in STEPS.items():
        due = {at: one for at, one in enumerate(pictures) if name in batch.tasks[at].steps and isinstance(one, Picture)}
        seen = _guarded(name, step.seen, [*due.values()], batch.settings, batch.device) if due else []
        for at, one in zip(due, [seen] * len(due) if isinstance(seen, Failure) else seen, strict=True):
            found[at][name] = _guarded(name, step.measure, one, batch.settings)
            if name in batch.models:
                found[at][name] = _guarded(name, step.encode, found[at][name], batch.models[name])
    return [
        next((one for one in results.values() if isinstance(one, Failure)), None)
        or {name: results[name] for name in task.steps}
        for task, results in zip(batch.tasks, found, strict=True)
    ]


def _read(task: Task) -> Picture | Failure:
    try:
        return task.decoded or task.picture.read()
    except PictureError as error:
        return Failure(str(error), lasting=task.picture.is_unchanged())


def fit(task: tuple[str, list[Any]]) -> tuple[Arrays, list[Derived | Failure]]:
    """A step's model, and the sample's measures encoded with it."""
    name, sample = task
    model = fit_model(sample) if (fit_model := STEPS[name].fit) else {}
    return model, [_guarded(name, STEPS[name].encode, measures, model) for measures in sample]


def _guarded[Result](step: str, function: Callable[..., Result], given: object, *more: object) -> Result | Failure:
    try:
        return given if isinstance(given, Failure) else function(given, *more)
    except PrintroomError:  # such as a missing model, which is no picture's fault
        raise
    except Exception as error:  # noqa: BLE001 (one odd picture must not end every run)
        return Failure(f"the step '{step}' failed on it ({error!r}); -v shows where", details=traceback.format_exc())
