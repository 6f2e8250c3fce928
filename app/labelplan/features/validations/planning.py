"""The terms and sizes of a review's next validation. A preview, a submission and its job all come here."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from labelplan.certification.validation.prospects import Expected, prospects
from labelplan.certification.validation.protocol import RULES, NamedStratum, ValidationTerms
from labelplan.certification.validation.schemas import Expectation, RecallSource
from labelplan.certification.validation.sizing import sized
from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.reviews.attempts import declared
from labelplan.features.validations import evidence, failures
from labelplan.features.validations.population import Population, population_of
from labelplan.features.validations.schemas import Evidence, SizedValidation, ValidationRequest
from labelplan.stats.certification import check_power
from labelplan.stats.inputs import as_written
from labelplan.stats.two_sided import DEFAULT_PRECISION
from labelplan.tables.reviews import Review

# A sample can estimate 0, but no plan can be made for it.
_LEAST_EXPECTED = 0.01


def next_draw(
    db: Session, blobs: Blobs, review: Review, snapshot: Snapshot, position: int, request: ValidationRequest
) -> tuple[SizedValidation, Population]:
    """Plan the next draw, for the review's coding at `position`."""
    confidence, attempts, draws = declared(db, review, request)
    population = population_of(db, review, snapshot, position, request)
    produced = population.produced
    failed = failures.on_corpus(db, blobs, review, set(snapshot.ids_at(produced)))
    terms = ValidationTerms(
        **request.model_dump(
            include={"design", "target_recall", "target_precision", "sensitivity", "second_look"}
        ),
        stratify_by=population.stratify_by,
        rules=RULES,
        declared_confidence=confidence,
        attempts=attempts,
        attempt=draws + 1,
        inherited=failures.inherited(failed, review, request),
    )
    failures.refuse_padding(failed, review, terms)
    known = evidence.latest_recall(db, blobs, review, snapshot, position)
    precision = evidence.latest_precision(db, review)
    if population.family_members:
        # The members that are not coded relevant are expected not to be.
        precision = min(precision or 1, DEFAULT_PRECISION * (1 - population.family_members / len(produced)))
    return plan(terms, population.strata, request, known, precision), population


def plan(
    terms: ValidationTerms,
    strata: Sequence[NamedStratum],
    request: ValidationRequest,
    known: Evidence | None = None,
    known_precision: float | None = None,
) -> SizedValidation:
    check_power(request.power)
    recall, source = _expected_recall(terms, request, known)
    expected = Expected(recall, _expected_precision(terms, request, known_precision))
    sized_for = expected
    is_rough = known is not None and source != "request" and (known.stale or source != "forecast")
    if is_rough and recall <= terms.apparent_target:
        # No size has the power, so the plan shows how low the chance is at the usual one.
        sized_for = expected._replace(recall=_halfway(terms.apparent_target))
    try:
        planned = sized(terms, strata, request.size, sized_for, request.power)
    except InvalidInput as error:
        if known is None or source == "request" or request.size:
            raise
        raise InvalidInput(
            f"{error.detail} That is by the latest {source}; `expected_recall` or `size` overrides it.",
            **error.members,
        ) from None
    expectation = Expectation(
        **dict(prospects(terms, planned, None if source == "halfway" else expected)),
        expected_recall=recall,
        expected_recall_from=source,
        expected_precision=expected.precision,
    )
    size = sum(each.size for each in planned)
    return SizedValidation(**dict(terms), size=size, strata=planned, plan=expectation, evidence=known)


def _expected_recall(
    terms: ValidationTerms, request: ValidationRequest, known: Evidence | None
) -> tuple[float, RecallSource]:
    halfway = _halfway(terms.apparent_target)
    if request.expected_recall:
        return request.expected_recall, "request"
    if known is None:
        return halfway, "halfway"
    # A sample without a hit, or much found since, would promise that nothing is missed. Only a forecast,
    # which plans on a cautious figure, is believed beyond the halfway mark.
    most = max(halfway, known.recall) if known.source == "forecast" else halfway
    return max(min(known.recall_now, most), _LEAST_EXPECTED), known.source


def _expected_precision(
    terms: ValidationTerms, request: ValidationRequest, known: float | None
) -> float | None:
    if not terms.samples_production:
        return None
    target = terms.target_precision or 0
    if request.expected_precision and request.expected_precision <= target and not request.size:
        raise InvalidInput(
            f"No sample can be expected to prove target_precision {target:g} when expected_precision is "
            f"{request.expected_precision:g}. Check the produced documents first, or lower the target.",
            code="precision-out-of-reach",
            values={"expected_precision": request.expected_precision, "target_precision": target},
        )
    assumed = max(DEFAULT_PRECISION, _halfway(target))
    return request.expected_precision or (
        assumed if known is None else max(min(known, assumed), _LEAST_EXPECTED)
    )


def _halfway(target: float) -> float:
    return float((1 + as_written(target)) / 2)
