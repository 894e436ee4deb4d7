"""The log of decisions as JSON Lines: a header that counts the rest, each decision in order, then the photographs."""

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
from indexer.store import decisions
from indexer.store.database import Database, to_json
from indexer.store.verdicts import Region, Relation

VERSION = 1
_REMEDY = "Nothing was imported. Give an unchanged file from `printroom decisions export`."

Name = Annotated[str, Field(min_length=1)]
Pixels = Annotated[int, Field(gt=0, lt=2**31)]


def _in_utc(moment: datetime) -> datetime:
    if not datetime.min.year < moment.year < datetime.max.year:
        raise ValueError("the year is out of range")
    return moment.astimezone(UTC)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, val_json_bytes="base64")


class Header(_Strict):
    printroom: Literal["decisions"]
    version: Literal[1]
    lines: int  # after this one; a file that was cut short has fewer


class Subject(_Strict):
    """The work that a decision is about, as it was when the file was written."""

    id: Name
    file: str
    digest: Name


class _Named(_Strict):
    column: Name
    label: Name


class _Judged(_Named):
    present: bool


class _Added(_Named):
    description: str


class _Renamed(_Named):
    to: Name


class Pair(_Strict):
    relation: Relation
    source: Name
    region: Region | None
    note: str
    query: Name | None
    photograph: Name | None
    file: str | None

    @property
    def works(self) -> list[str]:
        return [self.source, self.query] if self.query else [self.source]


_DETAILS = {"label": _Judged, "add": _Added, "rename": _Renamed, "pair": Pair}


class Entry(_Strict):
    kind: Literal["label", "add", "rename", "pair"]
    batch: int
    who: Name
    made: Annotated[AwareDatetime, AfterValidator(_in_utc)]
    state: Literal["active", "held", "undone"]
    work: Subject | None
    digest: Name | None  # the picture that they were looking at
    detail: _Judged | _Added | _Renamed | Pair

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        detail, work = self.detail, self.work
        if not isinstance(detail, _DETAILS[self.kind]) or bool(work) != (self.kind in ("label", "pair")):
            raise ValueError("its work or detail does not suit its kind")
        if isinstance(detail, Pair) and bool(detail.query) == bool(detail.photograph):
            raise ValueError("a verdict needs either a query or a photograph")
        return self


class Photograph(_Strict):
    kind: Literal["photograph"]
    digest: Name
    width: Pixels
    height: Pixels
    jpeg: bytes


@dataclass(frozen=True)
class Log:
    entries: list[Entry]
    photographs: dict[str, Photograph]  # by digest


def lines_of(db: Database) -> Iterator[str]:
    count = db.value("SELECT (SELECT count(*) FROM decisions) + (SELECT count(*) FROM photographs)")
    yield to_json({"printroom": "decisions", "version": VERSION, "lines": count}) + "\n"
    found = db.run("SELECT id, path, digest FROM works WHERE id IN (SELECT work FROM decisions)")
    works = {work: {"id": work, "file": path, "digest": digest} for work, path, digest in found}
    for decision in decisions.logged(db, "TRUE"):
        entry = {key: getattr(decision, key) for key in Entry.model_fields}
        yield to_json(entry | {"work": works.get(decision.work)}) + "\n"
    for digest, width, height, jpeg in db.run("SELECT * FROM photographs ORDER BY digest"):
        photograph = {"kind": "photograph", "digest": digest, "width": width, "height": height}
        yield to_json(photograph | {"jpeg": urlsafe_b64encode(jpeg).decode()}) + "\n"


def read_log(path: Path) -> Log:
    """The whole file, checked before any of it is used."""
    from indexer.reading.pictures import read_picture

    either: TypeAdapter[Entry | Photograph] = TypeAdapter(Annotated[Entry | Photograph, Field(discriminator="kind")])
    log, number, count = Log([], {}), 1, 0
    try:
        with path.open("rb") as file:
            header = Header.model_validate_json(file.readline(1000))
            for line in file:
                number += 1
                if line.isspace():
                    continue
                count += 1
                if isinstance(read := either.validate_json(line), Entry):
                    log.entries.append(read)
                else:
                    read_picture(read.jpeg)
                    log.photographs[read.digest] = read
    except OSError as error:
        raise PrintroomError(f"{path}: cannot be opened ({error.strerror}). Check its path.") from error
    except PictureError as error:
        raise PrintroomError(f"{path}, line {number}: the photograph is damaged. {_REMEDY}") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(map(str, [*first["loc"][-1:], first["msg"]]))
        raise PrintroomError(f"{path}, line {number}: is not part of an export ({cause}). {_REMEDY}") from error
    if count != header.lines:
        raise PrintroomError(f"{path}: has {count:,} lines after its header, not {header.lines:,}. {_REMEDY}")
    wanted = {entry.detail.photograph for entry in log.entries if isinstance(entry.detail, Pair)}
    if wanted - {None, *log.photographs}:
        raise PrintroomError(f"{path}: lacks the photograph of a verdict. {_REMEDY}")
    return log
