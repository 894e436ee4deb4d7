"""Merging an exported log into a collection's own.

A decision is known by what was said of which work, by whom and when, so it is taken in only once. The two logs are
interleaved by time, each keeping its own order: an old export never overrules what was decided since.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import PureWindowsPath

import orjson

from indexer.store import Transaction
from indexer.store.log import Decision, Photograph
from indexer.store.records import Record, Records
from printroom.decisions.exchange import Entry, Export, Pair, Subject


@dataclass(frozen=True)
class Imported:
    added: int
    held: int  # of those added: their works now show another picture
    known: int  # they were in the log already
    undone: int  # of those known: the file had taken them back
    unmatched: dict[str, int]  # by the file of their work, the decisions that were left out
    stranded: dict[str, int]  # by label, the decisions on those that neither the catalogue nor a person has made


def merge(transaction: Transaction, export: Export) -> Imported:
    own = transaction.log.all()
    subjects = {entry.work.id: entry.work for entry in export.entries if entry.work}
    works = _matched(transaction.records, subjects.values())
    arriving, unmatched = [], Counter[str]()
    for entry in export.entries:
        if decision := _translated(entry, works):
            arriving.append(decision)
        elif entry.work:
            unmatched[entry.work.file] += 1

    arriving = transaction.labelling().identified(arriving, transaction.records.cells)
    twins = _twins(own, arriving)
    pairs = list(zip(arriving, twins, strict=True))
    batches = {one.batch: twin.batch for one, twin in pairs if twin}
    undone = [twin for one, twin in pairs if twin and one.state == "undone" != twin.state]
    undoers = {twin.batch: one.undone for one, twin in pairs if twin and one.state == "undone"}
    undoers |= {one.batch: one.undone for one in own if one.state == "undone"}
    new = [one for one, twin in pairs if not twin]
    if new or undone:
        for one in new:
            batches[one.batch] = batches.get(one.batch) or transaction.log.new_batch()
            if photograph := export.photographs.get(one.detail.get("photograph", "")):
                transaction.log.keep_photograph(Photograph(**photograph.model_dump(exclude={"kind"})))
        merged = _interleaved(own, [twin or replace(one, batch=batches[one.batch]) for one, twin in pairs])
        transaction.log.rewrite(
            [replace(one, state="undone", undone=undoers[one.batch]) if one.batch in undoers else one for one in merged]
        )
    held = sum(one.state == "held" for one in new)
    return Imported(
        len(new), held, len(arriving) - len(new), len(undone), dict(unmatched), transaction.labelling().stranded()
    )


def _matched(records: Records, subjects: Iterable[Subject]) -> dict[str, Record]:
    """By exported id: the work with that id and digest, else the only one with that digest, else with that id."""
    here = {work.id: work for work in records.all()}
    subjects, mergers = list(subjects), records.mergers()
    by_id = {one.id: work for one in subjects if (work := here.get(mergers.get(one.id, one.id)))}
    found = {one.id: by_id[one.id] for one in subjects if one.id in by_id and by_id[one.id].digest == one.digest}
    free = defaultdict(list)
    for work in here.values():
        if work.id not in found:
            free[work.digest].append(work)
    # Works with equal bytes are told apart by path, then by name, and never by a guess.
    for key in (str, lambda path: PureWindowsPath(path).name, lambda path: ""):
        waiting = [one for one in subjects if one.id not in found]
        claims = Counter((one.digest, key(one.file)) for one in waiting)
        for one in waiting:
            fitting = [work for work in free[one.digest] if key(work.path) == key(one.file)]
            if len(fitting) == claims[one.digest, key(one.file)] == 1:
                found[one.id] = fitting[0]
                free[one.digest].remove(fitting[0])
    unclaimed = here.keys() - {work.id for work in found.values()}
    return {one.id: here[one.id] for one in subjects if one.id in unclaimed} | found


def _translated(entry: Entry, works: Mapping[str, Record]) -> Decision | None:
    """In this collection's ids, and not yet numbered. None if a work that it needs is not here."""
    detail, state, work_id = entry.detail.model_dump(exclude_unset=True), entry.state, None
    if entry.work:
        others = entry.detail.works if isinstance(entry.detail, Pair) else []
        if not all(one in works for one in (entry.work.id, *others)):
            return None
        detail |= {role: works[detail[role]].id for role in ("source", "query") if detail.get(role)}
        detail |= {"before": works[detail["before"]].id} if detail.get("before") in works else {}
        work_id, shown = works[entry.work.id].id, works[entry.work.id].digest
        if state != "undone":
            stands = shown == entry.digest or (state == "active" and shown == entry.work.digest)
            state = "active" if stands else "held"
    made = entry.made.isoformat(timespec="seconds")
    refs = entry.refs.model_dump(exclude_none=True) if entry.refs else {}
    undone = entry.undone.model_dump() if entry.undone else None
    return Decision(0, entry.batch, entry.kind, work_id, entry.digest, detail, entry.who, made, state, refs, undone)


def _twins(own: list[Decision], arriving: list[Decision]) -> list[Decision | None]:
    """For each that arrives, the same decision in our log. What was said twice in a second is there twice."""

    def identity(one: Decision) -> bytes:
        return orjson.dumps([one.kind, one.work, one.who, one.made, one.detail], option=orjson.OPT_SORT_KEYS)

    waiting: dict[bytes, deque[Decision]] = defaultdict(deque)
    for one in own:
        waiting[identity(one)].append(one)
    return [same.popleft() if (same := waiting.get(identity(one))) else None for one in arriving]


def _interleaved(own: list[Decision], theirs: list[Decision]) -> list[Decision]:
    """Those of `theirs` that have a number are ours too. A clock that was put back reorders nothing."""
    times = accumulate((one.made for one in own), max)
    places = {one.number: (time, one.number) for one, time in zip(own, times, strict=True)}
    placed = [(places[one.number], one) for one in own]
    place = "", 0
    for one in theirs:
        place = max(place, places.get(one.number, (one.made, 0)))
        if not one.number:
            placed.append((place, one))
    return [one for _, one in sorted(placed, key=lambda pair: pair[0])]
