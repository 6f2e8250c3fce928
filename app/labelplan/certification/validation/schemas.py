"""A validation as the service describes it."""

from datetime import datetime
from typing import Literal

from labelplan.certification.removals import DisclosedRemoval
from labelplan.certification.restores import DisclosedRestore
from labelplan.certification.scopes import DisclosedScope
from labelplan.certification.validation.bounds import PrecisionBound, RecallBound
from labelplan.certification.validation.history import Hindsight
from labelplan.certification.validation.prospects import Prospects
from labelplan.certification.validation.protocol import ValidationProtocol
from labelplan.certification.validation.verdicts import Outcome, Verdict
from labelplan.kit.schemas import ResponseModel

ValidationStatus = Literal["awaiting_labels", "passed", "failed"]
RecallSource = Literal["request", "forecast", "validation", "proof", "halfway"]


class Expectation(Prospects):
    expected_recall: float
    expected_recall_from: RecallSource
    """`halfway`, from the target to 1, is an assumption that sizes the sample when nothing is known."""
    expected_precision: float | None = None
    """Null unless the design samples the production."""


class Circumstances(ResponseModel):
    """Facts about the frozen sets that bear on how far to trust the claim."""

    found_copies: int
    """Of the documents coded relevant, those whose text repeats that of another of them."""
    found_without_text: int
    discarded_without_text: int
    replaced_documents: int
    """How often an import had replaced a document of the corpus."""
    family_members: int = 0
    """Under `include_family`, the produced documents that are not coded relevant themselves."""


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
    precision: PrecisionBound | None = None
    """Null before the verdict, and unless the design samples the production."""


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
    """Of all the documents in scope."""
    scope: DisclosedScope | None = None
    """As at the draw. Null for a review that had always covered the whole corpus."""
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
    """Documents that count as found, but that another validation of the review has labelled not relevant."""
    stale: bool
    stale_reasons: list[str]
    other_validations: list[OtherValidation]
    """Every other validation on the corpus, of any review, oldest first."""
    draws_on_copies: int
    """This tenant's validations on other corpora with exactly the same IDs, deleted ones included."""
    restores: list[DisclosedRestore] = []
    """Each time that the corpus was restored from an archive, oldest first."""
    proof_rounds: int = 0
    """The random rounds that the review's running proof has drawn."""
    removals: list[DisclosedRemoval] = []
    """Of documents from the corpus, before or after the draw."""
    software_version: str
    ids_url: str
    population_url: str
    report_url: str


class ValidationFindings(ValidationRecord):
    labeled: int
    awaiting_second_look: int = 0
    """How many of them must be read again. `ids?second_look=true` lists them."""
    progress: SequentialProgress | None
    hindsight: Hindsight | None


class ValidationResponse(ValidationFindings):
    statement: str
    """The claim in words."""
    cautions: list[str]
    """What a reader of the claim should also be told."""
