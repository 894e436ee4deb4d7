"""What a worker does with one picture. It is given all that it needs, and never opens the collection."""

import traceback
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from indexer.errors import PictureError, PrintroomError
from indexer.pipeline.describe.steps import STEPS
from indexer.reading.pictures.indexed import IndexedPicture
from indexer.store.derived import Derived
from indexer.store.settings import Settings
from mappings.arrays import Arrays


class Task(NamedTuple):
    picture: IndexedPicture
    settings: Settings
    models: Mapping[str, Arrays | None]  # by each step to run; None: not fitted yet, so it is only measured


class Failure(NamedTuple):
    cause: str
    lasting: bool = False  # the content is at fault, so there is no use in trying again
    details: str = ""


def describe(task: Task) -> dict[str, Any] | Failure:
    try:
        picture = task.picture.read()
    except PictureError as error:
        return Failure(str(error), lasting=task.picture.is_unchanged())
    found = {}
    for name, model in task.models.items():
        step = STEPS[name]
        found[name] = _guarded(name, step.measure, picture, task.settings)
        if model is not None and not isinstance(found[name], Failure):
            found[name] = _guarded(name, step.encode, found[name], model)
    return next((one for one in found.values() if isinstance(one, Failure)), found)


def fit(task: tuple[str, list[Any]]) -> tuple[Arrays, list[Derived | Failure]]:
    """A step's model, and the sample's measures encoded with it."""
    name, sample = task
    model = fit_model(sample) if (fit_model := STEPS[name].fit) else {}
    return model, [_guarded(name, STEPS[name].encode, measures, model) for measures in sample]


def _guarded[Result](step: str, function: Callable[..., Result], *arguments: object) -> Result | Failure:
    try:
        return function(*arguments)
    except PrintroomError:  # such as a missing model, which is no picture's fault
        raise
    except Exception as error:  # noqa: BLE001 (one odd picture must not end every run)
        return Failure(f"the step '{step}' failed on it ({error!r}); -v shows where", details=traceback.format_exc())
