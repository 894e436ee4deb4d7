"""What requests may say. Pictures are named by patterns that no path or address fits."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from mappings.fields import MAX_VALUE_LENGTH
from mappings.work import ID_DIGITS, OPEN_END, Direction, Region, Relation
from printroom.notes import MAX_NOTE_LENGTH
from printroom.web.uploads import PREFIX
from search.query import EXAMPLES, LISTS, MATCHING, PARAMETERS, Query
from search.sources.trace import MAX_HITS

MAX_PAGE_SIZE = 200
MAX_SIDE = 4096
MAX_DECISIONS, MAX_MEMBERS = 1000, 50_000  # in one request

_HIGHEST = {"limit": MAX_PAGE_SIZE, "facet_limit": 10_000, "offset": 10**9}
_ID = f"[0-9a-f]{{{ID_DIGITS}}}"
ID_PATTERN, PICTURE_PATTERN = f"^{_ID}$", f"^({_ID}|{PREFIX}[0-9a-f]{{32}})$"

WorkId = Annotated[str, Field(pattern=ID_PATTERN, description="A work's id.")]
Picture = Annotated[str, Field(pattern=PICTURE_PATTERN, description="A work's id, or an upload's.")]
PageName = Annotated[str, Field(pattern=f"^({_ID}|[0-9a-f]{{32}})$", description="Its id, or that of a work on it.")]
RegionText = Annotated[str, Field(pattern="^[0-9]{1,7}(,[0-9]{1,7}){3}$", description="x,y,w,h in full-size pixels.")]
Text = Annotated[str, Field(max_length=4 * MAX_VALUE_LENGTH)]
Label = Annotated[Text, Field(min_length=1, description="COLUMN=LABEL, or LABEL where that is clear.")]
Filters = Annotated[
    list[Text], Field(max_length=PARAMETERS["where"].most, description="Such as theme=Magi or date=1500..1550.")
]
# In JSON, 12.0 is a whole number, and "12" and true are not.
_WHOLE = BeforeValidator(lambda given: int(given) if isinstance(given, float) and given.is_integer() else given)
Batch = Annotated[int, Field(ge=1, le=2**53, strict=True), _WHOLE]
Length = Annotated[int, Field(ge=0, le=10**7, strict=True), _WHOLE]


def region_of(text: str | None) -> Region | None:
    if text is None:
        return None
    x, y, width, height = map(int, text.split(","))
    return x, y, width, height


def _query_model(*names: str) -> Any:
    """A parameter for each of these fields of the query."""
    found: dict[str, Any] = {}
    for name in names:
        parameter, default = PARAMETERS[name], getattr(Query, name)
        kind: Any = Literal[parameter.choices] if parameter.choices else str if default == "" else Text | None
        limits: dict[str, Any] = {"max_length": parameter.most}
        if name in LISTS:
            kind, default = list[Picture] if name in EXAMPLES else list[Text], []
        elif isinstance(default, bool):
            kind = bool
        elif isinstance(default, int):
            kind, default, limits = int, int(default), {"ge": 0, "le": _HIGHEST[name]}
        told = f"{parameter.help} {parameter.form if parameter.form and name not in EXAMPLES else ''}".strip()
        found[name] = kind, Field(default, alias=parameter.name, description=told, **limits)
    return create_model("Query", **found)


class Searching(_query_model("words", *MATCHING, "facets", "facet_limit", "offset", "limit", "histogram")):  # type: ignore[misc]
    pass


class Matching(_query_model("words", *MATCHING)):  # type: ignore[misc]
    pass


class Mapping(Matching):
    feature: Text | None = Field(None, description="One of the collection's `spaces`, to lay the works out by.")


class Following(Matching):
    within: bool = Field(False, description="Only among the matches, and not against the whole collection.")
    format: Literal["json", "csv", "graphml"] = "json"


class Printing(BaseModel):
    work: list[Annotated[str, Field(pattern=f"^{_ID}(,[0-9]{{1,7}}){{4}}(,r)?$|^{_ID}$")]] = Field(
        min_length=1,
        max_length=100,
        description="An id; for a detail, followed by ,x,y,w,h and by ,r if it is reversed.",
    )
    caption: Text | None = Field(None, description="Such as {number}. {maker}, {title}")
    columns: int | None = Field(None, ge=1, le=8)
    aligned: bool = False
    format: Literal["png", "pdf"] = "pdf"


class Exporting(_query_model("words", *MATCHING, "scores")):  # type: ignore[misc]
    format: Literal["csv", "jsonl"] = "csv"
    columns: list[str] = Field([], max_length=500, description="Only these columns of the CSV.")


class Zooming(BaseModel):
    side: int = Field(2000, ge=1, le=MAX_SIDE, description="The most pixels a side. Nothing is enlarged.")
    region: RegionText | None = None


class Copying(BaseModel):
    picture: Picture
    region: RegionText | None = None


class Tracing(Copying):
    where: Filters = []
    before: int | None = Field(None, ge=-OPEN_END, le=OPEN_END, description="Keep what may be this old, or older.")
    earlier: bool = Field(False, description="The same, from the work's own date.")
    limit: int = Field(10, ge=1, le=MAX_HITS)
    collapse: bool = Field(True, description="One hit for each family.")


class Comparing(Copying):
    source: WorkId


class Drawing(Comparing):
    format: Literal["png", "pdf"] = "png"


class Paging(BaseModel):
    limit: int = Field(50, ge=1, le=MAX_PAGE_SIZE)
    offset: int = Field(0, ge=0, le=10**9)


class Recalling(Paging):
    work: WorkId | None = None
    who: Text | None = None


class Suggesting(BaseModel):
    words: str = Field("", alias="q", max_length=1000, description="Only among the works that these find.")
    offset: int = Field(0, ge=0, le=10**6)
    label: Text | None = Field(None, description="Without one, the labels take turns.")
    limit: int = Field(20, ge=1, le=MAX_PAGE_SIZE)
    unsure: bool = Field(False, description="Those that would teach the most, instead of the likeliest.")


class Proposing(BaseModel):
    ids: list[WorkId] = Field([], max_length=MAX_PAGE_SIZE, description="These works, with or without labels.")
    limit: int = Field(20, ge=1, le=MAX_PAGE_SIZE)
    after: WorkId | None = Field(None, description="The last work of the page before.")


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Signed(_Body):
    who: Annotated[str, Field(max_length=200)] | None = Field(
        None, description="Counts only where no link or proxy names the person."
    )


class _Asking(_Signed):
    overrule: bool = Field(
        True, strict=True, description="If false, going against a colleague or the catalogue is a 409."
    )


class NewVerdict(_Asking):
    picture: Picture
    source: WorkId
    relation: Relation
    direction: Direction | None = Field(None, description="By default, a copy or a partial one is from the source.")
    note: Annotated[str, Field(max_length=MAX_NOTE_LENGTH)] | None = Field(
        None, description="By default, the earlier one."
    )
    region: tuple[Length, Length, Length, Length] | None = None


class BoxChange(_Signed):
    work: WorkId | None = Field(None, description="The illustration to adjust or delete. Without one, a box is added.")
    region: tuple[Length, Length, Length, Length] | None = Field(None, description="Without one, it is deleted.")


class NewLabel(_Signed):
    label: Label
    description: str = Field("", max_length=MAX_VALUE_LENGTH)


class NewDecisions(_Asking):
    label: Label
    confirm: list[WorkId] = Field([], max_length=MAX_DECISIONS)
    reject: list[WorkId] = Field([], max_length=MAX_DECISIONS)


class Renaming(_Signed):
    name: Annotated[Text, Field(min_length=1)]
    to: Text | None = Field(description="With null, it is removed.")


class NamedSet(_Signed):
    name: Text


class Members(NamedSet):
    ids: list[WorkId] = Field(min_length=1, max_length=MAX_MEMBERS)


class NewMembers(Members):
    before: WorkId | None = Field(None, description="The member before which they go. By default, at the end.")


class NewNote(_Signed):
    work: WorkId
    text: str = Field(max_length=MAX_NOTE_LENGTH)
    region: tuple[Length, Length, Length, Length] | None = None


class OneBatch(_Body):
    batch: Batch


class Batches(_Body):
    batches: list[Batch] = Field(max_length=MAX_DECISIONS)
