from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from labelplan.certification.scopes import DisclosedScope
from labelplan.features.calc.learning import LearningCurveResponse
from labelplan.features.calc.lift import LiftBand
from labelplan.features.calc.schemas import Question, RateFields
from labelplan.kit.schemas import Number, OpenRate, Rate, ResponseModel, example
from labelplan.stats import CurvePoint, Effort, Range
from labelplan.stats.finishing import check_target

Scoring = Literal["held_out", "cross_fitted", "platform"]
Action = Literal["review", "check", "validate", "proved"]
Target = Annotated[OpenRate, AfterValidator(check_target)]


class ForecastRequest(RateFields, Question):
    model_config = example({"target_recall": 0.8, "hourly_rate": 60, "documents_per_hour": 45})

    target_recall: Target = 0.8
    """The recall to be proved. The advice and `split` are for this one."""
    targets: Annotated[list[Target], Field(max_length=20)] = [0.7, 0.75, 0.8, 0.85, 0.9, 0.95]
    """Further recalls to cost."""
    power: OpenRate = 0.8
    """The chance of passing for which the validation is sized."""
    attempts: Annotated[int, Field(ge=1, le=100), Number] = 1
    """How many validations you will declare. Once the review has one, this and `confidence` are its."""
    miss_rate: Rate | None = None
    """The share of the relevant documents that the first pass rejects. By default it is estimated."""
    false_hit_rate: Rate | None = None
    """The share of the other documents that it codes relevant. By default it is estimated."""
    sample_id: str | None = None
    """By default, the largest fully labelled sample that covers the unread documents."""
    retraining: bool | None = None
    """Whether the ranking goes on learning from new labels. By default ours does, and a platform's not."""
    bins: Annotated[int, Field(ge=1, le=100), Number] = 10
    """The rows of the lift table."""
    target_auc: Rate | None = None
    """Given this, the learning curve says how many labels reach it."""


class ForecastCounts(ResponseModel):
    documents: int
    labeled: int
    found: int
    """They are the documents coded relevant."""
    unread: int


class SampleUsed(ResponseModel):
    id: str
    size: int
    hits: int
    labeled_before: int = 0
    """Its documents that had a label when it was drawn. They say nothing of the unread ones."""
    scoring: Scoring
    """How its documents got scores from a model that did not train on them."""
    uncovered: int
    """Unread documents outside its population. They are taken to be like the rest."""


class Finishing(ResponseModel):
    """Read `review` more documents, check `check`, then draw a default validation of about `validation`."""

    review: int
    check: int = 0
    expected_recall: float
    validation: int
    max_hits: int | None = None
    """Only a forecast that planned an elusion sample, in release 1.0.0, has it."""
    chance_of_passing: float
    """Allowing for the forecast's own uncertainty."""
    review_cost: float
    check_cost: float = 0
    validation_cost: float
    cost: float


class Split(ResponseModel):
    cheapest: Finishing | None
    """Null if no sample within the limit could prove the target."""
    options: list[Finishing]
    """They are in order of effort, with the cheapest among them."""


class ToTarget(ResponseModel):
    target_recall: float
    chance_reached: float
    """It is the chance that recall is at the target already."""
    review: Effort
    """This much reading and checking gets recall there. Proving it takes `finish`."""
    next_relevant_cost: float | None
    """Of one more relevant document, once there."""
    finish: Finishing | None


class GainPoint(ResponseModel):
    documents: int
    """They are counted from now on."""
    found: Range
    """The count includes those found already."""
    recall: Range


class HistoryPoint(ResponseModel):
    """After one upload of labels. Samples are left out."""

    labeled: int
    found: int


class Training(LearningCurveResponse):
    """The score is the AUC on the sample."""

    points: list[CurvePoint]
    reads_saved: int
    """On the way to `target_recall`, by 100 more training labels."""
    pays: bool
    """Whether those reads cost more than the 100 labels."""


class Heuristics(ResponseModel):
    """Customary signs that a review is running dry. They prove nothing."""

    recent_yield: float | None
    """The share coded relevant among the latest 100 or more labels, samples apart."""
    knee_ratio: float | None
    """The yield before the gain curve's knee over the yield since."""
    knee_reached: bool


class FirstPass(ResponseModel):
    """The errors of the labels that are not final."""

    checked: int
    """So many first-pass labels have since been given a final one."""
    miss_rate: Range
    false_hit_rate: Range
    misses: Range
    """These relevant documents still stand rejected."""
    false_hits: Range
    """These documents are still coded relevant, and are not."""
    recall_as_coded: Range
    """Recall would be this if every code were right."""


class Proved(ResponseModel):
    """The highest recall that the running proof, or a passed validation that is not stale, proves."""

    by: Literal["proof", "validation"]
    url: str
    recall: float
    confidence: float


class Advice(ResponseModel):
    action: Action
    check_first: int = 0
    """Check so many labels before all else, since their errors are unmeasured and decide the forecast."""
    statement: str
    heuristics: Heuristics


class ForecastResult(ResponseModel):
    """Each range holds the middle 80% of the outcomes that the sample allows. None is a bound."""

    statement: str
    counts: ForecastCounts
    sample: SampleUsed
    retraining: bool
    relevant: Range
    """They are counted in the whole corpus."""
    recall: Range
    """This is the recall now."""
    precision: Range | None = None
    first_pass: FirstPass | None = None
    """It is null if every label is final."""
    proved: Proved | None = None
    planning_recall: float
    """A cautious value of `recall`, by which a validation drawn now is sized."""
    next_relevant: Effort | None
    """To find one more relevant document. Null if none is expected."""
    targets: list[ToTarget]
    split: Split
    advice: Advice
    gain_curve: list[GainPoint]
    history: list[HistoryPoint]
    lift: list[LiftBand]
    """Of the sample's population. Empty if the sample holds no relevant document."""
    learning_curve: Training | None
    """Null if there are too few labels of either kind."""
    warnings: list[str]


class ForecastSummary(ResponseModel):
    id: str
    review_id: str
    corpus_id: str
    corpus_version: int
    ledger_position: int
    stale: bool
    """Whether labels, documents or a platform's scores have changed since."""
    stale_reasons: list[str]
    statement: str
    created_at: datetime


class ForecastResponse(ForecastResult, ForecastSummary):
    scope: DisclosedScope | None = None
    request: ForecastRequest
    method: str
    guarantee: Literal["approximate"] = "approximate"
    software_version: str
