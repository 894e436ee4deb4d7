"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # stage, done, total (0 when not known)


def no_progress(stage: str, done: int, total: int) -> None:
    """The progress of a caller who does not ask."""
