"""What recall can be claimed, and what sample would prove a target."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from labelplan import stats
from labelplan.certification import wording
from labelplan.certification.validation.bounds import allowing_for
from labelplan.certification.validation.protocol import Sensitivity, apparent_target
from labelplan.features.calc.schemas import (
    Claim,
    NamedCount,
    Positive,
    Question,
    SampleCount,
    Strata,
    Whole,
    unsampled,
)
from labelplan.kit.schemas import Number, OpenRate, Rate, ResponseModel, example
from labelplan.stats.inputs import Sides
from labelplan.stats.recall import RateMethod, SampledMethod

# Reviewing further is shown as finding these shares of what is expected to be missed.
_FURTHER = (0.25, 0.5, 0.75)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


OneOrMore = Annotated[Strata, BeforeValidator(_listed, json_schema_input_type=NamedCount | Strata)]


class RecallQuestion(Question):
    sides: Sides = "lower"
    target: OpenRate | None = None
    """Given this, the answer says whether the lower limit reaches it."""
    sensitivity: Sensitivity = 1
    """The share of the missed documents that the sample's readers recognise, at least."""


class ElusionRecall(RecallQuestion):
    """The relevant documents found are known; the discard pile was sampled."""

    model_config = example(
        {
            "design": "elusion",
            "found": 8_000,
            "discarded": {"population": 900_000, "sample": 2_400, "hits": 3},
        }
    )

    design: Literal["elusion"]
    found: Whole
    discarded: OneOrMore
    produced: Positive | None = None
    """The documents among which the `found` lie. It adds precision to the answer."""
    method: RateMethod | SampledMethod = "exact"


class PrevalenceRecall(RecallQuestion):
    """The whole corpus was sampled."""

    model_config = example(
        {
            "design": "prevalence",
            "found": 2_200,
            "prevalence": {"population": 60_000, "sample": 10_000, "hits": 500},
        }
    )

    design: Literal["prevalence"]
    found: Whole
    """Relevant documents found outside the sample."""
    prevalence: SampleCount
    produced: Positive | None = None
    method: RateMethod = "exact"


class SampledRecall(RecallQuestion):
    """Both sides were sampled, each perhaps in strata."""

    model_config = example(
        {
            "design": "sampled",
            "produced": [{"population": 50_000, "sample": 400, "hits": 240}],
            "discarded": [{"population": 950_000, "sample": 2_400, "hits": 12}],
        }
    )

    design: Literal["sampled"]
    produced: OneOrMore
    discarded: OneOrMore
    method: SampledMethod = "exact"
    """`wald` and `webber` are approximate, for matching another party's figures."""


RecallRequest = Annotated[ElusionRecall | PrevalenceRecall | SampledRecall, Field(discriminator="design")]


class RecallResponse(Claim):
    estimate: float
    low: float
    high: float
    found_low: int
    missed_estimate: float
    missed_low: int
    missed_high: int
    """With `found` known, `low` is found_low / (found_low + missed_high). Otherwise each holds on its own."""
    elusion: stats.Interval | None
    """The share of the discard pile that is relevant."""
    precision: stats.Interval | None
    meets_target: bool | None


def recall(request: RecallRequest) -> RecallResponse:
    level, sides = request.confidence, request.sides
    scope = caveat = ""
    if isinstance(request, SampledRecall):
        produced, discarded = (
            [each.count() for each in side] for side in (request.produced, request.discarded)
        )
        result = stats.recall_from_samples(
            produced, discarded, confidence=level, sides=sides, method=request.method
        )
        caveat = unsampled([*request.produced, *request.discarded])
    else:
        options = request.model_dump(include={"confidence", "sides", "method", "produced"})
        if isinstance(request, ElusionRecall):
            result = stats.recall_from_elusion(
                request.found, [each.count() for each in request.discarded], **options
            )
            caveat = unsampled(request.discarded)
        else:
            result = stats.recall_from_prevalence(request.found, request.prevalence.count(), **options)
            scope = " outside the sample"
    target = request.target and apparent_target(request.target, request.sensitivity)
    meets_target = None if target is None else result.proves(target)
    result = allowing_for(result, request.sensitivity)
    # An estimate that rests on unsampled documents is a guess, and not one to quote.
    aside = caveat or f"estimate {wording.about(result.estimate)}"
    return RecallResponse(
        **asdict(result),
        meets_target=meets_target,
        sides=sides,
        confidence=level,
        statement=f"{wording.assurance(level, result.guarantee, result.method)}, the review found "
        f"{wording.limits(result.low, result.high, sides)} of the relevant documents{scope} "
        f"({aside}), {wording.trusting_labels(request.sensitivity)}.",
    )


class RecallPlanRequest(Question):
    model_config = example({"found": 8_000, "discarded": 900_000, "target": 0.75, "expected_recall": 0.9})

    found: Positive
    discarded: Whole
    """Every document not coded relevant."""
    target: OpenRate
    expected_recall: Rate
    """What you believe recall to be. It sets the size, and has no bearing on whether a pass is valid."""
    power: OpenRate = 0.8
    """The chance of passing that you want, if `expected_recall` is right."""
    attempts: Annotated[int, Field(ge=1, le=100), Number] = 1
    """How many validations you may run. The chance of error is split over them."""
    sensitivity: Sensitivity = 1
    """As you will give it to `recall`. The chance of passing holds even if the readers miss nothing."""


class FurtherReview(ResponseModel):
    """Finding `more_found` first pays if it takes fewer reads than `documents_saved`."""

    more_found: int
    expected_recall: float
    size: int
    max_hits: int
    documents_saved: int


class RecallPlanResponse(Claim):
    size: int
    """0 if the discard pile is too small to put recall under the target."""
    max_hits: int
    power: float
    false_pass: float
    """The highest chance that one attempt passes when recall is under the target."""
    expected_missed: int
    failing_missed: int
    """The fewest missed documents that put recall under the target."""
    confidence_per_attempt: float
    """Pass it as `confidence` to `recall`."""
    review_further: list[FurtherReview]


def recall_plan(request: RecallPlanRequest) -> RecallPlanResponse:
    level = stats.confidence_per_attempt(request.confidence, request.attempts)
    apparent = apparent_target(request.target, request.sensitivity)

    def plan_after(more: int, expected: float) -> stats.RecallPlan:
        found, pile = request.found + more, request.discarded - more
        return stats.recall_plan(found, pile, apparent, expected, power=request.power, confidence=level)

    plan, further = plan_after(0, request.expected_recall), []
    for more in (
        sorted({round(share * plan.expected_missed) for share in _FURTHER} - {0}) if plan.size else []
    ):
        expected = (request.found + more) / (request.found + plan.expected_missed)
        later = plan_after(more, expected)
        further.append(
            FurtherReview(
                more_found=more,
                expected_recall=expected,
                size=later.size,
                max_hits=later.max_hits,
                documents_saved=plan.size - later.size,
            )
        )
    target = wording.given(request.target)
    statement = (
        f"Recall is at least {target} even if every discarded document is relevant, so no sample is needed."
    )
    if plan.size:
        tries = f" over at most {request.attempts} attempts" if request.attempts > 1 else ""
        allowed = f"at most {plan.max_hits:,}" if plan.max_hits else "none that is"
        statement = (
            f"If a random sample of {plan.size:,} of the {request.discarded:,} discarded documents holds "
            f"{allowed} relevant, recall is at least {target} with "
            f"{wording.given(request.confidence)} confidence{tries}, "
            f"{wording.trusting_labels(request.sensitivity)}; at a true recall of "
            f"{wording.about(request.expected_recall)}, the chance of that is {wording.at_least(plan.power)}."
        )
    return RecallPlanResponse(
        **asdict(plan),
        confidence_per_attempt=level,
        review_further=further,
        method="exact",
        sides="lower",
        guarantee="exact",
        confidence=request.confidence,
        statement=statement,
    )
