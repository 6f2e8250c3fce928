from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from labelplan.certification.validation.history import Hindsight
from labelplan.certification.validation.protocol import (
    Design,
    PlannedStratum,
    ValidationProtocol,
    ValidationTerms,
)
from labelplan.certification.validation.sizing import Prospects
from labelplan.certification.validation.verdicts import Outcome, RecallBound, Verdict
from labelplan.kit.schemas import Body, Number, OpenRate, Rate, ResponseModel, Seed, Size, example

ValidationStatus = Literal["awaiting_labels", "passed", "failed"]
RecallSource = Literal["request", "forecast", "halfway"]


class ValidationRequest(Body):
    model_config = example({"target_recall": 0.75, "attempts": 2})

    target_recall: OpenRate
    confidence: OpenRate = 0.95
    """The review's first validation declares it for good. Later ones leave it out, or repeat it."""
    design: Design = "elusion"
    size: Size | None = None
    """Unless given: from the recall plan (elusion), 500 + 500 + 2,000 (blind), or no limit (sequential)."""
    expected_recall: Annotated[Rate, Field(gt=0)] | None = None
    """Sizes an elusion sample. Unless given: the review's forecast, else halfway from the target to 1."""
    power: OpenRate = 0.8
    """The chance of passing that an elusion sample is sized for."""
    attempts: Annotated[int, Field(ge=1, le=100), Number] = 1
    """How many draws share the chance of error. Declared like `confidence`; a further draw cannot pass."""
    seed: Seed | None = None
    """The other side may choose it. With the nonce, no choice of seed tells anything of the draw."""


class Expectation(Prospects):
    expected_recall: float
    expected_recall_from: RecallSource


class ValidationPlan(ValidationTerms):
    size: int
    strata: list[PlannedStratum]
    plan: Expectation


class Circumstances(ResponseModel):
    """Facts about the frozen sets that bear on how far to trust the claim."""

    found_copies: int
    """Of the documents coded relevant, those whose text repeats that of another of them."""
    found_without_text: int
    discarded_without_text: int
    replaced_documents: int
    """How often an import had replaced a document of the corpus."""


class SequentialProgress(ResponseModel):
    prefix: int
    """The labels that count: those before the first gap in the draw."""
    hits: int
    needed: int | None
    """The prefix that proves the target if no more hits come."""


class ValidationSummary(ValidationProtocol):
    id: str
    review_id: str
    review_name: str
    corpus_id: str
    created_at: datetime
    status: ValidationStatus
    outcome: Outcome | None
    recall: RecallBound | None
    """Null before the verdict, except for a sequential design, whose bound holds at every step."""


class ListedValidation(ValidationSummary):
    stale: bool


class OtherValidation(ValidationSummary):
    overlap: float
    """Of the documents that either counts as found, the share that both do."""


class ValidationRecord(ValidationSummary):
    corpus_version: int
    ledger_position: int
    """Of the review, when the sets were frozen."""
    population_hash: str
    """Of the whole corpus."""
    seed_chosen_by: Literal["user", "service"]
    nonce: str | None
    """Made after the sets were frozen. A blind design withholds it until the verdict: it tells the strata."""
    commitment: str
    """A hash of the terms, sets and nonce. Send it to the other side before any document is read."""
    plan: Expectation
    circumstances: Circumstances
    verdict: Verdict | None
    decided_at: datetime | None
    verdict_upload: int | None
    """The verdict counts the labels up to this upload."""
    contradicted: list[str]
    """Discarded documents that the verdict counts as not relevant, but that the review has since coded
    relevant, or another of its validations has."""
    disputed: list[str]
    """Documents that count as found, but that a blind validation of the review has labelled not relevant."""
    stale: bool
    stale_reasons: list[str]
    other_validations: list[OtherValidation]
    """Every other validation on the corpus, of any review, oldest first."""
    draws_on_copies: int
    """This tenant's validations on other corpora with exactly the same IDs, deleted ones included."""
    software_version: str
    ids_url: str
    population_url: str
    report_url: str


class ValidationFindings(ValidationRecord):
    labeled: int
    progress: SequentialProgress | None
    hindsight: Hindsight | None


class ValidationResponse(ValidationFindings):
    statement: str
    """The claim in words."""
    cautions: list[str]
    """What a reader of the claim should also be told."""


class LabelReceipt(ResponseModel):
    added: int
    changed: int
    unchanged: int
    blank: int
    """Rows without a value, which changed nothing."""
    repeated: int
    file: dict[str, Any] | None
    """For an overlay: its name, and the columns and format that were read."""


class LabeledValidation(ValidationResponse):
    received: LabelReceipt
