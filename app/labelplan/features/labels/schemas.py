from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from labelplan.features.corpora.schemas import DownloadOptions
from labelplan.features.labels.codes import WORDS, Word, spelling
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


class Label(Body):
    id: str
    value: Annotated[str, BeforeValidator(_as_text, json_schema_input_type=str | bool | int | None)]
    """`positive`, `negative`, `neutral`, or one of the review's coding values. Null or blank is uncoded."""


class LabelsRequest(Body):
    model_config = example(
        {"labels": [{"id": "MAIL0001", "value": "positive"}, {"id": "MAIL0002", "value": "Not Responsive"}]}
    )

    labels: list[Label]
    blank_clears: bool = False
    """Whether a blank value withdraws a document's label. Unless told, it leaves the label alone."""


class OverlayOptions(TableOptions):
    id_column: ColumnName | None = None
    value_column: ColumnName | None = Field(default=None, description="The column of coding values.")
    blank_clears: bool = Field(default=False, description="Whether a blank value withdraws a label.")


class LabelCounts(ResponseModel):
    positive: int
    negative: int
    neutral: int


class EntrySummary(ResponseModel):
    """`received` is the sum of the six counts after it."""

    received: int
    added: int
    changed: int
    cleared: int
    unchanged: int
    blank: int
    """Rows without a value, which changed nothing."""
    repeated: int
    """Further rows of an ID."""
    counts: LabelCounts
    """The review's totals afterwards."""
    file: dict[str, Any] | None
    """For an overlay: its name, and the columns and format that were read."""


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


class CurrentLabel(ResponseModel):
    id: str
    value: Word


class LedgerLine(ResponseModel):
    position: int
    id: str
    value: Word | None
    """Null where a label was withdrawn."""
    previous: Word | None
    entry_id: str
    key_id: str
    created_at: datetime
