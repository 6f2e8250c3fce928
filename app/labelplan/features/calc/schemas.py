"""What the calculators' requests and answers have in common."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from labelplan import stats
from labelplan.certification import wording
from labelplan.errors import InvalidInput
from labelplan.kit.schemas import Body, Name, Number, OpenRate, ResponseModel
from labelplan.stats.inputs import MAX_POPULATION, MAX_STRATIFIED_SAMPLE, Guarantee, Sides

MAX_STRATA = 2_000

Whole = Annotated[int, Field(ge=0, le=MAX_POPULATION), Number]
Positive = Annotated[int, Field(ge=1, le=MAX_POPULATION), Number]
Money = Annotated[float, Field(gt=0, le=1e15), Number]
Factor = Annotated[float, Field(ge=0.01, le=1e6), Number]


class Question(Body):
    confidence: OpenRate = 0.95
    """From 0.5 to 0.999999999."""


class Claim(ResponseModel):
    method: str
    sides: Sides
    """Which limits carry the confidence. On the other side stands what is certain."""
    guarantee: Guarantee
    """`exact` and `conservative` hold the confidence for every population; `approximate` may not."""
    confidence: float
    statement: str
    """The answer in one sentence, with limits rounded outwards."""


class SampleCount(Body):
    """`hits` relevant documents in a random `sample` drawn from `population` documents."""

    population: Whole
    sample: Whole
    hits: Whole

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.count()
        return self

    def count(self) -> stats.Count:
        return stats.Count(self.population, self.sample, self.hits)


class NamedCount(SampleCount):
    name: Name | None = None


class BetaPrior(Body):
    """For `bayesian`: as if `alpha` relevant and `beta` other documents had been seen. 1 and 1 is uniform."""

    alpha: Annotated[float, Field(ge=0.1, le=100_000), Number] = 1
    beta: Annotated[float, Field(ge=0.1, le=100_000), Number] = 1

    def __str__(self) -> str:
        return f"a Beta({self.alpha:g}, {self.beta:g}) prior"


class RateFields(Body):
    hourly_rate: Factor = 60
    """What an hour of review costs, in any one currency."""
    currency: Annotated[str, Field(max_length=4)] = ""
    """Its symbol or code, such as $ or CHF, for the statements and the printed plan."""
    expert_hourly_rate: Factor | None = None
    """For samples, training, checks and proofs. By default, `hourly_rate`."""
    documents_per_hour: Factor = 45
    pace_spread: Annotated[float, Field(ge=0, le=0.9), Number] = 1 / 9
    """How far the pace may differ either way. The defaults give 40 to 50 documents an hour."""
    reviewers: Annotated[int, Field(ge=1, le=10**6), Number] = 1
    hours_per_day: Annotated[float, Field(ge=0.1, le=24), Number] = 8

    def rates(self) -> stats.Rates:
        return stats.Rates(**self.model_dump(include=set(RateFields.model_fields) - {"currency"}))

    def money(self, amount: float, places: int = 0) -> str:
        gap = "\N{NO-BREAK SPACE}" if self.currency[-1:].isalpha() else ""
        return f"{self.currency}{gap}{amount:,.{places}f}"

    def price(self, amount: float) -> str:
        """A price has cents, and up to four decimals if they state it exactly, such as 0.125."""
        exact = (places for places in (2, 3, 4) if math.isclose(round(amount, places), amount))
        return self.money(amount, next(exact, 2 if amount >= 0.1 else 4))


def _distinct(items: list[Any]) -> list[Any]:
    first: dict[str, int] = {}
    for index, name in enumerate(item.name for item in items):
        if name is not None and first.setdefault(name, index) != index:
            raise InvalidInput(
                f"items {first[name]} and {index} have the same name; merge or rename them",
                code="same-name",
                values={"first": first[name], "second": index},
            )
    return items


DistinctNames = AfterValidator(_distinct)


def check_work(samples: Sequence[tuple[int | None, int]]) -> None:
    """Refuse (population, sample) pairs whose limits would take long. A census costs nothing."""
    if (
        sum(min(sample, population - sample) for population, sample in samples if population)
        > MAX_STRATIFIED_SAMPLE
    ):
        raise ValueError(f"the samples may hold {MAX_STRATIFIED_SAMPLE:,} documents in all, censuses apart")


def _usable(strata: list[NamedCount]) -> list[NamedCount]:
    check_work([(stratum.population, stratum.sample) for stratum in strata])
    return strata


Strata = Annotated[
    list[NamedCount], Field(min_length=1, max_length=MAX_STRATA), DistinctNames, AfterValidator(_usable)
]


def unsampled(strata: Iterable[SampleCount]) -> str:
    """The clause that a statement owes to strata from which nothing was drawn; empty if there are none."""
    count = sum(stratum.population for stratum in strata if not stratum.sample)
    return f"allowing for anything among the {wording.documents(count)} in unsampled strata" if count else ""
