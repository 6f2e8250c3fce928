"""How well a ranking concentrates relevant documents: rate, lift and cumulative gain by score band."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.stats.hypergeometric import binomial_lower, binomial_upper
from labelplan.stats.inputs import check_count, check_sample, tail_level
from labelplan.stats.intervals import rate_limits
from labelplan.stats.recall import recall_of
from labelplan.stats.strata import Total, total_of_arrays
from labelplan.stats.totals import Floats


@dataclass(frozen=True, slots=True)
class Band:
    """Give `population` where each band was sampled on its own; leave it out for one simple random sample."""

    sample: int
    hits: int
    population: int | None = None
    min_score: float | None = None

    def __post_init__(self) -> None:
        check_count("sample", self.sample, least=1)
        check_sample(self.hits, self.sample, self.population)


@dataclass(frozen=True, slots=True)
class Estimate:
    estimate: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class LiftRow:
    """`depth` and `gain` are the shares of all documents, and of the relevant ones, down to this band.

    `lift` is the band's rate over the overall rate. Its limits allow for the error in both.
    """

    band: Band
    documents: float
    depth: float
    rate: Estimate
    lift: Estimate
    gain: Estimate


def bands_from_scores(scores: Sequence[float], relevant: Sequence[bool], count: int = 10) -> list[Band]:
    """Cut a simple random sample into equal bands, highest score first. Equal scores stay together."""
    check_count("bins", count, least=1)
    values = np.asarray(scores, dtype=float)
    if len(values) != len(relevant) or not len(values) or not np.isfinite(values).all():
        raise InvalidInput("scores and relevant must be of the same length, with a finite score each.")
    order = np.argsort(-values)
    return _cut(values[order], np.asarray(relevant, dtype=bool)[order], np.ones(len(order)), count)


def _cut(scores: Floats, hits: NDArray[np.bool_], weights: Floats, count: int) -> list[Band]:
    """Cut documents in descending order of score into bands of equal weight."""
    last = np.searchsorted(weights.cumsum() / weights.sum(), np.arange(1, count + 1) / count - 1e-9)
    ends = np.unique(np.searchsorted(-scores, -scores[last], side="right")).tolist()
    lowest = [float(scores[end - 1]) if np.isfinite(scores[end - 1]) else None for end in ends]
    return [
        Band(end - start, int(hits[start:end].sum()), min_score=score)
        for (start, end), score in zip(pairwise([0, *ends]), lowest, strict=True)
    ]


def lift_table(
    bands: Sequence[Band], population: int | None = None, *, confidence: float = 0.95
) -> list[LiftRow]:
    """One row a band, highest score first. Each interval is two-sided and holds on its own.

    `population` scales one simple random sample up to the corpus.
    """
    a = tail_level(confidence, "two")
    n, x = np.array([(band.sample, band.hits) for band in bands], dtype=float).reshape(-1, 2).T
    if not x.sum():
        raise InvalidInput(
            "Lift needs at least one hit. Enlarge the sample until it holds relevant documents."
        )
    sized = [band.population for band in bands if band.population is not None]
    if sized and (len(sized) < len(bands) or population is not None):
        raise InvalidInput("Give population for every band, or once for the whole sample, but not both.")
    check_sample(0, int(n.sum()), sum(sized) or population)
    N = np.array(sized, dtype=float) if sized else n * (population or n.sum()) / n.sum()
    relevant = N * x / n
    mean, method = float(relevant.sum() / N.sum()), "auto"
    if sized:
        whole = total_of_arrays(N, n, x, a / 2, "two").as_interval()
        overall, method = Estimate(mean, whole.low, whole.high), whole.method
    else:
        overall = _binomial(mean, float(n.sum()), a / 2)

    # Two independent limits at level `each` hold together at 1 - a. One choice of bound serves every cut.
    each = a / (1 + (1 - a) ** 0.5)

    def relevant_in(part: slice) -> Total:
        return total_of_arrays(N[part], n[part], x[part], each, "two", method if len(N[part]) > 2 else "auto")

    def gain(top: int) -> Estimate:
        if top == len(bands):
            return Estimate(1.0, 1.0, 1.0)
        if sized:
            limits = recall_of(relevant_in(slice(top)), relevant_in(slice(top, None)), None, None)
            return Estimate(limits.estimate, limits.low, limits.high)
        # The hits are themselves a simple random sample of the relevant documents.
        return _binomial(float(x[:top].sum() / x.sum()), float(x.sum()), a)

    rows = []
    for index, band in enumerate(bands):
        rate = _rate(band, a)
        lift = _lift(_rate(band, a / 2), overall, float(N.sum() / N[index]) if sized else math.inf)
        depth = min(float(N[: index + 1].sum() / N.sum()), 1.0)
        rows.append(LiftRow(band, float(N[index]), depth, rate, lift, gain(index + 1)))
    return rows


def _binomial(rate: float, n: float, a: float) -> Estimate:
    return Estimate(rate, binomial_lower(rate * n, n, a), binomial_upper(rate * n, n, a))


def _rate(band: Band, a: float) -> Estimate:
    low, high = rate_limits(band.hits, band.sample, band.population, a, "exact")
    return Estimate(min(max(band.hits / band.sample, low), high), low, high)


def _lift(rate: Estimate, overall: Estimate, most: float) -> Estimate:
    """Each limit given has half the error allowed. `most` is the lift of a band that holds every hit."""
    estimate = rate.estimate / overall.estimate
    high = min(rate.high / max(overall.low, 1e-300), most)
    return Estimate(estimate, min(rate.low / overall.high, estimate), max(high, estimate))


def weighted_lift_table(
    scores: Floats, relevant: NDArray[np.bool_], weights: Floats, count: int, confidence: float
) -> list[LiftRow]:
    """Bands of equal weight, from a sample of any design that holds a hit. Arguments are trusted.

    Limits are Clopper-Pearson at the effective sample size (Kish): approximate unless the weights are equal.
    """
    a = tail_level(confidence, "two")
    order = np.argsort(-scores)
    hits, weights = relevant[order], weights[order]

    def share(among: Floats, marked: NDArray[np.bool_], level: float = a) -> Estimate:
        effective_size = float(among.sum() ** 2 / (among @ among))
        return _binomial(float(among[marked].sum() / among.sum()), effective_size, level)

    overall = share(weights, hits, a / 2)
    rows, end = [], 0
    for band in _cut(scores[order], hits, weights, count):
        start, end = end, end + band.sample
        rate, wider = (share(weights[start:end], hits[start:end], level) for level in (a, a / 2))
        gain = share(weights[hits], np.flatnonzero(hits) < end) if end < len(hits) else Estimate(1, 1, 1)
        documents = float(weights[start:end].sum())
        lift = _lift(wider, overall, float(weights.sum()) / documents)
        rows.append(LiftRow(band, documents, float(weights[:end].sum() / weights.sum()), rate, lift, gain))
    return rows
