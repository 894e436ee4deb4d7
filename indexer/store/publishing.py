"""Publishing: from identity, catalogue, decisions and derived data to the documents and arrays that readers see."""

import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
import orjson

from indexer.reading.catalogue import iconclass
from indexer.reading.pictures.parts import Part
from indexer.store.database import NONE, Database, to_json
from indexer.store.derived import DRAFT
from indexer.store.snapshot import Snapshot
from mappings.arrays import Mask
from mappings.fields import EMBEDDED, MAIN_VIEW, OBJECT, facet_values
from mappings.text import searchable_text
from mappings.work import Notation, Note, Work, closed, sorting_year

_RECORDS = """
    SELECT row, works.id, works.path, state, plate, family, catalogue, predictions.body,
        picture.facts, colour.facts, tiles.facts
    FROM json_each(?) AS asked CROSS JOIN works ON works.row = asked.value
    LEFT JOIN predictions USING (row) LEFT JOIN families USING (row)
    LEFT JOIN derived AS picture ON picture.step = 'picture' AND picture.digest = works.digest
    LEFT JOIN derived AS colour ON colour.step = 'colour' AND colour.digest = works.digest
    LEFT JOIN derived AS tiles ON tiles.step = 'descriptors' AND tiles.digest = works.digest
"""
_DOCUMENT = """INSERT INTO documents VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET revision = excluded.revision, body = excluded.body"""


def publish(before: Snapshot, rows: Iterable[int], only: tuple[str, ...] = ()) -> None:
    """`only` gives the beginnings of the facets' names, where nothing but those derived facets has changed."""
    rows = sorted(set(rows))
    if not rows:
        return
    db = before._db
    revision = db.advance("revision")
    size = max(before.size, rows[-1] + 1)
    changed = np.zeros(size, bool)
    changed[rows] = True
    by_row = {name: _grown(array, size, 0) for name, array in vars(before.rows).items() if name != "in_id_order"}
    pairs: dict[str, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    values_of, beginnings = before.settings.values_of, only or ("",)

    for row, work_id, work in _assembled(before, rows):
        body = work and to_json(work.as_dict())
        db.run(_DOCUMENT, row, revision, work_id, body)
        for facet, values in facet_values(work, values_of, beginnings).items() if work else ():
            its_rows, its_values = pairs[facet]
            its_rows += [row] * len(values)
            its_values += map(sys.intern, values)  # most come again and again
        if not only:
            _write_text(db, row, work)
            for name, value in _row_entries(work).items():
                by_row[name][row] = value

    for facet in [name for name in {*before.facet_names(), *pairs} if name.startswith(beginnings)]:
        postings = before.facet(facet)
        if (updated := postings.replacing(changed, *pairs[facet])) is not postings:
            db.save(f"facet/{facet}", updated.packed()) if updated.values else db.drop(f"facet/{facet}")
    if not only:
        if not all(np.array_equal(array, getattr(before.rows, name)) for name, array in by_row.items()):
            live = np.flatnonzero(by_row["live"])
            db.save("rows", {**by_row, "in_id_order": live[np.argsort(by_row["id"][live])].astype(np.int32)})
        _write_slots(before, changed)
        db.advance("evidence")


def _assembled(snapshot: Snapshot, rows: list[int]) -> Iterator[tuple[int, str, Work | None]]:
    from indexer.reading.catalogue.dates import date_of
    from indexer.reading.catalogue.makers import makers_of

    settings, tiled = snapshot.stored_settings, snapshot.uses("descriptors")
    labelling, maker = snapshot.labelling(rows), settings.roles.get("maker", "")

    @cache
    def makers_in(cell: str) -> list[dict[str, str | None]]:
        found = makers_of(cell, settings.separators.get(maker, ""))
        return [{"name": settings.usual_names.get(name, name), "qualifier": qualifier} for name, qualifier in found]

    sets, notes = _sets_and_notes(snapshot, rows)
    folders_of = cache(lambda folder: _folders(folder, settings.sources))
    for row, work_id, path, state, plate, family, *stored in snapshot._db.run(_RECORDS, to_json(rows)):
        if state == "removed":
            yield row, work_id, None
            continue
        catalogue, prediction, picture, colour, tiles = (orjson.loads(text or "{}") for text in stored)
        main_view, object_name = catalogue.pop(MAIN_VIEW, None), catalogue.pop(OBJECT, None)
        for name, text in picture.get("embedded", {}).items():
            catalogue.setdefault(EMBEDDED + name, text)  # a sidecar outranks the file
        labels, rejected = labelling.of(work_id, catalogue)
        part, blank, columns = Part.of(path), picture.get("blank", False), [*catalogue, *labels]
        notations = {
            column: _notations([*settings.values_of(column, catalogue.get(column, "")), *labels.get(column, ()), *more])
            for column, more in (dict.fromkeys(columns, ()) | prediction.get("predicted", {})).items()
            if settings.has_notations(column)
        }
        predicted = {
            column: still_open
            for column, found in prediction.get("predicted", {}).items()
            if not (main_view or blank)  # a verso or a detail need not show its object's subject
            if (still_open := _open(found, labels.get(column, []), rejected.get(column, []), notations.get(column, {})))
        }
        for column, found in prediction.get("predicted", {}).items():
            for label in {*found} - {*predicted.get(column, ()), *labels.get(column, ())}:
                notations.get(column, {}).pop(label, None)
        date, circa = date_of({role: catalogue.get(name) for role, name in settings.roles.items()}, settings.months)
        work = Work(
            id=work_id,
            file=part.file,
            page=part.page,
            region=part.region,
            object=object_name,
            blank=blank,
            sets=sorted(sets.get(work_id, ())) or None,
            notes=notes.get(work_id),
            iconclass=notations or None,
            folders=folders_of(os.path.dirname(part.file)),
            missing=state == "missing",
            width=picture.get("width", 0),
            height=picture.get("height", 0),
            catalogue=catalogue,
            date=date,
            circa=circa,
            colour=colour,
            labels=labels,
            rejected=rejected,
            predicted=predicted,
            support={
                column: {label: prediction["support"][column][label] for label in found}
                for column, found in predicted.items()
            },
            makers=makers_in(catalogue.get(maker, "")),
            main_view=main_view,
            method=prediction.get("method"),
            plate=plate,
            family=family,
            tiles=tiles if tiled and tiles else None,
        )
        yield row, work_id, work


def _sets_and_notes(snapshot: Snapshot, rows: list[int]) -> tuple[dict[str, set[str]], dict[str, list[Note]]]:
    sets: dict[str, set[str]] = defaultdict(set)
    notes: dict[str, list[Note]] = defaultdict(list)
    for one in snapshot.log.active("set", "note", rows=rows):
        work, said = str(one.work), one.detail
        if one.kind == "note":
            notes[work].append(
                Note(batch=one.batch, text=said["text"], region=said["region"], who=one.who, made=one.made)
            )
        else:
            (sets[work].add if said["present"] else sets[work].discard)(said["set"])
    return sets, notes


def _notations(values: Iterable[str]) -> dict[str, Notation]:
    return {value: found for value in values if (found := iconclass.entry(value))}


def _open(predicted: list[str], labels: list[str], rejected: list[str], notations: dict[str, Notation]) -> list[str]:
    """A decision takes effect at once, without waiting for the annotator. Of notations, the narrowest speak."""

    def path(label: str) -> list[str]:
        return notations[label]["path"] if label in notations else [label]

    allowed = [one for one in predicted if not any(step in rejected for step in path(one))]
    implied = {step for one in labels for step in path(one)} | {step for one in allowed for step in path(one)[:-1]}
    return [one for one in allowed if one not in implied]


def _folders(folder: str, sources: list[str]) -> list[str]:
    top = min((source for source in sources if (folder + os.sep).startswith(source + os.sep)), key=len, default=folder)
    folders = [folder]
    while len(folders[0]) > len(top):
        folders.insert(0, os.path.dirname(folders[0]))
    return folders


def _write_text(db: Database, row: int, work: Work | None) -> None:
    text = work and searchable_text(work)
    if text is None:
        db.run("DELETE FROM words WHERE rowid = ?", row)
    elif text != db.value("SELECT text FROM words WHERE rowid = ?", row):
        db.run("INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)", row, text)


def _row_entries(work: Work | None) -> dict[str, int]:
    if work is None:
        return {"live": False, "dated": False}
    entries = {"live": True, "id": int(work.id, 16), "dated": work.date is not None}
    if work.date and work.span:
        entries["earliest"], entries["latest"] = closed(work.span)
        entries["year"] = sorting_year(work.date)
    return entries


def _write_slots(before: Snapshot, changed: Mask) -> None:
    db, rows = before._db, to_json(np.flatnonzero(changed))
    for step in [step for step, stamp in before.derived.stamps().items() if stamp.arrays and not step.endswith(DRAFT)]:
        slots = _grown(before.slots(step), len(changed), NONE)
        slots[changed] = NONE
        for row, slot in db.run(
            "SELECT row, slot FROM json_each(?) AS asked CROSS JOIN works ON row = asked.value"
            " CROSS JOIN derived ON step = ? AND derived.digest = works.digest WHERE state != 'removed'",
            rows,
            step,
        ):
            slots[row] = slot
        if not np.array_equal(slots, before.slots(step)):
            db.save(f"slots/{step}", {"slots": slots})


def _grown(array: Any, size: int, filler: int) -> Any:
    return np.pad(array, (0, size - len(array)), constant_values=filler)
