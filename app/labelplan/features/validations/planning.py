"""The terms and sizes of a review's next validation. A preview, a submission and its job all come here."""

from collections.abc import Mapping

from sqlalchemy.orm import Session

from labelplan.certification.validation import sizing
from labelplan.certification.validation.protocol import Design, PlannedStratum, StratumName, ValidationTerms
from labelplan.certification.validation.schemas import (
    Expectation,
    RecallSource,
    ValidationPlan,
    ValidationRequest,
)
from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.reviews.attempts import declared
from labelplan.features.validations import failures
from labelplan.stats.certification import check_power
from labelplan.stats.inputs import as_written
from labelplan.tables.reviews import Review


def next_terms(
    db: Session, blobs: Blobs, review: Review, position: int, request: ValidationRequest
) -> ValidationTerms:
    """Return the terms of the next draw, for the review's coding at `position`."""
    confidence, attempts, draws = declared(db, review, request)
    failed = failures.on_corpus(db, blobs, review, position)
    failures.refuse_padding(failed, review, request)
    return ValidationTerms(
        design=request.design,
        target_recall=request.target_recall,
        declared_confidence=confidence,
        attempts=attempts,
        attempt=draws + 1,
        inherited=failures.inherited(failed, review, request),
    )


def populations_of(design: Design, documents: int, positive: int, negative: int) -> dict[StratumName, int]:
    if design == "blind":
        return {"produced": positive, "rejected": negative, "unreviewed": documents - positive - negative}
    return {"produced": positive, "discarded": documents - positive}


def plan(
    terms: ValidationTerms,
    populations: Mapping[StratumName, int],
    request: ValidationRequest,
    forecast: float | None,
) -> ValidationPlan:
    check_power(request.power)
    expected, source = _expected_recall(request, forecast)
    try:
        sizes = sizing.sizes_of(terms, populations, request.size, expected, request.power)
    except InvalidInput as error:
        if source != "forecast" or request.size:
            raise
        raise InvalidInput(
            f"{error.detail} That is the latest forecast; `expected_recall` or `size` overrides it."
        ) from None
    strata = [PlannedStratum(name=name, population=populations[name], size=sizes[name]) for name in sizes]
    prospects = sizing.prospects(terms, strata, expected)
    expectation = Expectation(**dict(prospects), expected_recall=expected, expected_recall_from=source)
    return ValidationPlan(**dict(terms), size=sum(sizes.values()), strata=strata, plan=expectation)


def _expected_recall(request: ValidationRequest, forecast: float | None) -> tuple[float, RecallSource]:
    if request.expected_recall:
        return request.expected_recall, "request"
    if forecast is not None:
        return forecast, "forecast"
    return float((1 + as_written(request.target_recall)) / 2), "halfway"
