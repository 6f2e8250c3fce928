"""What the validations' routes take, and the responses that a report does not hold."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from labelplan.certification.validation.protocol import Design, PlannedStratum, Sensitivity, ValidationTerms
from labelplan.certification.validation.schemas import Expectation, ValidationResponse
from labelplan.features.labels.schemas import EntryResponse, LabelCounts
from labelplan.features.samples.schemas import StratifyBy
from labelplan.kit.schemas import Body, Number, OpenRate, Rate, ResponseModel, Seed, Size, example

PositiveRate = Annotated[Rate, Field(gt=0)]


class ValidationRequest(Body):
    model_config = example({"target_recall": 0.75, "attempts": 2})

    target_recall: OpenRate
    target_precision: OpenRate | None = None
    """Given this, a pass also needs the lower limit on precision to reach it."""
    confidence: OpenRate = 0.95
    """The review's first validation declares it for good. Later ones leave it out, or repeat it."""
    design: Design = "two_sided"
    size: Size | None = None
    """Unless given: the least that has the `power`, 500 + 500 + 2,000 (blind), or no limit (sequential)."""
    expected_recall: PositiveRate | None = None
    """Sizes the sample. Unless given: by the latest evidence, else halfway from the target to 1."""
    expected_precision: PositiveRate | None = None
    """Sizes and splits the sample. Unless given: by the review's latest validation, else 0.9."""
    power: OpenRate = 0.8
    """The chance of passing that the sample is sized for."""
    sensitivity: Sensitivity = 1
    """The share of the missed documents that the validators recognise, at least. The claim allows for it."""
    second_look: bool = False
    """Whether each label that shows a mistake of the review is read again before the verdict."""
    stratify_by: StratifyBy | None = None
    """A field or score bands, as for a sample. Every group is drawn from, and gets limits of its own."""
    include_family: bool = False
    """Test the production with its families in scope, as it is handed over."""
    attempts: Annotated[int, Field(ge=1, le=100), Number] = 1
    """How many draws share the chance of error. Declared like `confidence`; a further draw cannot pass."""
    seed: Seed | None = None
    """The other side may choose it. With the nonce, no choice of seed tells anything of the draw."""

    @model_validator(mode="after")
    def _suits_the_design(self) -> Self:
        if self.design in ("elusion", "sequential") and (self.target_precision or self.expected_precision):
            raise ValueError(
                f"`{self.design}` does not sample the production; for precision, leave `design` out"
            )
        if self.design in ("elusion", "sequential") and self.include_family:
            raise ValueError(
                f"`{self.design}` takes all that is produced to be relevant; for families, leave `design` out"
            )
        if self.design == "sequential" and self.stratify_by:
            raise ValueError("`sequential` reads the pile in one random order; leave out `stratify_by`")
        return self


class Evidence(ResponseModel):
    """The review's latest forecast, verdict or counted round of its running proof."""

    source: Literal["forecast", "validation", "proof"]
    id: str
    created_at: datetime
    recall: float
    """As it estimated it."""
    stale: bool
    """Whether the review's labels or the corpus have changed since."""
    recall_now: float
    """Carried forward: raised by the documents coded relevant since, and lowered by those imported."""


class SizedValidation(ValidationTerms):
    size: int
    strata: list[PlannedStratum]
    plan: Expectation
    evidence: Evidence | None


class ValidationPlan(SizedValidation):
    open_documents: int
    """The documents that are out in batches and have no label yet."""
    open_validations: list[str]
    """The review's draws that await their labels."""
    statement: str
    """The size, the chance of passing and what that rests on, in words."""
    warnings: list[str]
    """What to weigh before an attempt is spent."""


class LabelReceipt(ResponseModel):
    added: int
    changed: int
    confirmed: int
    """Second looks that agree with the first label."""
    unchanged: int
    blank: int
    """Rows without a value, which changed nothing."""
    repeated: int
    read: LabelCounts
    """What the request's values were taken to mean."""
    completes: bool
    """Whether these labels bring the verdict, which is final. A dry run does not show what it would be."""
    dry_run: bool
    file: dict[str, Any] | None
    """For an overlay: its name, and the columns and format that were read."""


class LabeledValidation(ValidationResponse):
    received: LabelReceipt


class AdoptionRequest(Body):
    model_config = example({"dry_run": False})

    dry_run: bool = False
    """Whether only to report what would happen, and change no label."""


class Adoption(EntryResponse):
    """The review's ledger entry, and the labels that were left out of it."""

    superseded: int
    """Documents to which the review has given another final label since the draw."""
    outdated: int
    """Documents whose text has changed since the draw, or that are gone."""
