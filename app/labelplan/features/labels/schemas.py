from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from labelplan.features.corpora.schemas import DownloadOptions
from labelplan.features.labels.codes import WORDS, Word, spelling
from labelplan.kit.bounded import few_keys
from labelplan.kit.schemas import Body, Name, ResponseModel, example
from labelplan.loadfiles.options import Name as ColumnName
from labelplan.loadfiles.options import TableOptions
from labelplan.loadfiles.rows import spell


def _as_text(value: Any) -> Any:
    return spell(value) if value is None or isinstance(value, int | float) else value


CodingValues = Annotated[list[Annotated[Name, BeforeValidator(_as_text)]], Field(max_length=200)]


class Coding(Body):
    """What the platform's coding values mean. `positive`, `negative` and `neutral` always mean themselves."""

    positive: CodingValues = []
    negative: CodingValues = []
    neutral: CodingValues = []
    """Read, but not decided. These never train a model."""

    @model_validator(mode="after")
    def _one_meaning_each(self) -> Self:
        meanings = {word: word for word in WORDS}
        for word in WORDS:
            for value in getattr(self, word):
                if not spelling(value):
                    raise ValueError(f"{word} holds a blank value, and blank always means uncoded; remove it")
                if (other := meanings.setdefault(spelling(value), word)) != word:
                    raise ValueError(f"{value!r} cannot be both {other} and {word}; keep one")
        return self


USUAL_CODING = Coding(
    positive=["Responsive", "Relevant", "Yes", "Y", "True", "1"],
    negative=[
        *("Not Responsive", "Non-Responsive", "Non Responsive", "Nonresponsive"),
        *("Not Relevant", "Non-Relevant", "Irrelevant", "No", "N", "False", "0"),
    ],
    neutral=["Further Review Required", "Needs Further Review", "Tech Issue", "Technical Issue"],
)


# A list may hold a million items, and these cost half as much as dataclasses as they do as models.
ITEM_CONFIG = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
Cell = Annotated[str, Field(pattern=r"^[^\x00]*$")]


@dataclass(slots=True, config=ITEM_CONFIG)
class Label:
    id: Cell
    value: Annotated[Cell, BeforeValidator(_as_text, json_schema_input_type=str | bool | int | None)]
    """`positive`, `negative`, `neutral`, or one of the review's coding values. Null or blank is uncoded."""
    reviewer: Annotated[Cell, Field(max_length=200)] | None = None


class LabelOptions(Body):
    blank_clears: bool = False
    """Whether a blank value withdraws a document's label. Unless told, it leaves the label alone."""
    final: bool = False
    """Whether these labels settle the question. A first-pass label never replaces a final one."""
    reviewer: Name | None = None
    """Who gave the labels that name no reviewer of their own."""
    dry_run: bool = False
    """Whether only to report what would happen, and change no label."""


class LabelsRequest(LabelOptions):
    model_config = example(
        {"labels": [{"id": "MAIL0001", "value": "positive"}, {"id": "MAIL0002", "value": "Not Responsive"}]}
    )

    labels: list[Annotated[Label, BeforeValidator(few_keys)]]


class OverlayOptions(TableOptions, LabelOptions):
    id_column: ColumnName | None = None
    value_column: ColumnName | None = Field(default=None, description="The column of coding values.")
    reviewer_column: ColumnName | None = Field(default=None, description="The column of reviewers' names.")


class LabelCounts(ResponseModel):
    positive: int
    negative: int
    neutral: int


class Cause(ResponseModel):
    kind: Literal["text_changed", "removed", "copied"]
    id: str
    """Of the import, the removal, or the review when it began to share labels with copies."""


class EntrySummary(ResponseModel):
    """`received` is the sum of the nine counts after it."""

    received: int
    added: int
    changed: int
    cleared: int
    confirmed: int = 0
    """Labels that keep the document's code, and are final or come from another reviewer."""
    protected: int = 0
    """First-pass labels that were passed over because they contradict a final one."""
    unchanged: int
    blank: int
    """Rows without a value, which changed nothing."""
    repeated: int
    """Further rows of an ID."""
    removed: int = 0
    """Documents that have been removed from the corpus, and so take no label."""
    copies: int = 0
    """Beyond those, the labels that were passed on to exact copies."""
    read: LabelCounts | None = None
    """What the request's values were taken to mean. Null in entries of release 1.0.0."""
    final: bool = False
    dry_run: bool = False
    counts: LabelCounts
    """The review's totals afterwards."""
    file: dict[str, Any] | None
    """For an overlay: its name, and the columns and format that were read."""
    cause: Cause | None = None
    """Set where the service wrote the lines, and no request for labels did."""


class EntryResponse(EntrySummary):
    id: str
    review_id: str
    ledger_position: int
    key_id: str
    created_at: datetime


class IdsQuery(DownloadOptions):
    value: Word | Literal["unlabeled"] = "positive"
    sample_id: str | None = None
    """Only documents of this sample, in its order."""
    final: bool | None = None
    """Only documents with a final label, or only those without."""
    reviewer: Name | None = None
    """Only documents whose present label is this reviewer's."""


class ExportQuery(Body):
    format: Literal["csv", "dat"] = "csv"
    id_header: Name = "id"
    """The header of the ID column, such as `Control Number`."""
    bom: bool | None = None
    """Whether to start with a byte-order mark. Unless told, only a DAT does."""


class CurrentLabel(ResponseModel):
    id: str
    value: Word
    final: bool
    reviewer: str | None
    text_changed: bool
    """An import has changed the text since, so the document needs reading again."""


class LedgerLine(ResponseModel):
    position: int
    id: str
    value: Word | None
    """Null where a label was withdrawn."""
    previous: Word | None
    final: bool
    reviewer: str | None
    cause: Cause | None
    entry_id: str
    key_id: str
    created_at: datetime
