"""What failed validations hold against the next draw. A new review or another design does not escape them."""

from collections.abc import Set
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.validation.protocol import InheritedDraw
from labelplan.certification.validation.schemas import ValidationRequest
from labelplan.certification.validation.verdicts import Verdict
from labelplan.core.blobs import Blobs
from labelplan.errors import Conflict
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import current_labels
from labelplan.features.validations.files import FrozenSets
from labelplan.stats import hypergeometric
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


def on_corpus(db: Session, blobs: Blobs, review: Review, position: int) -> list[Failure]:
    of_corpus = select(Validation).where(Validation.corpus_id == review.corpus_id).order_by(Validation.id)
    failed = [each for each in db.scalars(of_corpus) if each.verdict and each.verdict["status"] == "failed"]
    if not failed:
        return []
    ours = set(current_labels(db, review, position).ids_with(Code.POSITIVE))
    failures = []
    for each in failed:
        theirs = set(FrozenSets(blobs, each).stratum("produced"))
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
        and each.verdict.recall.low < request.target_recall <= draw.provenance["plan"]["best_low"]
    ]


def refuse_padding(failures: list[Failure], review: Review, request: ValidationRequest) -> None:
    """Only the blind design checks the production. The others may not assume what it has disproved."""
    if request.design == "blind":
        return
    for each in failures:
        if each.validation.review_id != review.id and each.overlap < _SAME_PRODUCTION:
            continue
        seen = each.verdict.counts[0]
        if not seen.negative:
            continue
        error = float(each.validation.protocol.error)
        most = hypergeometric.upper_limit(seen.sample - seen.negative, seen.population, seen.sample, error)
        if each.kept > most:
            raise Conflict(
                f"design: `{request.design}` takes every produced document to be relevant, but by the blind "
                f"validation {each.validation.id} at least {each.kept - most:,} of them are not. Correct "
                "their coding, or use `blind`."
            )
