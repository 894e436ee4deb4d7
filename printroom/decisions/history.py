"""The log as people read it: what each batch said, and where colleagues differ."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from indexer.store import Snapshot
from indexer.store.labelling import Labelling
from indexer.store.log import Decision
from mappings.work import Work

WORKS_SHOWN = 8


@dataclass(frozen=True)
class Event:
    """One batch. `works` are the first few of `ids`."""

    batch: int
    kind: str
    said: str
    label: str | None  # COLUMN=LABEL, by today's names
    who: str
    made: str
    state: str
    undone: dict[str, str] | None
    ids: list[str]
    works: list[Work]

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "works": [work.as_dict() for work in self.works]}


def events(snapshot: Snapshot, batches: Iterable[Sequence[Decision]]) -> list[Event]:
    labelling, found = snapshot.labelling(), []
    for batch in batches:
        last, ids = batch[-1], list(dict.fromkeys(one.work for one in batch if one.work))
        label = "=".join(labelling.label_of(last)) if last.detail.get("label") else None
        works = [work for _, work in snapshot.works(snapshot.rows_of(ids[:WORKS_SHOWN]).tolist())]
        facts = {name: getattr(last, name) for name in ("batch", "kind", "who", "made", "state", "undone")}
        found.append(Event(**facts, said=_said(batch, label), label=label, ids=ids, works=works))
    return found


def disagreements(snapshot: Snapshot) -> list[list[Decision]]:
    """For each question that people answer differently, the last word of each. The last of all stands."""
    labelling = snapshot.labelling()
    questions: dict[object, dict[str, tuple[object, Decision]]] = defaultdict(dict)
    for one in snapshot.log.active("label", "pair"):
        for question, answer in _answers(labelling, one, questions):
            questions[question].pop(one.who, None)
            if answer is not None:
                questions[question][one.who] = answer, one
    disputed = [
        [one for _, one in by.values()] for by in questions.values() if len({said for said, _ in by.values()}) > 1
    ]
    return sorted(
        (sides for sides in disputed if snapshot.find(str(sides[-1].work)) is not None),
        key=lambda sides: -sides[-1].number,
    )


def _answers(labelling: Labelling, one: Decision, questions: dict[object, Any]) -> list[tuple[object, object]]:
    said = one.detail
    if one.kind == "pair":
        pair = frozenset([said["source"], said["query"] or said["photograph"]])
        return [((pair, tuple(said["region"] or ())), said["relation"])]
    column, label = labelling.label_of(one)
    if (column, label) in labelling.removed:
        return []
    answers: list[tuple[object, object]] = [((one.work, column, label), said["present"])]
    if labelling.settings.label_column(column).one_of:
        chosen = questions.get((one.work, column), {}).get(one.who, [None])[0]
        answers += [((one.work, column), label if said["present"] else None)] * (said["present"] or chosen == label)
    return answers


def _said(batch: Sequence[Decision], label: str | None) -> str:
    kind, said = batch[-1].kind, batch[-1].detail
    match kind:
        case "label":
            return f"{'confirmed' if said['present'] else 'rejected'} {label}"
        case "add" | "remove":
            return f"{'added' if kind == 'add' else 'removed'} the label {label}"
        case "pair":
            return f"judged a pair: {said['relation']}" + f". {said['note']}" * bool(said["note"])
        case "box":
            return f"{'deleted' if not said['new'] else 'adjusted' if said['old'] else 'added'} a box"
        case "note":
            return f"noted: {said['text']}"
        case "set" if batch[0].detail["set"] != said["set"]:
            return f"renamed the set {batch[0].detail['set']} to {said['set']}"
        case "set":
            return f"{'put in' if said['present'] else 'took from'} the set {said['set']}"
    return f"renamed {said['label'] or said['column']} to {said['to']}"
