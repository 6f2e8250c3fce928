from datetime import date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from labelplan.kit.schemas import Body, Name, ResponseModel, example
from labelplan.loadfiles.rows import spell

MAX_TOP = 1000
ExternalId = Annotated[Name | None, Field(description="Its ID on your own platform.")]


class CorpusRequest(Body):
    model_config = example({"name": "Example matter"})

    name: Name
    external_id: ExternalId = None


class CorpusChange(Body):
    """What is left out stays as it is. A null `external_id` clears it."""

    model_config = example({"name": "Acme v. Roe", "external_id": "WS-1017"})

    name: Name | None = None
    external_id: ExternalId = None


class CorpusResponse(ResponseModel):
    id: str
    name: str
    external_id: str | None
    version: int
    """Each import or removal that changes something adds one."""
    document_count: int
    fields: list[str]
    has_text: bool
    dimensions: int | None
    """Of the supplied vectors, if there are any."""
    created_at: datetime


class Document(ResponseModel):
    id: str
    text: str | None
    """Null unless `include_text` is set."""
    fields: dict[str, str]


class TextLengths(ResponseModel):
    """In characters, of the documents that have text."""

    min: int
    p10: int
    median: int
    p90: int
    max: int
    mean: float


class Families(ResponseModel):
    """Of the families that have two or more members in the corpus."""

    count: int
    documents: int
    largest: int


class ValueCount(ResponseModel):
    value: str
    count: int


class FieldProfile(ResponseModel):
    name: str
    filled: int
    blank: int
    multi_valued: int
    """Documents that list several values. They count under each."""
    distinct: int
    values: list[ValueCount]
    """The commonest first."""


class Profile(ResponseModel):
    corpus_id: str
    version: int
    document_count: int
    """without_text + distinct_texts + exact_copies."""
    without_text: int
    distinct_texts: int
    exact_copies: int
    text_length: TextLengths | None
    families: Families
    fields: list[FieldProfile]


def _iso_day(value: Any) -> Any:
    # Left to itself, the parser takes 20010521 for a number of seconds.
    if not isinstance(value, date) and not (isinstance(value, str) and "-" in value[1:]):
        raise ValueError("must be a date written as 2001-05-21")
    return value


def _as_values(given: Any) -> Any:
    values = given if isinstance(given, list) else [given]
    return [value if isinstance(value, list | dict) else spell(value) for value in values]


CodeWord = Literal["positive", "negative", "neutral", "unlabeled"]
Day = Annotated[date, BeforeValidator(_iso_day)]
Values = Annotated[list[str], BeforeValidator(_as_values), Field(min_length=1)]


class DateRange(Body):
    """Both ends are included."""

    model_config = ConfigDict(serialize_by_alias=True)

    start: Day | None = Field(default=None, alias="from")
    end: Day | None = Field(default=None, alias="to")
    order: Literal["month_first", "day_first"] | None = None
    """How to read 01/02/2003. Needed unless other dates of the same import show it."""
    undated: Literal["include", "exclude"] | None = None
    """For blank and impossible dates. Unless told, a blank is excluded and an impossible date is an error."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.start is None and self.end is None:
            raise ValueError("needs `from`, `to` or both")
        if self.start and self.end and self.start > self.end:
            raise ValueError("`from` is after `to`; swap them")
        return self


class Population(Body):
    """The documents that meet every condition given."""

    where: dict[str, Values] = {}
    """For each field, the values to keep, in any letter case. `Roe; Doe` holds both; `""` means blank."""
    exclude_where: dict[str, Values] = {}
    """For each field, the values to leave out. A document that also holds another value stays."""
    dates: dict[str, DateRange] = {}
    """For each field, the range of dates to keep."""
    ids: list[str] | None = None
    exclude_ids: list[str] = []
    exclude_selections: list[str] = []
    exclude_samples: list[str] = []
    imports: list[str] | None = None
    """Only the documents that these imports added."""
    coded: dict[str, Annotated[list[CodeWord], Field(min_length=1)]] = {}
    """For each review's ID, the codes to keep."""
    ledger_positions: dict[str, Annotated[int, Field(ge=0)]] = {}
    """For reviews in `coded`, take the labels as they stood then. Results record the positions they used."""

    @model_validator(mode="after")
    def _positions_are_of_coded(self) -> Self:
        if self.ledger_positions.keys() - self.coded.keys():
            raise ValueError("`ledger_positions` names a review that `coded` does not")
        return self


class DownloadOptions(Body):
    format: Literal["json", "txt", "csv", "dat"] = "json"
    id_header: Name = "id"
    """The header of the ID column in CSV and DAT, such as `Control Number`."""
    tag_column: Name | None = None
    """A further column that holds `tag_value` on every row."""
    tag_value: str = Field("Yes", max_length=200)
    bom: bool | None = None
    """Whether to start with a byte-order mark. Unless told, only a DAT does."""
    include_family: bool = False
    """Follow each pick by its family. JSON, CSV and DAT mark those members; TXT cannot."""


class Ids(ResponseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    ids: list[str]
    family_of: dict[str, str] = Field(default_factory=dict)
    """Only with `include_family`: for each ID that was added, the pick whose family it is in."""
