"""The log of decisions as JSON Lines: a header that counts the rest, each decision in order, then the photographs."""

import io
import json
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from indexer.errors import PictureError, PrintroomError
from indexer.reading.pictures import read_picture
from indexer.store.database import to_json
from indexer.store.log import IN_DOCUMENTS, Log
from mappings.work import Direction, Region, Relation

VERSION = 2
_REMEDY = "Nothing was imported. Give an unchanged file from `printroom decisions export`."

Name = Annotated[str, Field(min_length=1)]
Place = Annotated[int, Field(ge=0, lt=2**31)]
Pixels = Annotated[int, Field(gt=0, lt=2**31)]


def _in_utc(moment: datetime) -> datetime:
    if not datetime.min.year < moment.year < datetime.max.year:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, val_json_bytes="base64")


class Header(_Strict):
    printroom: Literal["decisions"]
    version: Literal[1, 2]
    lines: int  # after this one; a file that was cut short has fewer


class Subject(_Strict):
    """The work that a decision is about, as it was when the file was written."""

    id: Name
    file: str
    digest: Name


class _Named(_Strict):
    column: Name
    label: Name


class _Member(_Strict):
    set: Name
    present: bool
    before: Name | None


class _Noted(_Strict):
    text: Name
    region: tuple[Place, Place, Pixels, Pixels] | None


class _Undone(_Strict):
    who: Name
    made: Name


class _Judged(_Named):
    present: bool


class _Added(_Named):
    description: str


class _Renamed(_Strict):
    column: Name
    label: Name | None  # None where it is the column that has another name
    to: Name


class _Refs(_Strict):
    column: Name
    label: Name | None = None
    into: Name | None = None
    alias: Name | None = None
    replaced: list[Name] | None = None


class Pair(_Strict):
    relation: Relation
    source: Name
    region: Region | None
    note: str
    query: Name | None
    photograph: Name | None
    file: str | None
    direction: Direction | None = None

    @property
    def works(self) -> list[str]:
        return [self.source, self.query] if self.query else [self.source]


class _Boxed(_Strict):
    page: Name
    old: tuple[Place, Place, Pixels, Pixels] | None
    new: tuple[Place, Place, Pixels, Pixels] | None


_DETAILS = {"box": _Boxed, "label": _Judged, "add": _Added, "rename": _Renamed, "respell": _Renamed, "pair": Pair}
_DETAILS |= {"remove": _Named, "set": _Member, "note": _Noted}


class Entry(_Strict):
    kind: Literal["label", "add", "rename", "respell", "remove", "pair", "box", "set", "note"]
    batch: int
    who: Name
    made: Annotated[AwareDatetime, AfterValidator(_in_utc)]
    state: Literal["active", "held", "undone"]
    work: Subject | None
    digest: Name | None  # the picture that they were looking at
    detail: _Judged | _Added | _Renamed | _Named | Pair | _Boxed | _Member | _Noted
    undone: _Undone | None = None
    refs: _Refs | None = None  # version 1 has none

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        detail, work = self.detail, self.work
        if type(detail) is not _DETAILS[self.kind] or bool(work) != (self.kind in ("pair", *IN_DOCUMENTS)):
            raise ValueError("its work or detail does not suit its kind")
        if isinstance(detail, Pair) and bool(detail.query) == bool(detail.photograph):
            raise ValueError("a verdict needs either a query or a photograph")
        if isinstance(detail, _Renamed) and not detail.label and not (self.kind == "respell" and self.refs):
            raise ValueError("it names no label")
        if (refs := self.refs) and isinstance(detail, _Named | _Renamed):
            target = refs.alias or (refs.into and self.kind == "rename")
            if bool(refs.label) != bool(detail.label) or bool(target) != isinstance(detail, _Renamed):
                raise ValueError("its refs do not suit its kind")
        return self


class Photograph(_Strict):
    kind: Literal["photograph"]
    digest: Name
    width: Pixels
    height: Pixels
    jpeg: bytes


@dataclass(frozen=True)
class Export:
    entries: list[Entry]
    photographs: dict[str, Photograph]  # by digest


def lines_of(log: Log) -> Iterator[str]:
    decisions, works = log.all(), log.works()
    count = len(decisions) + sum(1 for _ in log.photographs())
    yield to_json({"printroom": "decisions", "version": VERSION, "lines": count}) + "\n"
    for decision in decisions:
        entry = {key: getattr(decision, key) for key in Entry.model_fields}
        yield to_json(entry | {"work": works.get(decision.work or ""), "refs": decision.refs or None}) + "\n"
    for one in log.photographs():
        yield to_json({"kind": "photograph", **one._asdict(), "jpeg": urlsafe_b64encode(one.jpeg).decode()}) + "\n"


def read_export(path: Path) -> Export:
    """The whole file, checked before any of it is used."""
    either: TypeAdapter[Entry | Photograph] = TypeAdapter(Annotated[Entry | Photograph, Field(discriminator="kind")])
    export, number, count = Export([], {}), 1, 0
    try:
        with path.open("rb") as raw, io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4))) as file:
            header = Header.model_validate_json(file.readline(1000))
            for line in file:
                number += 1
                if line.isspace():
                    continue
                count += 1
                if isinstance(read := either.validate_json(line), Entry):
                    export.entries.append(read)
                else:
                    read_picture(read.jpeg)
                    export.photographs[read.digest] = read
    except OSError as error:
        raise PrintroomError(f"{path}: cannot be opened ({error.strerror}). Check its path.") from error
    except UnicodeError as error:
        raise PrintroomError(f"{path}: is not in UTF-8, so it was saved by another program. {_REMEDY}") from error
    except PictureError as error:
        raise PrintroomError(f"{path}, line {number}: the photograph is damaged. {_REMEDY}") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(map(str, [*first["loc"][-1:], first["msg"]]))
        raise PrintroomError(f"{path}, line {number}: is not part of an export ({cause}). {_REMEDY}") from error
    if count != header.lines:
        raise PrintroomError(f"{path}: has {count:,} lines after its header, not {header.lines:,}. {_REMEDY}")
    wanted = {entry.detail.photograph for entry in export.entries if isinstance(entry.detail, Pair)}
    if wanted - {None, *export.photographs}:
        raise PrintroomError(f"{path}: lacks the photograph of a verdict. {_REMEDY}")
    return export
