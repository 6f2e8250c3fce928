"""Recall, the share of all relevant documents that a review found, from three sampling designs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from labelplan.errors import InvalidInput
from labelplan.stats import approximate, buehler
from labelplan.stats.inputs import Count, Guarantee, Sides, check_count, tail_level
from labelplan.stats.intervals import Interval, interval, rate_limits, whole_limits
from labelplan.stats.strata import StratifiedMethod, Total, total

RateMethod = Literal["exact", "wilson", "wald"]
SampledMethod = Literal["exact", "wald", "webber"]

# Where the sides are bounded apart, the produced one gets this share of the chance of error.
_PRODUCED_SHARE = 0.2
# A lower limit on recall rests on an upper limit on the documents missed.
_OPPOSITE: dict[Sides, Sides] = {"two": "two", "lower": "upper", "upper": "lower"}


@dataclass(frozen=True, slots=True)
class Recall:
    """Limits on recall, and on the relevant documents found and missed. With nothing found, `low` is 0."""

    estimate: float
    low: float
    high: float
    found_low: int
    missed_estimate: float
    missed_low: int
    missed_high: int
    elusion: Interval | None
    precision: Interval | None
    method: str
    guarantee: Guarantee

    def proves(self, target: float) -> bool:
        # Both are correctly rounded ratios, so a limit that equals the target compares as equal.
        return self.low >= target


def recall_from_elusion(
    found: int,
    discarded: Count | Sequence[Count],
    *,
    confidence: float = 0.95,
    sides: Sides = "lower",
    method: RateMethod | SampledMethod = "exact",
    produced: int | None = None,
) -> Recall:
    """Return found / (found + K_U), from a sample of the discard pile. The sample's hits count as missed.

    `produced`, the number of documents among which the `found` lie, adds precision.
    """
    check_count("found", found)
    strata = [discarded] if isinstance(discarded, Count) else discarded
    _check_population("discarded", strata)
    precision = _precision(found, produced)
    if method == "webber":
        counted = [Count(found, found, found)]
        recall = recall_from_samples(counted, strata, confidence=confidence, sides=sides, method=method)
        return replace(recall, precision=precision)
    opposite = _OPPOSITE[sides]
    if method != "exact" and len(strata) == 1:
        N, n, x = strata[0].population, strata[0].sample, strata[0].hits
        rate = interval(x, n, N, confidence=confidence, sides=opposite, method=method)
        missed = Total(N, rate.estimate * N, rate.count_low or 0, rate.count_high or 0, method)
    elif method == "wilson":
        raise InvalidInput("method wilson takes one discarded count. Leave method out for strata.")
    else:
        missed = total(
            strata, tail_level(confidence, sides), opposite, "wald" if method == "wald" else "auto"
        )
    return recall_of(known(found), missed, missed.as_interval(), precision)


def recall_from_prevalence(
    found: int,
    prevalence: Count,
    *,
    confidence: float = 0.95,
    sides: Sides = "lower",
    method: RateMethod = "exact",
    produced: int | None = None,
) -> Recall:
    """Return found / (K_U - x), from a sample of the whole corpus. `found` leaves out the sample."""
    check_count("found", found)
    check_count("sample", prevalence.sample, least=1)
    N, n, x = prevalence.population, prevalence.sample, prevalence.hits
    low, high = rate_limits(x, n, N, tail_level(confidence, sides), method)
    if method == "exact":
        fewest, most = whole_limits(low * N - x, high * N - x, 0, N - n)
    else:  # The customary approximation applies the rate to the documents outside the sample.
        fewest, most = whole_limits(low * (N - n), high * (N - n), 0, N - n)
    fewest, most = (0 if sides == "lower" else fewest), (N - n if sides == "upper" else most)
    if found > most:
        raise InvalidInput(
            f"The counts conflict: `found` is {found:,}, but the sample allows at most {most:,} relevant "
            "documents outside itself. Check that `found` leaves out the sample's hits and that both were "
            "coded to the same standard, or sample the discard pile and use the elusion design."
        )
    expected = min(max((N - n) * x / n, fewest, found), most)
    missed = Total(N - n, expected - found, max(fewest - found, 0), most - found, method)
    return recall_of(known(found), missed, None, _precision(found, produced))


def recall_from_samples(
    produced: Sequence[Count],
    discarded: Sequence[Count],
    *,
    confidence: float = 0.95,
    sides: Sides = "lower",
    method: SampledMethod = "exact",
) -> Recall:
    """Bound recall from independent samples of both sides, each of which may be stratified.

    The limits on the documents found and missed each hold on their own, so `low` can exceed their ratio.
    """
    _check_population("produced", produced)
    _check_population("discarded", discarded)
    a = tail_level(confidence, sides)
    each: StratifiedMethod = "wald" if method == "wald" else "auto"
    found = total(produced, a, sides, each)
    missed = total(discarded, a, _OPPOSITE[sides], each)
    own = recall_of(found, missed, missed.as_interval(), found.as_interval() if found.population else None)
    if method != "exact":
        low, high = (approximate.wald if method == "wald" else approximate.webber)(produced, discarded, a)
        return _with_limits(replace(own, method=method, guarantee="approximate"), low, high, sides)
    if sum(stratum.is_partial for stratum in (*produced, *discarded)) <= 1:
        return replace(own, method="exact", guarantee="exact")
    # The upper limit is one less the lower limit on the share that was missed.
    lowest = buehler.lower_limit(produced, discarded, a) if sides != "upper" else 0.0
    least_missed = buehler.lower_limit(discarded, produced, a) if sides != "lower" else 0.0
    if lowest is not None and least_missed is not None:
        own = replace(own, method="buehler", guarantee="conservative")
        return _with_limits(own, lowest, 1 - least_missed, sides)
    a_produced, a_discarded = split_level(produced, discarded, a)
    found = total(produced, a_produced, sides)
    missed = total(discarded, a_discarded, _OPPOSITE[sides])
    return recall_of(found, missed, own.elusion, own.precision, method="two-sample")


def split_level(produced: Sequence[Count], discarded: Sequence[Count], a: float) -> tuple[float, float]:
    """Return a tail level for each side, such that both limits hold with a chance of 1 - a."""
    if not all(any(stratum.is_partial for stratum in side) for side in (produced, discarded)):
        # A side that was read in full cannot err, so the other has all of `a`.
        return a, a
    a_produced = _PRODUCED_SHARE * a
    return a_produced, (a - a_produced) / (1 - a_produced)


def _with_limits(recall: Recall, low: float, high: float, sides: Sides) -> Recall:
    """Replace the limits that were asked for. On the other side stands what is certain."""
    low = recall.low if sides == "upper" else min(low, recall.estimate)
    high = recall.high if sides == "lower" else max(high, recall.estimate)
    return replace(recall, low=low, high=high)


def known(count: int) -> Total:
    return Total(count, count, count, count, "exact")


def recall_of(
    found: Total,
    missed: Total,
    elusion: Interval | None,
    precision: Interval | None,
    method: str | None = None,
) -> Recall:
    """Recall rises with the documents found and falls with those missed, so limits carry over."""
    low = found.low / (found.low + missed.high) if found.low else 0.0
    high = found.high / (found.high + missed.low) if missed.low else 1.0
    estimate = found.estimate / (found.estimate + missed.estimate) if found.estimate else 0.0
    return Recall(
        estimate=min(max(estimate, low), high),
        low=low,
        high=high,
        found_low=found.low,
        missed_estimate=missed.estimate,
        missed_low=missed.low,
        missed_high=missed.high,
        elusion=elusion,
        precision=precision,
        method=method or missed.method,
        guarantee="conservative" if method else missed.guarantee,
    )


def _check_population(name: str, strata: Sequence[Count]) -> None:
    check_count(f"The total population of {name}", sum(stratum.population for stratum in strata))


def _precision(found: int, produced: int | None) -> Interval | None:
    if produced is None:
        return None
    check_count("produced", produced, least=max(found, 1))
    return Total(produced, found, found, found, "exact").as_interval()
