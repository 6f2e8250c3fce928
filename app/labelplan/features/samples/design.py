"""How many documents each stratum gives, and which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan import stats
from labelplan.errors import InvalidInput
from labelplan.features.corpora.schemas import Population
from labelplan.features.samples.schemas import MAX_SIZE, Allocation, SampleRequest
from labelplan.kit.hashing import hashed_order
from labelplan.loadfiles import headers
from labelplan.tables.base import Json
from labelplan.tables.samples import Sample


@dataclass(frozen=True)
class Design:
    sizes: list[int]
    expected_margin: float
    simple_random_margin: float


def population_of(db: Session, corpus_id: str, request: SampleRequest) -> Population:
    if not request.disjoint:
        return request.population
    earlier = db.scalars(select(Sample.id).where(Sample.corpus_id == corpus_id).order_by(Sample.id))
    excluded = list(dict.fromkeys([*request.population.exclude_samples, *earlier]))
    return request.population.model_copy(update={"exclude_samples": excluded})


def plan(strata: Sequence[Json], request: SampleRequest) -> Design:
    """A stratum that has a `size` has given that many already, to the sample that is being extended."""
    population = sum(each["population"] for each in strata)
    drawn = sum(each.get("size", 0) for each in strata)
    if not population:
        raise InvalidInput("population: no document meets these conditions. Loosen them.")
    if request.size and request.size > population:
        raise InvalidInput(f"size: {request.size:,} is more than the population's {population:,} documents.")
    if request.size and request.size <= drawn:
        raise InvalidInput(f"size: the sample has {drawn:,} documents already. Give the new total.")
    allocation = request.allocation or Allocation(method="proportional")
    guesses = _guesses(strata, allocation, request.prevalence)
    if request.size is None and request.margin is None:
        design = _topped_up(strata, guesses, allocation, request)
    elif len(strata) == 1:
        design = _simple(population, guesses[0], request)
    else:
        design = _stratified(strata, guesses, allocation, request)
    if sum(design.sizes) <= drawn:
        raise InvalidInput(f"margin: the sample's {drawn:,} documents reach it already. Give a smaller one.")
    if sum(design.sizes) > MAX_SIZE:
        raise InvalidInput(f"margin: it takes over {MAX_SIZE:,} documents, the limit. Give a larger one.")
    return design


def _guesses(strata: Sequence[Json], allocation: Allocation, default: float) -> list[float]:
    names = [each["name"] for each in strata]
    known = {name.lower() for name in names}
    if unknown := [name[:60] for name in allocation.prevalence if name.strip().lower() not in known]:
        raise InvalidInput(
            f"allocation.prevalence: there is no stratum {unknown[0]!r}. They are {headers.listing(names)}."
        )
    given = {name.strip().lower(): rate for name, rate in allocation.prevalence.items()}
    return [given.get(name.lower(), default) for name in names]


def _simple(population: int, guess: float, request: SampleRequest) -> Design:
    level = request.confidence
    size = request.size or stats.sample_size(
        request.margin or 0, population, confidence=level, prevalence=guess
    )
    margin = stats.margin_of_error(size, population, confidence=level, prevalence=guess)
    return Design([size], margin, margin)


def _stratified(
    strata: Sequence[Json], guesses: Sequence[float], allocation: Allocation, request: SampleRequest
) -> Design:
    floors = [min(max(allocation.minimum, each.get("size", 0)), each["population"]) for each in strata]
    check_room(len(strata), sum(floors), request)
    allocated = stats.allocate(
        [
            stats.Stratum(each["population"], guess, minimum=floor)
            for each, guess, floor in zip(strata, guesses, floors, strict=True)
        ],
        size=request.size,
        margin=request.margin,
        method=allocation.method,
        confidence=request.confidence,
    )
    return Design(allocated.sizes, allocated.expected_margin, allocated.simple_random_margin)


def _topped_up(
    strata: Sequence[Json], guesses: Sequence[float], allocation: Allocation, request: SampleRequest
) -> Design:
    """The new strata are sampled at the old ones' overall rate, and the old ones stay as they are."""
    old = [each for each in strata if "size" in each]
    if len(old) == len(strata):
        raise InvalidInput("size: no document has joined the sample's population. Give `size` or `margin`.")
    rate = sum(each["size"] for each in old) / sum(each["population"] for each in old)
    sizes = [
        each.get("size") or min(max(round(rate * each["population"]), allocation.minimum), each["population"])
        for each in strata
    ]
    # With every stratum at its floor, the allocation has nothing left to choose but the margins.
    fixed = [each | {"size": size} for each, size in zip(strata, sizes, strict=True)]
    floorless = allocation.model_copy(update={"minimum": 1})
    return _stratified(fixed, guesses, floorless, request.model_copy(update={"size": sum(sizes)}))


def check_room(strata: int, fewest: int, request: SampleRequest) -> None:
    if request.size and request.size < fewest:
        raise InvalidInput(
            f"size: {strata:,} strata take at least {fewest:,} documents, since each must give some. Raise "
            'size, or make fewer strata; {"field": NAME, "top": 10} pools the rare values of a field.'
        )


def draw(
    ids: Sequence[str], places: NDArray[np.int32], seed: int, sizes: Sequence[int], skip: Sequence[int]
) -> NDArray[np.int64]:
    """Each stratum's `sizes` smallest hashes but for the first `skip`: places in `ids`, by hash."""
    order = hashed_order(ids, str(seed))
    strata, counts = places[order], np.bincount(places)
    rank = np.empty(len(ids), np.int64)
    rank[np.argsort(strata, kind="stable")] = np.arange(len(ids)) - np.repeat(
        counts.cumsum() - counts, counts
    )
    chosen: NDArray[np.int64] = order[(rank >= np.array(skip)[strata]) & (rank < np.array(sizes)[strata])]
    return chosen
