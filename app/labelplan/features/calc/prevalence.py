"""After sampling: limits on a rate, from one sample or from strata."""

from dataclasses import asdict
from typing import Literal

from labelplan import stats
from labelplan.certification import wording
from labelplan.features.calc.schemas import BetaPrior, Claim, Positive, Question, Strata, Whole, unsampled
from labelplan.kit.schemas import OpenRate, ResponseModel, example
from labelplan.stats.inputs import Sides
from labelplan.stats.intervals import IntervalMethod
from labelplan.stats.strata import StratifiedMethod


class IntervalRequest(Question):
    model_config = example({"hits": 25, "sample": 250, "population": 1_000})

    hits: Whole
    sample: Positive
    population: Positive | None = None
    """Without it, the population counts as unlimited."""
    sides: Sides = "two"
    method: IntervalMethod = "exact"
    prior: BetaPrior = BetaPrior()
    measure: Literal["prevalence", "error_rate"] = "prevalence"
    """Whether a hit is a relevant document or a classifier's error. It changes only the statement."""


class RateLimits(ResponseModel):
    estimate: float
    low: float
    high: float
    count_estimate: float | None
    count_low: int | None
    """In documents; null without a population."""
    count_high: int | None


class IntervalResponse(Claim, RateLimits):
    pass


def interval(request: IntervalRequest) -> IntervalResponse:
    result = stats.interval(
        request.hits,
        request.sample,
        request.population,
        confidence=request.confidence,
        sides=request.sides,
        method=request.method,
        prior=(request.prior.alpha, request.prior.beta),
    )
    lead = wording.assurance(request.confidence, result.guarantee, result.method)
    if request.method == "bayesian":
        lead = f"With {wording.given(request.confidence)} probability under {request.prior}"
    quality = "relevant" if request.measure == "prevalence" else "misclassified"
    return IntervalResponse(
        **asdict(result),
        sides=request.sides,
        confidence=request.confidence,
        statement=f"{lead}, {_share(result, request.sides)} are {quality}, {wording.trusting_labels()}.",
    )


class StratifiedRequest(Question):
    model_config = example(
        {
            "strata": [
                {"name": "Finance", "population": 1_000, "sample": 250, "hits": 25},
                {"name": "Operations", "population": 10_000, "sample": 2_500, "hits": 25},
                {"name": "Legal", "population": 9_000, "sample": 2_250, "hits": 112},
            ],
            "threshold": 0.02,
        }
    )

    strata: Strata
    sides: Sides = "two"
    method: StratifiedMethod | None = None
    """By default `auto`: the proved bound that suits the sizes. `gamma` and `wald` are approximate."""
    threshold: OpenRate | None = None
    """Marks the strata whose upper limit is under this rate."""
    simultaneous: bool = False
    """Widen the strata's own intervals so that all of them hold together."""


class StratumLimits(RateLimits):
    name: str | None
    sampled: bool
    """If not, the limits are 0 and 1 and the estimate is only their midpoint."""
    below_threshold: bool | None


class StratifiedResponse(Claim, RateLimits):
    strata: list[StratumLimits]
    simultaneous: bool


def stratified(request: StratifiedRequest) -> StratifiedResponse:
    counts, level, sides = [stratum.count() for stratum in request.strata], request.confidence, request.sides
    overall = stats.stratified(counts, confidence=level, sides=sides, method=request.method or "auto")
    own = stats.stratum_intervals(
        counts,
        confidence=level,
        sides=sides,
        simultaneous=request.simultaneous,
        method="wald" if request.method == "wald" else "exact",
    )
    strata = [
        StratumLimits(
            **asdict(limits),
            name=stratum.name,
            sampled=stratum.sample > 0,
            below_threshold=None if request.threshold is None else limits.high < request.threshold,
        )
        for stratum, limits in zip(request.strata, own, strict=True)
    ]
    allowance = unsampled(request.strata)
    caveat = "each stratum's interval holds on its own"
    if request.method == "wald":
        caveat = "the strata's intervals are approximate too"
    elif request.simultaneous:
        caveat = "the strata's intervals hold together"
    return StratifiedResponse(
        **asdict(overall),
        strata=strata,
        simultaneous=request.simultaneous,
        sides=sides,
        confidence=level,
        statement=f"{wording.assurance(level, overall.guarantee, overall.method)}, "
        f"{_share(overall, sides)} are relevant{allowance and f', {allowance}'}, "
        f"{wording.trusting_labels()}; {caveat}.",
    )


def _share(result: stats.Interval, sides: Sides) -> str:
    share = f"{wording.limits(result.low, result.high, sides)} of the documents"
    if result.count_low is None or result.count_high is None:
        return share
    counts = {
        "two": f"{result.count_low:,} to {result.count_high:,}",
        "lower": f"{result.count_low:,} or more",
        "upper": f"{result.count_high:,} or fewer",
    }
    return f"{share} ({counts[sides]})"
