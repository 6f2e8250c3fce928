"""A lower limit on recall from all strata at once, which spends the chance of error only once.

Outcomes are ordered by a statistic, and a population is ruled out if an outcome as good as the one seen is
too rare under it (Buehler 1957). Only populations within a box of exact limits are tried (Berger and Boos
1994). docs/formulas.md has the proof. Arguments are trusted.

An *error* is a produced document that is not relevant, or a discarded one that is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, ndtri

from labelplan.stats import hypergeometric
from labelplan.stats.inputs import Count
from labelplan.stats.totals import Floats, pooled_mean

Integers = NDArray[np.int64]

# Time and memory multiply by the grid's length with each axis.
_MAX_AXES = 3
# The share of the chance of error that the box spends.
_BOX_SHARE = 0.02
# Grid steps across the box. The most thinly sampled axis moves the limit most, so it gets the fine ones.
_STEPS, _FINE_STEPS, _BIN_STEPS = 56, 224, 84
# Strata are pooled only if counting all at their largest weight overstates their size by no more than this.
_MAX_EXCESS = 0.1
# The discarded strata are cut in two only if that lowers the excess by more than this.
_CUT_GAIN = 0.02


@dataclass(frozen=True)
class _Axis:
    """A partly sampled stratum, or several of one side whose errors are counted together."""

    strata: Sequence[Count]
    is_produced: bool

    @property
    def population(self) -> int:
        return sum(each.population for each in self.strata)

    @property
    def sample(self) -> int:
        return sum(each.sample for each in self.strata)

    @property
    def errors(self) -> int:
        hits = sum(each.hits for each in self.strata)
        return self.sample - hits if self.is_produced else hits

    @property
    def weight(self) -> float:
        return max(each.population / each.sample for each in self.strata)

    def grid(self, box_level: float, steps: int) -> tuple[Integers, Integers, Floats]:
        """Cut the errors that the population may hold into cells, and those of a sample into bins.

        Return each cell's most errors, each bin's fewest, and the chance of each bin at each cell's fewest
        errors (cells × bins). Both roundings can only lower the limit.
        """
        N, n, x, w = self.population, self.sample, self.errors, self.weight
        is_pooled = len(self.strata) > 1
        z = -float(ndtri(box_level))
        unread = 1.0 if is_pooled else 1 - n / N
        # The box's width on the scale of `_lattice`, which does not depend on the errors.
        width = z * math.sqrt(unread / n)
        if is_pooled:
            low = math.floor(w * pooled_mean(x, n, box_level, upper=False))
            high = math.floor(w * min(pooled_mean(x, n, box_level, upper=True), n) + 1e-4)
        else:
            low = hypergeometric.lower_limit(x, N, n, box_level)
            high = hypergeometric.upper_limit(x, N, n, box_level)
        cells = _lattice(low, high, n * w, width / steps)
        most = np.append(cells[1:] - 1, high)

        # Outcomes that are remote under every cell join the first or the last bin.
        ends = np.minimum(np.array([low, high]) / w, n)
        reach = z * (np.sqrt(ends * (1 - ends / n) * unread) + 1)
        first = max(math.floor(ends[0] - reach[0]), 1)
        last = min(math.ceil(ends[1] + reach[1]), n)
        starts = _lattice(first, last, n, width / min(steps, _BIN_STEPS))
        if is_pooled:
            cdf = _pooled_cdf(starts - 1, cells / w, n)
            most = self._most_errors(most)
        else:
            cdf = hypergeometric.cdf_table(starts - 1, N, cells, n)
        return np.minimum(most, N - n + x), np.append(0, starts), np.diff(cdf, prepend=0, append=1)

    def _most_errors(self, scaled: Integers) -> Integers:
        """Return the most errors for which ⌊weight × a sample's expected errors⌋ is `scaled`.

        They fill the most thinly sampled strata, which come first.
        """
        N, n = np.cumsum([(0, 0), *((each.population, each.sample) for each in self.strata)], axis=0).T
        filled = np.interp((scaled + 1) / self.weight, n, N)
        return np.minimum(scaled, np.floor(filled + 1e-4).astype(np.int64))


def lower_limit(produced: Sequence[Count], discarded: Sequence[Count], a: float) -> float | None:
    """Return the limit, or None if the sizes alone rule this method out: too many strata, sampled unalike.

    A stratum read in full is counted exactly, and an unsampled one is taken to hold nothing but errors.
    """
    sides = ((produced, True), (discarded, False))
    axes = [_Axis([each], is_produced) for side, is_produced in sides for each in side if each.is_partial]
    if len(axes) > _MAX_AXES:
        axes = [axis for side, is_produced in sides for axis in _pooled(side, is_produced)]
    if not 0 < len(axes) <= _MAX_AXES:
        return None
    found = sum(each.hits for each in produced if not each.is_partial)
    missed = sum(each.population - each.sample + each.hits for each in discarded if not each.is_partial)
    box_level = _BOX_SHARE * a / (2 * len(axes))
    thinnest = max(axes, key=lambda axis: axis.weight)
    grids = [axis.grid(box_level, _FINE_STEPS if axis is thinnest else _STEPS) for axis in axes]
    cells, bins, chances = zip(*grids, strict=True)

    observed = _statistic(axes, np.ix_(*([axis.errors] for axis in axes)), found, missed, a)
    p_values = (_statistic(axes, np.ix_(*bins), found, missed, a) <= observed).astype(float)
    for table in chances:
        p_values = np.tensordot(p_values, table, (0, 1))
    plausible = p_values >= (1 - _BOX_SHARE) * a * (1 - 1e-9)

    A, B = np.array(float(found)), np.array(float(missed))
    for axis, errors in zip(axes, np.ix_(*cells), strict=True):
        if axis.is_produced:
            A = A + (axis.population - errors)
        else:
            B = B + errors
    # If no cell is plausible, this is the first: the box's best corner.
    worst = np.unravel_index((B / np.maximum(A, 1e-9) * plausible).argmax(), plausible.shape)
    A, B = (np.broadcast_to(each, plausible.shape)[worst] for each in (A, B))
    return float(A / max(A + B, 1))


def _statistic(
    axes: Sequence[_Axis], errors: Sequence[Integers], found: int, missed: int, a: float
) -> Floats:
    """Return an approximate upper limit on missed / found. The proof needs only that no error lowers it."""
    spare = max((axis.weight for axis in axes if not axis.is_produced), default=0.0)
    A, variance_A = np.array(float(found)), np.array(0.0)
    B, variance_B = np.array(missed + spare), np.array(spare**2)
    for axis, count in zip(axes, errors, strict=True):
        w = axis.population / axis.sample
        if axis.is_produced:
            A = A + w * (axis.sample - count)
            variance_A = variance_A + w * (w - 1) * count
        else:
            B = B + w * count
            variance_B = variance_B + w * (w - 1) * count
    produced = found + sum(axis.population for axis in axes if axis.is_produced)
    A = np.maximum(A, 1e-9)
    B = np.maximum(B, 1e-9)
    # (B + z √variance) / A, in place: this array holds every outcome.
    limit: Floats = B**2 * (variance_A / (A * max(produced, 1)))
    limit += variance_B
    np.sqrt(limit, out=limit)
    limit *= -float(ndtri(a))
    limit += B
    limit /= A
    return limit


def _pooled(strata: Sequence[Count], is_produced: bool) -> list[_Axis]:
    """Pool the strata that were sampled at nearly one rate: the produced on one axis, the others on two."""
    partial = sorted(
        (each for each in strata if each.is_partial), key=lambda each: each.sample / each.population
    )
    apart = [_Axis([each], is_produced) for each in partial]
    if len(partial) <= (1 if is_produced else 2):
        return apart
    N, n = np.array([(each.population, each.sample) for each in partial], dtype=float).T
    before = np.cumsum(n) - n
    # With a cut at each stratum: how much larger the side is if each part counts at its largest weight.
    excess = (before * N[0] / n[0] + (n.sum() - before) * N / n) / N.sum() - 1
    cut = int(excess.argmin())
    if is_produced or excess[0] - excess[cut] <= _CUT_GAIN:
        cut = 0
    if excess[cut] > _MAX_EXCESS:
        return apart
    return [_Axis(part, is_produced) for part in (partial[:cut], partial[cut:]) if part]


def _lattice(low: int, high: int, top: float, step: float) -> Integers:
    """Return `low` and the counts up to `high` at even steps of arcsin √(count / top)."""
    first, last = (math.asin(math.sqrt(min(count / top, 1))) / step for count in (low, high))
    if last - first >= high - low:
        return np.arange(low, high + 1)
    angles = step * np.arange(math.ceil(first), math.floor(last) + 1)
    counts = np.ceil(top * np.sin(angles) ** 2).astype(np.int64)
    return np.union1d(low, counts.clip(low, high))


def _pooled_cdf(errors: Integers, means: Floats, n: int) -> Floats:
    """Bound the cdf of pooled errors: the binomial one holds up to a unit under the mean (Hoeffding 1956)."""
    cdf = bdtr(errors, n, np.minimum(means / n, 1)[:, None])
    return np.where(errors <= means[:, None] - 1 - 1e-9, cdf, 1.0)
