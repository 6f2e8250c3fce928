from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator
from pydantic.dataclasses import dataclass

from labelplan.features.labels.schemas import ITEM_CONFIG, Cell
from labelplan.kit.bounded import few_keys
from labelplan.kit.schemas import Body, Name, Number, ResponseModel, example
from labelplan.loadfiles.options import Name as ColumnName
from labelplan.loadfiles.options import TableOptions

Source = Literal["model", "platform"]


@dataclass(slots=True, config=ITEM_CONFIG)
class Score:
    id: Cell
    score: Annotated[float, Number] | None
    """On any scale where higher is likelier to be relevant. Null leaves the document unscored."""


class ScoresRequest(Body):
    model_config = example({"scores": [{"id": "MAIL0001", "score": 91.5}, {"id": "MAIL0002", "score": 12}]})

    scores: list[Annotated[Score, BeforeValidator(few_keys)]]


class ScoreFileOptions(TableOptions):
    id_column: ColumnName | None = None
    score_column: ColumnName | None = None


class WhichScores(Body):
    source: Source | None = None
    """Unless told, those in use: the platform's if there are any, else ours."""


class ScoreDownload(WhichScores):
    format: Literal["json", "csv", "dat"] = "json"
    id_header: Name = "id"
    """The header of the ID column in CSV and DAT, such as `Control Number`."""
    bom: bool | None = None
    """Whether to start with a byte-order mark. Unless told, only a DAT does."""


class ScoresSummary(ResponseModel):
    id: str
    review_id: str
    source: Source
    in_use: bool
    """Whether batches and score bands follow these scores."""
    corpus_version: int
    ledger_position: int
    stale: bool
    """True once the corpus has changed or, for our model, the labels or the control sets have."""
    scored: int
    unscored: int
    file: dict[str, Any] | None
    """For a platform's file: its name, and the columns and format that were read."""
    created_at: datetime


class ScoresResponse(ScoresSummary):
    scores: list[Score]
    """Every document, highest score first and the unscored last."""
