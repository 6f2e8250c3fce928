"""What the service says of a proof, and the report that `labelplan verify` checks."""

import hashlib
import json
from datetime import datetime
from typing import Literal

from pydantic import PositiveInt

from labelplan.certification.proof.rounds import RoundProtocol, Value
from labelplan.certification.removals import DisclosedRemoval
from labelplan.certification.restores import DisclosedRestore
from labelplan.certification.scopes import DisclosedScope
from labelplan.kit.schemas import OpenRate, Rate, ResponseModel

Status = Literal["open", "proved"]


class ProofTerms(ResponseModel):
    target_recall: OpenRate
    target_precision: OpenRate | None
    confidence: OpenRate
    sensitivity: Rate
    """The share of missed documents that the final reader is assumed to recognise."""
    second_look: bool


class ProvedRate(ResponseModel):
    estimate: float | None
    """Null until a round has counted. It is no part of the claim: it trusts the ranking, so it runs high if
    relevant documents look like any other."""
    low: float
    """Holds at the proof's confidence, together with every other limit that the proof has ever given."""


class Production(ResponseModel):
    documents: int
    """In scope."""
    produced: int
    """Of those, coded relevant."""
    recall: ProvedRate
    precision: ProvedRate
    missed_high: int
    """The most relevant documents that can be unproduced, by the final reader's judgement."""


class Group(Production):
    value: str
    """Empty for a blank cell."""


class EarlierCoding(Production):
    ledger_position: int
    groups: list[Group] | None


class WithFamilies(Production):
    statement: str


class RecallIfMissed(ResponseModel):
    share: float
    """Of the missed documents, not recognised by the final reader."""
    low: float


class Claim(Production):
    """All of it but the estimates can be verified offline."""

    status: Status
    final_labels: int
    final_outside_rounds: int
    """Final labels on documents that no random round drew."""
    neutral: int
    """Final labels that settle nothing. Their documents take their worst values."""
    recall_if_reader_misses: list[RecallIfMissed]
    statement: str


class Range(ResponseModel):
    low: float
    expected: float
    high: float


class Remaining(ResponseModel):
    """A forecast, whose ranges hold about four times in five."""

    labels: Range
    final_share: float
    cost: Range | None
    """Null unless the proof has `costs`."""


class NextBatch(ResponseModel):
    """Other batches that are still out may change it."""

    step: Literal["read", "check", "confirm", "round", "second_look"]
    needs_final: bool


class LabelCosts(ResponseModel):
    first_pass: float
    final: float
    currency: str = ""


class OpenRound(ResponseModel):
    number: int
    size: int
    unlabeled: int
    """Its documents that await a final label."""
    second_looks: int
    """Its hits that await a second one."""
    commitment: str


class Milestone(ResponseModel):
    rounds: int
    """That had counted."""
    labels: int
    """Lines in the review's ledger."""
    produced: int
    recall_low: float


class OtherTest(ResponseModel):
    kind: Literal["proof", "validation"]
    id: str
    review_id: str
    review_name: str
    target_recall: float
    created_at: datetime


class Disclosures(ResponseModel):
    other_tests: list[OtherTest]
    """The corpus's validations, and its other proofs that have drawn a round."""
    on_other_corpora: int
    """The same, on other corpora of the account that have or had the same IDs."""
    restores: list[DisclosedRestore] = []
    """Each time that the corpus was restored from an archive, oldest first."""
    produced_copies: int
    """Produced documents whose text another produced one has too."""
    replaced_documents: int
    """Since the first round, by imports."""
    removals: list[DisclosedRemoval]

    @property
    def tests(self) -> int:
        return len(self.other_tests) + self.on_other_corpora


class ProofResponse(Claim, ProofTerms):
    id: str
    review_id: str
    corpus_id: str
    corpus_version: int
    ledger_position: int
    costs: LabelCosts | None
    cautions: list[str]
    disclosures: Disclosures
    scope: DisclosedScope | None = None
    """Null for a review that has always covered the whole corpus."""
    rounds_counted: int
    open_round: OpenRound | None
    history: list[Milestone]
    """The limit as each round was drawn, and now."""
    remaining: Remaining
    next_batch: NextBatch | None
    """Null once the target is proved."""
    groups: list[Group] | None = None
    """With `by`: the 200 commonest values of that field."""
    earlier: EarlierCoding | None = None
    """With `ledger_position`: the same evidence on the coding as it stood then."""
    with_families: WithFamilies | None = None
    """With `include_family`: the same evidence on the production with its families."""
    report_url: str
    population_url: str
    created_at: datetime


class RoundDocument(ResponseModel):
    id: str
    stratum: PositiveInt
    readings: list[Value]
    """Its final labels since the draw, oldest first. A withdrawal, or its loss unread, is neutral."""


class RoundReport(RoundProtocol):
    commitment: str
    nonce: str
    corpus_version: int
    ledger_position: int
    created_at: datetime
    counted: bool
    errors: int
    penalty: float
    draw: list[RoundDocument]
    """In the order of reading."""


class TermsChange(ProofTerms):
    rounds_drawn: int
    created_at: datetime


class ProofReport(ProofResponse):
    corpus_name: str
    review_name: str
    generated_at: datetime
    generated_by: str
    """The version of labelplan that wrote this report."""
    digest: str = ""
    """SHA-256 of all the other fields but `generated_at`. The printed report shows it too."""
    coding_hash: str
    """Binds the report to the scope and the labels in the `/population` download."""
    terms_history: list[TermsChange]
    rounds: list[RoundReport]

    def compute_digest(self) -> str:
        content = self.model_dump(mode="json", exclude={"generated_at", "digest"})
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
