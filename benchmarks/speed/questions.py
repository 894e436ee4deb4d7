"""The search that is timed: the works most like an example, under a filter, with the total and 8 facets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.speed.lines import Ratio, in_turn
from mappings.arrays import Floats

SPACE, TOP = "subject", 20
FACETS = {
    "genre": "either.genre",
    "subjects": "either.subjects",
    "maker": "catalogue.maker",
    "movement": "catalogue.movement",
    **{name: f"colour.{name}" for name in ("harmony", "hues", "temperature", "lightness")},
}


@dataclass(frozen=True)
class Answer:
    total: int
    facets: dict[str, dict[str, int]]
    ids: list[str]


@dataclass(frozen=True)
class Question:
    example: int  # its place among the works
    where: dict[str, str]
    best: set[str]  # by exact search; more than TOP where the last place is tied

    def recall(self, ids: list[str]) -> float:
        return len(self.best.intersection(ids)) / min(TOP, len(self.best))


Asker = Callable[[Question], Answer]


def draw_questions(
    ids: Sequence[str], vectors: Floats, cells: Mapping[str, Sequence[str]], count: int
) -> list[Question]:
    """Each has an example, and filters by another work's `cells`. `vectors` are (works, dimensions), of unit length."""
    chance, columns = np.random.default_rng(0), {name: np.array(values, object) for name, values in cells.items()}
    filled = np.ones(len(ids), bool)
    for values in columns.values():
        filled &= values != ""
    examples, others = chance.integers(len(ids), size=count), chance.choice(np.flatnonzero(filled), count)
    questions = []
    for example, other, cosines in zip(examples.tolist(), others, vectors[examples] @ vectors.T, strict=True):
        for values in columns.values():
            cosines[values != values[other]] = -np.inf
        least = max(np.partition(cosines, -TOP)[-TOP] - 1e-6, -1)
        best = {ids[place] for place in np.flatnonzero(cosines >= least)}
        questions.append(Question(example, {name: values[other] for name, values in columns.items()}, best))
    return questions


def mean_recall(questions: Sequence[Question], found: Sequence[list[str]]) -> float:
    return float(np.mean([question.recall(ids) for question, ids in zip(questions, found, strict=True)]))


def side_by_side(
    case: str,
    peer: str,
    questions: Sequence[Question],
    sides: tuple[Asker, Asker],
    times_better: float | None,
    recall: float,
) -> Ratio:
    """printroom and the peer take turns. Their counts must agree, and printroom must reach the `recall`."""
    (our, our_seconds), (their, their_seconds) = in_turn(questions, *sides)
    recalls = [mean_recall(questions, [answer.ids for answer in side]) for side in (our, their)]
    agree = all((one.total, one.facets) == (two.total, two.facets) for one, two in zip(our, their, strict=True))
    return Ratio(
        f"Top {TOP} with {len(FACETS)} facets and {case}",
        peer,
        1000 * our_seconds,
        1000 * their_seconds,
        "ms",
        f"recall {recalls[0]:.3f} and {recalls[1]:.3f}; counts {'agree' if agree else 'DIFFER'}",
        times_better=times_better,
        accurate=agree and recalls[0] >= recall,
    )
