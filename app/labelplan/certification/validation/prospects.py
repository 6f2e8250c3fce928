"""What a sample of given sizes can prove, known before it is drawn."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from labelplan.certification.validation.bounds import (
    Counts,
    falls_short,
    precision_bound,
    reaches_targets,
    recall_bound,
)
from labelplan.certification.validation.protocol import SIDES, PlannedStratum, ValidationTerms
from labelplan.kit.schemas import ResponseModel
from labelplan.stats import Count, failing_missed, hypergeometric, sequential_size
from labelplan.stats.search import last_holding

# The power is averaged over these quantiles of the errors in the production, paired in a scattered order
# with those in the pile's smaller side.
_PRODUCED_QUANTILES = (np.arange(8) + 0.5) / 8
_OTHER_QUANTILES = _PRODUCED_QUANTILES[[2, 7, 4, 1, 6, 3, 0, 5]]


class Expected(NamedTuple):
    recall: float
    precision: float | None
    """None if the design does not sample the production."""


class Prospects(ResponseModel):
    best_low: float
    """The bound if the sample shows no error at all."""
    can_pass: bool
    """False if even that would not reach the targets, or if the declared attempts are used up."""
    max_hits: int | None = None
    """Elusion: the most relevant documents that the sample may hold and still prove the target."""
    power: float | None = None
    """The chance of passing if recall and precision are as expected. Null if nothing tells the recall."""
    fewest_labels: int | None = None
    """Sequential: the labels that prove the target if none of them is relevant."""


def prospects(
    terms: ValidationTerms, strata: Sequence[PlannedStratum], expected: Expected | None
) -> Prospects:
    flawless = _counts(strata, {})
    is_provable = reaches_targets(terms, flawless)
    found = sum(each.population for each in flawless.produced)
    max_hits = power = fewest = None
    if is_provable and terms.design == "sequential":
        unread = Count(strata[-1].population, 0, 0)
        fewest = sequential_size(found, unread, terms.apparent_target, confidence=terms.level)
    elif is_provable and any(each.size for each in strata):
        power = power_of(terms, strata, expected) if expected else None
        if terms.design == "elusion" and not terms.stratify_by:
            max_hits = _most_hits(terms, strata, {}, "discarded")
    return Prospects(
        best_low=recall_bound(terms, flawless).low,
        can_pass=is_provable and terms.is_declared,
        max_hits=max_hits,
        power=power,
        fewest_labels=fewest,
    )


def power_of(terms: ValidationTerms, strata: Sequence[PlannedStratum], expected: Expected) -> float:
    """Return the chance of passing, if the missed documents are spread evenly over the discard pile.

    It is exact in the hits of the pile's largest side, and averaged over quantiles of the others' errors.
    """
    N, n = _by_side(strata)
    found = round(N["produced"] * (expected.precision or 1))
    pile = N.total() - N["produced"]
    missed = min(round(found * (1 - expected.recall) / expected.recall), pile)
    K = {side: round(missed * N[side] / max(pile, 1)) for side in N} | {"produced": N["produced"] - found}

    def cdf(side: str, errors: int) -> float:
        return hypergeometric.cdf(errors, N[side], K[side], n[side]) if n[side] else float(errors >= 0)

    def quantiles(side: str, levels: np.ndarray) -> list[int]:
        if not n[side]:
            return [0] * len(levels)
        first, weights = hypergeometric.weights(N[side], K[side], n[side])
        return [first + int(each) for each in np.searchsorted(weights.cumsum() / weights.sum(), levels)]

    def precision_slack(errors: int) -> float:
        return -1 if falls_short(precision_bound(terms, _counts(strata, {"produced": errors}))) else 1

    precise = 1.0
    if terms.target_precision:
        guess = n["produced"] * (1 - terms.target_precision)
        precise = cdf("produced", last_holding(precision_slack, -1, n["produced"], guess, guess**0.5))
    # Outside a blind design, the rejected side is empty.
    other, last = sorted(("rejected", SIDES[terms.design][-1]), key=N.__getitem__)
    wrong = quantiles("produced", _PRODUCED_QUANTILES * precise)
    points = Counter(zip(wrong, quantiles(other, _OTHER_QUANTILES), strict=True))
    chance = 0.0
    most = None
    for (produced, hits), weight in points.items():
        most = _most_hits(terms, strata, {"produced": produced, other: hits}, last, most)
        chance += cdf(last, most) * weight / len(wrong)
    return precise * chance


def _most_hits(
    terms: ValidationTerms,
    strata: Sequence[PlannedStratum],
    errors: Mapping[str, int],
    side: str,
    guess: int | None = None,
) -> int:
    """Return the most hits on `side` that prove the recall, given the others' errors; -1 if none does."""
    N, n = _by_side(strata)

    def slack(hits: int) -> float:
        recall = recall_bound(terms, _counts(strata, {**errors, side: hits}))
        margin = recall.low - terms.target_recall
        return margin if recall.reaches_target else min(margin, -1e-12)

    at_target = (
        n[side] * failing_missed(N["produced"], terms.apparent_target) / max(N.total() - N["produced"], 1)
    )
    return last_holding(slack, -1, n[side], at_target / 2 if guess is None else guess)


def _by_side(strata: Sequence[PlannedStratum]) -> tuple[Counter[str], Counter[str]]:
    """Return each side's population and sample."""
    N: Counter[str] = Counter()
    n: Counter[str] = Counter()
    for each in strata:
        N[each.side] += each.population
        n[each.side] += each.size
    return N, n


def _counts(strata: Sequence[PlannedStratum], errors: Mapping[str, int]) -> Counts:
    """Spread each side's errors evenly over its strata."""
    left = Counter(errors)
    _, room = _by_side(strata)
    produced, discarded = [], []
    for each in strata:
        own = round(left[each.side] * each.size / max(room[each.side], 1))
        left[each.side] -= own
        room[each.side] -= each.size
        if each.is_produced:
            produced.append(Count(each.population, each.size, each.size - own))
        else:
            discarded.append(Count(each.population, each.size, own))
    return Counts(produced, discarded)
