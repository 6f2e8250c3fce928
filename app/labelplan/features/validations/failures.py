"""What failed validations hold against the next draw. A new review or another design does not escape them."""

from collections.abc import Set
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.validation.protocol import InheritedDraw, ValidationTerms
from labelplan.certification.validation.verdicts import Verdict, counts_of
from labelplan.core.blobs import Blobs
from labelplan.errors import Conflict
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.schemas import ValidationRequest
from labelplan.stats.strata import total
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation

# To get under this, a review must produce a tenth more, or give up a tenth of its recall.
_SAME_PRODUCTION = 0.9


@dataclass(frozen=True)
class Failure:
    validation: Validation
    verdict: Verdict
    kept: int
    """How many of its produced documents the next draw counts as found."""
    overlap: float


def overlap(ours: Set[str], theirs: Set[str]) -> float:
    """Of the documents in either, the share in both. A privilege review within a production stays low."""
    shared = len(ours & theirs)
    return shared / (len(ours) + len(theirs) - shared)


def on_corpus(db: Session, blobs: Blobs, review: Review, ours: Set[str]) -> list[Failure]:
    """`ours` are the documents that the next draw counts as found."""
    of_corpus = select(Validation).where(Validation.corpus_id == review.corpus_id).order_by(Validation.id)
    failed = [each for each in db.scalars(of_corpus) if each.verdict and each.verdict["status"] == "failed"]
    failures = []
    for each in failed:
        theirs = FrozenSets(blobs, each).produced()
        verdict = Verdict.model_validate(each.verdict)
        failures.append(Failure(each, verdict, len(ours & theirs), overlap(ours, theirs)))
    return failures


def inherited(failures: list[Failure], review: Review, request: ValidationRequest) -> list[InheritedDraw]:
    """Other reviews' draws that could have proved this target for the same production, and did not."""
    return [
        InheritedDraw(id=draw.id, **dict(draw.protocol))
        for each in failures
        if (draw := each.validation).review_id != review.id
        and each.overlap >= _SAME_PRODUCTION
        and request.target_recall <= draw.provenance["plan"]["best_low"]
        and _falls_short(each.verdict, request)
    ]


def _falls_short(verdict: Verdict, request: ValidationRequest) -> bool:
    is_imprecise = verdict.precision is not None and verdict.precision.low < (request.target_precision or 0)
    return is_imprecise or verdict.recall.low < request.target_recall


def refuse_padding(failures: list[Failure], review: Review, terms: ValidationTerms) -> None:
    """A design that does not sample the production may not assume what another has disproved."""
    if terms.samples_production:
        return
    for each in failures:
        if each.validation.review_id != review.id and each.overlap < _SAME_PRODUCTION:
            continue
        if not each.verdict.wrongly_produced:
            continue
        # Only a label that says so counts as not relevant.
        tallies = [
            seen.model_copy(update={"positive": seen.sample - seen.negative}) for seen in each.verdict.counts
        ]
        most = total(counts_of(tallies).produced, float(each.validation.protocol.error), "upper").high
        if each.kept > most:
            raise Conflict(
                f"design: `{terms.design}` takes every produced document to be relevant, but by the "
                f"validation {each.validation.id} at least {each.kept - most:,} of them are not. Correct "
                "their coding, or leave `design` out.",
                code="production-not-all-relevant",
                values={"validation_id": each.validation.id, "false_hits": int(each.kept - most)},
            )
