"""The 20 works most like an example, under a filter, with the total and 8 facets: embedded, beside LanceDB.

For each filter, LanceDB is given the fastest of its indices and settings that reaches the recall on these very
queries. It is handed the example's vector, which printroom has to look up.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from benchmarks.speed.bench import Bench
from benchmarks.speed.embedded_lancedb import INDICES, Lance, Works
from benchmarks.speed.lines import Line, in_turn
from benchmarks.speed.questions import FACETS, SPACE, TOP, Answer, Question, draw_questions, mean_recall, side_by_side
from indexer.store import Store
from mappings.fields import facet_values
from mappings.vectors import to_unit
from printroom import Collection

RECALL = 0.99
QUERIES, ROUNDS = 60, 3
HOPELESS = 2  # times the best so far, on a few queries
FILTERS = {"no filter": [], "an 8% filter": ["room"], "a 0.1% filter": ["box"]}


@dataclass(frozen=True)
class Setup:
    lance: Lance
    works: Works
    setting: dict[str, Any]
    scan: bool = False

    def __str__(self) -> str:
        return ", ".join(
            [self.lance.kind, *(" ".join(map(str, [name, *given])) for name, given in self.setting.items())]
        )

    def nearest(self, question: Question) -> list[str]:
        return self.lance.nearest(self.works.vectors[question.example], question.where, TOP, self.setting)

    def answer(self, question: Question) -> Answer:
        return Answer(*self.lance.counts(question.where, TOP, self.scan), self.nearest(question))


def measure(bench: Bench) -> Iterator[Line]:
    return beside_lancedb(bench, bench.collection(), list(INDICES))


def beside_lancedb(bench: Bench, folder: Path, kinds: list[str]) -> Iterator[Line]:
    collection, works = Collection(folder), _works(folder)

    def ours(question: Question) -> Answer:
        like, where = works.ids[question.example], question.where
        found = collection.search(like=like, by=SPACE, where=where, facets=list(FACETS), limit=TOP)
        return Answer(found.total, found.facets, [hit.work.id for hit in found.hits])

    with bench.scratch() as scratch:
        tables = [Lance(scratch, works, kind) for kind in kinds]
        for name, columns in FILTERS.items():
            questions = draw_questions(works.ids, works.vectors, {one: works.filters[one] for one in columns}, QUERIES)
            tuned = _tuned(tables, works, questions)
            case, sides = f"{name}, {len(works.ids):,} works, embedded", (ours, tuned.answer)
            ratio = side_by_side(case, f"LanceDB ({tuned})", questions * ROUNDS, sides, times_better=2, recall=RECALL)
            ((_, alone),) = in_turn(questions, tuned.nearest)
            yield replace(ratio, quality=f"{ratio.quality}; LanceDB's hits alone take {1000 * alone:.1f} ms")


def _tuned(tables: list[Lance], works: Works, questions: list[Question]) -> Setup:
    reaching: list[tuple[float, Setup]] = []
    for lance, ladder in [(table, ladder) for table in tables for ladder in table.ladders()]:
        for setup in (Setup(lance, works, setting) for setting in ladder):
            ((_, seconds),) = in_turn(questions[:5], setup.nearest)
            if any(seconds > HOPELESS * other for other, _ in reaching):
                break
            ((found, seconds),) = in_turn(questions, setup.nearest)
            if mean_recall(questions, found) >= RECALL:
                reaching.append((seconds, setup))
                break
    indexed = min(reaching, key=lambda one: one[0])[1]
    scanning = replace(indexed, scan=True)
    (_, with_index), (_, with_scan) = in_turn(questions, indexed.answer, scanning.answer)
    return indexed if with_index < with_scan else scanning


def _works(folder: Path) -> Works:
    with Store(folder).read() as snapshot:
        rows = np.flatnonzero(snapshot.rows.live)
        works = Works(
            [], to_unit(snapshot.vectors(SPACE, rows)), [], {"room": [], "box": []}, {one: [] for one in FACETS}
        )
        for _, work in snapshot.works(rows.tolist()):  # a million at once would fill the memory
            values = facet_values(work, snapshot.settings.values_of, tuple(FACETS.values()))
            works.ids.append(work.id)
            works.records.append(orjson.dumps(work.as_dict()).decode())
            for name, cells in works.filters.items():
                cells.append(sys.intern(work.catalogue[name]))
            for name, field in FACETS.items():
                works.facets[name].append(list(map(sys.intern, values.get(field, []))))
        return works
