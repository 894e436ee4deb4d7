"""The shapes of the answers, for the OpenAPI document. No answer passes through them; tests check that they agree."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from mappings.work import ByColumn, Relation, Work
from search import query
from search.tracing import edges

Region = Annotated[list[int], Field(min_length=4, max_length=4)]  # some validators misread a tuple's schema


def file_of(*media_types: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {} for media_type in media_types}}}


class Error(BaseModel):
    error: str = Field(description="One line, with the cause and the remedy.")


class Progress(BaseModel):
    works: int
    revision: int
    decided: int = Field(description="It grows with every decision and undo.")
    indexing: bool
    updating: bool = Field(description="Predictions or families are catching up with a decision.")
    stage: str
    done: int
    total: int = Field(description="0 where the stage's length is not known.")
    error: str | None
    summary: str | None = Field(description="Of the index run, once it has ended.")


class Facet(BaseModel):
    field: str = Field(description="The shortest name that `where` and `facet` accept.")
    name: str
    group: Literal["either", "catalogue", "colour", "work"]
    values: int


class Overview(BaseModel):
    name: str
    works: int
    read_only: bool
    who: str | None = Field(description="In whose name decisions are recorded.")
    skipped: int = Field(description="Files that could not be indexed.")
    roles: dict[str, str] = Field(description="The columns that hold the file, title, maker and date.")
    columns: list[str]
    label_columns: list[str]
    notation_columns: list[str] = Field(description="Those that hold Iconclass.")
    spaces: list[str]
    can_trace: bool = Field(description="Whether sources can be sought.")
    hues: dict[str, str]
    facets: list[Facet]


@dataclass(frozen=True, kw_only=True)
class Hit(Work):
    why: list[str]
    ranked: bool
    match: query.Match | None
    seen_at: Region | None


class Bin(BaseModel):
    first: int = Field(alias="from")
    to: int = Field(description="This year is included.")
    count: int


class Results(BaseModel):
    total: int
    hits: list[Hit]
    facets: dict[str, dict[str, int]]
    undated: int = Field(description="Works that a date filter left out, for want of a date.")
    notices: list[str]
    histogram: list[Bin]
    matches: dict[query.Match, int] = Field(description="With words. The weaker are counted even if left out.")


class Picture(BaseModel):
    id: str
    width: int
    height: int


class _Catalogued(Picture):
    file: str
    catalogue: dict[str, str]


class View(_Catalogued):
    page: int | None
    blank: bool


class Relative(_Catalogued):
    plate: str | None


@dataclass(frozen=True, kw_only=True)
class WorkInFull(Work):
    relatives: list[Relative]
    values: dict[str, list[str]]  # by column, those that its cell lists
    views: list[View]  # of its object, itself included; of a long album, the nearest pages


class Branch(BaseModel):
    parent: str | None
    text: str | None


class Node(_Catalogued):
    labels: ByColumn
    x: float
    y: float


class Edge(BaseModel):
    first: str = Field(alias="from")
    to: str
    similarity: float = Field(description="A cosine.")
    shared: list[str] = Field(description="Labels that both are known to have.")


class Graph(BaseModel):
    nodes: list[Node]
    edges: list[Edge]


class Predictions(BaseModel):
    predicted: ByColumn
    scores: dict[str, dict[str, float]]
    support: dict[str, ByColumn]
    method: str | None


class Match(BaseModel):
    score: float
    mirrored: bool
    convincing: bool
    region: Region = Field(description="In the source.")
    query_region: Region
    transform: list[list[float]]


class Source(Match, Relative):
    verdict: Relation | None
    family: list[Relative]


class Sources(BaseModel):
    query: str
    width: int
    height: int
    convincing: bool
    hits: list[Source]


@dataclass(frozen=True)
class Link(edges.Edge):
    source_region: Region  # type: ignore[assignment]
    target_region: Region  # type: ignore[assignment]


class Chain(BaseModel):
    works: list[Work]
    edges: list[Link]


class Detail(BaseModel):
    work: str
    region: Region
    mirrored: bool


class Trace(BaseModel):
    chains: list[Chain]
    motifs: list[list[Detail]]
    traced: int
    compared: int = Field(description="Pairs that had not been compared before.")
    notices: list[str]
    roles: dict[str, str]


class LabelCount(BaseModel):
    column: str
    label: str
    labelled: int
    predicted: int
    rejected: int
    description: str | None


class AddedLabel(BaseModel):
    batch: int
    column: str
    label: str


class Cell(BaseModel):
    id: str
    column: int
    line: int
    colour: str


class Map(BaseModel):
    by: str
    method: str
    columns: int
    lines: int
    works: list[Cell]


JPEG = file_of("image/jpeg") | {304: {"description": "Unchanged"}}
