"""Limits that hold whatever a sample's open documents, unlabelled or neutral, turn out to be."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from labelplan import stats
from labelplan.stats.inputs import Sides


def with_open(counts: Sequence[stats.Count], open_counts: Sequence[int]) -> list[stats.Count]:
    """As if every open document were relevant."""
    return [replace(each, hits=each.hits + more) for each, more in zip(counts, open_counts, strict=True)]


def overall(
    counts: Sequence[stats.Count], open_counts: Sequence[int], confidence: float, sides: Sides
) -> stats.Interval:
    """The estimate is that of the hits so far."""
    least = stats.stratified(counts, confidence=confidence, sides=sides)
    if not any(open_counts):
        return least
    most = stats.stratified(with_open(counts, open_counts), confidence=confidence, sides=sides)
    lowest = _lowest(counts, open_counts, least, confidence, sides) if least.method == "pooled" else least
    return replace(
        least, low=lowest.low, count_low=lowest.count_low, high=most.high, count_high=most.count_high
    )


def _lowest(
    counts: Sequence[stats.Count],
    open_counts: Sequence[int],
    least: stats.Interval,
    level: float,
    sides: Sides,
) -> stats.Interval:
    """One more hit in a stratum that was read almost in full can lower the pooled limit a little.

    The fall is greatest in the most heavily sampled strata and shrinks with each hit, so hits are tried in
    that order until the limit rises.
    """
    trial = list(counts)
    sampled = [index for index, each in enumerate(counts) if each.sample < each.population]
    for index in sorted(sampled, key=lambda index: -counts[index].sample / counts[index].population):
        for _ in range(open_counts[index]):
            trial[index] = replace(trial[index], hits=trial[index].hits + 1)
            limits = stats.stratified(trial, confidence=level, sides=sides, method="pooled")
            if limits.low > least.low:
                return least
            least = limits
    return least


def by_stratum(
    counts: Sequence[stats.Count], open_counts: Sequence[int], confidence: float, sides: Sides, together: bool
) -> list[stats.Interval]:
    limits = partial(stats.stratum_intervals, confidence=confidence, sides=sides, simultaneous=together)
    least = limits(counts)
    most = limits(with_open(counts, open_counts)) if any(open_counts) else least
    return [replace(a, high=b.high, count_high=b.count_high) for a, b in zip(least, most, strict=True)]
