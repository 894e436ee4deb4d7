"""What a benchmark reports: a ratio beside its goal, or a figure that stands alone."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Ratio:
    """Less is better for both figures. Give one goal: `times_better`, `times_at_most` or `more_at_most`."""

    work: str
    beside: str
    ours: float
    theirs: float
    unit: str
    quality: str  # accuracy or recall on both sides, or what was checked
    times_better: float | None = None
    times_at_most: float | None = None
    more_at_most: float | None = None
    accurate: bool = True  # whether the quality meets its own goal

    def __str__(self) -> str:
        ours, theirs = self.ours, self.theirs
        if self.more_at_most is not None:
            result, goal = f"{ours - theirs:+.1f} {self.unit}", f"at most +{self.more_at_most:g} {self.unit}"
            met = ours - theirs <= self.more_at_most
        elif self.times_at_most is not None:
            result, goal = f"{ours / theirs:.2f} times as much", f"at most {self.times_at_most:g}"
            met = ours / theirs <= self.times_at_most
        else:
            result, goal = f"{theirs / ours:.2f}x", f"{self.times_better:g}x" if self.times_better else "none"
            met = theirs / ours >= (self.times_better or 0)
        verdict = "" if met and self.accurate else ", SHORT"
        sides = f"printroom {_rounded(ours)} {self.unit}, {self.beside} {_rounded(theirs)} {self.unit}"
        return f"{self.work}: {result} (goal: {goal}{verdict})\n    {sides}\n    {self.quality}"


Line = Ratio | str


def timed[Outcome](job: Callable[[], Outcome]) -> tuple[Outcome, float]:
    """With the seconds that passed."""
    start = time.perf_counter()
    return job(), time.perf_counter() - start


def in_turn[Given, Outcome](
    inputs: Iterable[Given], *sides: Callable[[Given], Outcome]
) -> list[tuple[list[Outcome], float]]:
    """Each side's outcomes and median seconds. The sides take turns, so that a busy moment slows them alike."""
    runs = [[timed(lambda side=side, given=given: side(given)) for side in sides] for given in inputs]
    return [
        ([outcome for outcome, _ in side], statistics.median(seconds for _, seconds in side))
        for side in zip(*runs, strict=True)
    ]


def _rounded(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
