"""What a ranking is effective, and who should read each score band."""

import math
from typing import Annotated, Self

from pydantic import Field, StrictFloat, model_validator

from labelplan import stats
from labelplan.certification import wording
from labelplan.errors import InvalidInput
from labelplan.features.calc.schemas import (
    Claim,
    DistinctNames,
    Factor,
    Positive,
    Question,
    Whole,
    check_work,
)
from labelplan.kit.schemas import Body, Name, Number, Rate, ResponseModel, example
from labelplan.stats.lift import Estimate

_MAX_BANDS, _MAX_TIERS, _MAX_SCORED = 100, 10, 200_000


class ScoreBand(Body):
    name: Name | None = None
    sample: Positive
    hits: Whole
    population: Positive | None = None
    """Only where each band was sampled on its own."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        self.band()
        return self

    def band(self) -> stats.Band:
        return stats.Band(self.sample, self.hits, self.population)


class ScoredSample(Body):
    """A simple random sample, scored by a model that did not train on it."""

    scores: Annotated[list[StrictFloat], Field(min_length=1, max_length=_MAX_SCORED)]
    relevant: Annotated[list[bool], Field(min_length=1, max_length=_MAX_SCORED)]
    bins: Annotated[int, Field(ge=1, le=_MAX_BANDS), Number] = 10


class ReviewerTier(Body):
    name: Name
    hourly_rate: Annotated[float, Field(ge=0, le=1e6), Number]
    documents_per_hour: Factor = 45
    catch_rate: Rate = 1
    """Of the relevant documents that these reviewers read, the share that they code relevant."""
    capacity: Whole | None = None
    """The most documents that they can read."""


class LiftRequest(Question):
    model_config = example(
        {
            "bins": [{"sample": 500, "hits": hits} for hits in (98, 73, 42, 12, 7, 5, 4, 3, 4, 2)],
            "population": 50_000,
            "target_recall": 0.8,
            "tiers": [
                {"name": "Senior", "hourly_rate": 300, "catch_rate": 0.97, "capacity": 10_000},
                {"name": "Junior", "hourly_rate": 60, "catch_rate": 0.8},
            ],
        }
    )

    bins: Annotated[list[ScoreBand], Field(min_length=1, max_length=_MAX_BANDS), DistinctNames] | None = None
    """Highest score first. Give these or `scored`."""
    scored: ScoredSample | None = None
    population: Positive | None = None
    """The documents that one simple random sample was drawn from."""
    tiers: Annotated[list[ReviewerTier], Field(max_length=_MAX_TIERS), DistinctNames] = Field(
        default_factory=list
    )
    target_recall: Rate | None = None
    """With `tiers`: the recall that the cheapest assignment is expected to reach."""

    @model_validator(mode="after")
    def _usable(self) -> Self:
        check_work([(band.population, band.sample) for band in self.bins or []])
        return self


class LiftBand(ResponseModel):
    name: str
    min_score: float | None
    sample: int
    hits: int
    documents: float
    depth: float
    """The share of all documents in this band and those above it."""
    rate: Estimate
    lift: Estimate
    """The rate over the overall rate. Its limits allow for the error in both."""
    gain: Estimate
    """The share of all relevant documents in this band and those above it."""

    @classmethod
    def of(cls, row: stats.LiftRow, name: str) -> Self:
        return cls(
            name=name,
            min_score=row.band.min_score,
            sample=row.band.sample,
            hits=row.band.hits,
            documents=row.documents,
            depth=row.depth,
            rate=row.rate,
            lift=row.lift,
            gain=row.gain,
        )


class TierWork(ResponseModel):
    name: str
    bins: list[str]
    documents: float
    hours: float
    cost: float


class TierAssignment(ResponseModel):
    tiers: list[TierWork]
    unread: list[str]
    cost: float
    cost_floor: float
    """No assignment costs less. It is within 0.1% of `cost`, unless the search ran out of time."""
    expected_recall: float
    """From the estimated rates. Validate before claiming it."""


class LiftResponse(Claim):
    bins: list[LiftBand]
    assignment: TierAssignment | None


def lift(request: LiftRequest) -> LiftResponse:
    if request.bins and not request.scored:
        bands = [each.band() for each in request.bins]
        names = [each.name or str(number) for number, each in enumerate(request.bins, 1)]
    elif request.scored and not request.bins:
        bands = stats.bands_from_scores(request.scored.scores, request.scored.relevant, request.scored.bins)
        names = [str(number) for number in range(1, len(bands) + 1)]
    else:
        raise InvalidInput("Give either bins or scored.")
    rows = stats.lift_table(bands, request.population, confidence=request.confidence)
    # Limits hold only for a cut chosen without the hits, so the statement takes the top 3 bands in 10.
    top = math.ceil(3 * len(rows) / 10)
    told = rows[top - 1]
    return LiftResponse(
        bins=[LiftBand.of(row, name) for row, name in zip(rows, names, strict=True)],
        assignment=_assignment(request, rows, names) if request.tiers else None,
        method="stratified" if bands[0].population else "exact",
        sides="two",
        guarantee="conservative" if bands[0].population else "exact",
        confidence=request.confidence,
        statement=f"With {wording.given(request.confidence)} confidence, "
        f"{wording.limits(told.gain.low, told.gain.high, 'two')} of the relevant documents (estimate "
        f"{wording.about(told.gain.estimate)}) lie in the top {top} of {wording.counted(len(rows), 'band')}, "
        f"or about {wording.about(told.depth)} of all documents, taking the sample's labels as correct.",
    )


def _assignment(request: LiftRequest, rows: list[stats.LiftRow], names: list[str]) -> TierAssignment:
    if request.target_recall is None or not (request.population or rows[0].band.population):
        raise InvalidInput(
            "With tiers, give target_recall, and population for the whole or for each bin.",
            code="tiers-need-totals",
        )
    tiers = [stats.Tier(**tier.model_dump(exclude={"name"})) for tier in request.tiers]
    result = stats.assign_tiers(rows, tiers, request.target_recall)

    def bins_of(tier: int | None) -> list[str]:
        return [name for name, chosen in zip(names, result.tier_of_band, strict=True) if chosen == tier]

    return TierAssignment(
        tiers=[
            TierWork(
                name=tier.name,
                bins=bins_of(index),
                documents=round(result.documents[index]),
                hours=round(result.hours[index], 2),
                cost=round(result.costs[index], 2),
            )
            for index, tier in enumerate(request.tiers)
        ],
        unread=bins_of(None),
        cost=round(sum(result.costs), 2),
        cost_floor=round(result.cost_floor, 2),
        expected_recall=result.expected_recall,
    )
