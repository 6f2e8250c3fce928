"""Before sampling: how many documents, and how many from each stratum."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from labelplan import stats
from labelplan.certification import wording
from labelplan.errors import InvalidInput
from labelplan.features.calc.schemas import (
    MAX_STRATA,
    BetaPrior,
    Claim,
    DistinctNames,
    Money,
    Positive,
    Question,
    Whole,
)
from labelplan.kit.schemas import Body, Name, Number, OpenRate, Rate, ResponseModel, example
from labelplan.stats.allocation import AllocationMethod
from labelplan.stats.inputs import Guarantee
from labelplan.stats.sizes import SIZE_METHODS, SizeMethod

_GUARANTEES: dict[SizeMethod, Guarantee] = {
    "exact": "exact",
    "clt": "approximate",
    "hoeffding": "conservative",
    "chernoff": "conservative",
    "bayesian": "approximate",
}


class SampleSizeRequest(Question):
    model_config = example({"margin": 0.02, "population": 60_000}, {"size": 1_500, "population": 60_000})

    margin: OpenRate | None = None
    """Half the interval's width, from 0.0005 to 0.5. Give this or `size`."""
    size: Positive | None = None
    """Give this to learn the margin that it buys."""
    population: Positive | None = None
    prevalence: Rate = 0.5
    """0.5 covers every outcome. A lower guess gives a smaller sample, and a wider margin if it proves low."""
    method: SizeMethod = "exact"
    prior: BetaPrior = BetaPrior()


class SampleSizeResponse(Claim):
    size: int
    margin: float
    alternatives: dict[SizeMethod, int]
    """The size by each method. Empty when `size` was given."""
    margins: dict[SizeMethod, float]
    """The margin by each method. Empty when `margin` was given."""


def sample_size(request: SampleSizeRequest) -> SampleSizeResponse:
    N, p, level = request.population, request.prevalence, request.confidence
    prior, method = (request.prior.alpha, request.prior.beta), request.method
    sizes, margins = {}, {}
    if request.margin is not None and request.size is None:
        for each in SIZE_METHODS:
            sizes[each] = stats.sample_size(
                request.margin, N, confidence=level, prevalence=p, method=each, prior=prior
            )
        size, margin, shown = sizes[method], request.margin, wording.given(request.margin)
    elif request.size is not None and request.margin is None:
        for each in SIZE_METHODS:
            margins[each] = stats.margin_of_error(
                request.size, N, confidence=level, prevalence=p, method=each, prior=prior
            )
        size, margin, shown = request.size, margins[method], wording.at_most(margins[method])
    else:
        raise InvalidInput("Give margin to get a size, or size to get a margin, but not both.")

    condition = "whatever the richness"
    if _GUARANTEES[method] == "approximate":
        basis = "the normal approximation" if method == "clt" else request.prior
        condition = f"by {basis} at a richness of {wording.given(p)}, which is no guarantee"
    elif method == "exact" and p != 0.5:
        condition = f"if at {'most' if p < 0.5 else 'least'} {wording.given(p)} of the sample is relevant"
    return SampleSizeResponse(
        size=size,
        margin=margin,
        alternatives=sizes,
        margins=margins,
        method=method,
        sides="two",
        guarantee=_GUARANTEES[method],
        confidence=level,
        statement=f"A random sample of {wording.documents(size)}{f' from {N:,}' if N else ''} gives a "
        f"margin of error of at most ±{shown} at {wording.given(level)} confidence, {condition}.",
    )


class StratumToSample(Body):
    name: Name
    population: Whole
    prevalence: Rate = 0.5
    """A guess. It steers `neyman`, and the margins reported."""
    cost: Annotated[float, Field(ge=1e-6, le=1e6), Number] = 1
    """Of labelling one document."""
    minimum: Positive = 2
    maximum: Positive | None = None
    deviation: Annotated[float, Field(ge=0, le=1e9), Number] | None = None
    """For `neyman`, a standard deviation to use in place of the one that `prevalence` implies."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.stratum()
        return self

    def stratum(self) -> stats.Stratum:
        return stats.Stratum(
            self.population, self.prevalence, self.cost, self.minimum, self.maximum, self.deviation
        )


class AllocationRequest(Question):
    model_config = example(
        {
            "strata": [
                {"name": "Finance", "population": 1_000, "prevalence": 0.1},
                {"name": "Operations", "population": 10_000, "prevalence": 0.01},
                {"name": "Legal", "population": 9_000, "prevalence": 0.05},
            ],
            "size": 400,
        }
    )

    strata: Annotated[list[StratumToSample], Field(min_length=1, max_length=MAX_STRATA), DistinctNames]
    size: Positive | None = None
    """Give one of `size`, `budget` and `margin`."""
    budget: Money | None = None
    margin: OpenRate | None = None
    method: AllocationMethod = "proportional"
    floor: Rate = 0.5
    """For `neyman`: no stratum's deviation counts as less than this share of the mean. 0 is the textbook."""


class StratumShare(ResponseModel):
    name: str
    size: int
    cost: float


class AllocationResponse(Claim):
    strata: list[StratumShare]
    size: int
    cost: float
    expected_margin: float
    """Half the width of what `stratified` will answer, if the guessed prevalences come true."""
    simple_random_margin: float
    """The same for an unstratified sample of this size."""
    normal_margin: float
    """The textbook approximation, for comparing with other tools."""


def allocation(request: AllocationRequest) -> AllocationResponse:
    result = stats.allocate(
        [stratum.stratum() for stratum in request.strata],
        **request.model_dump(include={"size", "budget", "margin", "method", "confidence", "floor"}),
    )
    return AllocationResponse(
        strata=[
            StratumShare(name=stratum.name, size=size, cost=size * stratum.cost)
            for stratum, size in zip(request.strata, result.sizes, strict=True)
        ],
        size=result.size,
        cost=result.cost,
        expected_margin=result.expected_margin,
        simple_random_margin=result.simple_random_margin,
        normal_margin=result.normal_margin,
        method=request.method,
        sides="two",
        guarantee="approximate",
        confidence=request.confidence,
        statement=f"Sampling {wording.documents(result.size)} in these shares is expected to give an overall "
        f"margin of error of ±{wording.at_most(result.expected_margin)} at "
        f"{wording.given(request.confidence)} confidence, against "
        f"±{wording.at_most(result.simple_random_margin)} for a simple random sample of the same size.",
    )
