"""Where the relevant documents lie among the unread, drawn from what a sample allows. Arguments are trusted.

The unread documents form a queue, best score first. A sampled document's depth is the number of them that
outscore it. docs/forecasts.md describes the model, and benchmarks/forecasts.py measures its error.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, logsumexp

from labelplan.stats.coding_errors import CodingErrors, hit_rate
from labelplan.stats.gain_curves import Queue
from labelplan.stats.posterior import DRAWS, draw_from_grid
from labelplan.stats.totals import Floats

_STEPS, _GRID = 100, 31
# Of the relevant documents trained on, this share counts as standing ahead of the queue.
_HEAD_START = 0.4
# The prior on how steeply the log odds of relevance fall along the queue: a median, and a spread of its log.
_SLOPE, _SLOPE_SPREAD = 1.5, 0.7
# A stretch of the queue departs from the curve as far as its own hits outweigh this many imagined ones.
_CURVE_PRIOR = 2
# The odds of passing a document that is not relevant fall as (relevant documents trained on) ** -exponent.
_LEARNING, _LEARNING_SPREAD, _WASTE_SPREAD = 1.0, 0.4, 0.4
_NEIGHBOURS = 30
# Earlier reads followed a ranking that has changed since.
_LONGEST_DRY_SPELL = 100
# The prior chance that relevant documents have been taken from the queue by other means than their rank.
_SEARCHED = 0.005


@dataclass(frozen=True, slots=True)
class PlacedSample:
    """A probability sample, placed in the queue by a model that did not train on it."""

    depths: Floats
    relevant: NDArray[np.bool_]
    final: NDArray[np.bool_]
    weights: Floats
    fresh: NDArray[np.bool_]
    """It marks those that had no label at the draw. Only they stand for unread documents."""
    found_since: int
    """It counts the documents coded relevant in its population since the draw, its own hits included."""
    dry_spell: int = 0
    """So many ranked reads have followed the last hit. They stand for the head of the queue."""


def draw_queue(
    sample: PlacedSample,
    unread: int,
    trained: int,
    errors: CodingErrors,
    precision: Floats,
    *,
    retraining: bool,
) -> Queue:
    """`trained` relevant documents have trained the model. The draws never vary."""
    if not unread:
        return Queue(*np.zeros((3, DRAWS, 1)))
    rng = np.random.default_rng(0)
    edges = np.unique(np.round(np.geomspace(1, unread + 1, _STEPS))) - 1
    sizes = np.diff(edges)
    ahead = _HEAD_START * trained + 1
    height = -logit((edges[:-1] + sizes / 2 + ahead) / (unread + 2 * ahead))
    counts = _counts(sample, edges)
    pairs, pair_of = np.unique([errors.miss_rate, errors.false_hit_rate], axis=1, return_inverse=True)
    rates = np.empty((DRAWS, len(sizes)))
    for index, (m, f) in enumerate(pairs.T):
        fitted = _draw_rates(rng, height, sizes, counts, m, f, int((pair_of == index).sum()))
        rates[pair_of == index] = _with_departures(rng, fitted, height, counts, m, f)

    expected_hits = sample.found_since * precision, rates @ sizes * (1 - errors.miss_rate)
    relevant = rng.binomial(sizes.astype(int), rates * _share_left(rng, sample, *expected_hits)[:, None])
    missed = rng.binomial(relevant, errors.miss_rate[:, None])
    gained = relevant.cumsum(axis=1)
    others = unread - gained[:, -1:]
    passed = (edges[1:] - gained) / np.maximum(others, 1)
    odds_ratio = np.exp(rng.normal(0, _WASTE_SPREAD, (DRAWS, 1)))
    if retraining:
        exponent = rng.normal(_LEARNING, _LEARNING_SPREAD, (DRAWS, 1)).clip(0)
        odds_ratio = odds_ratio * (1 + gained / (trained + 1)) ** -exponent
    passed = np.maximum.accumulate(passed * odds_ratio / (1 - passed + passed * odds_ratio), axis=1)
    return Queue(relevant + np.diff(passed, prepend=0) * others, relevant.astype(float), missed.astype(float))


def _counts(sample: PlacedSample, edges: Floats) -> Floats:
    """Count the sample by (final, relevant, step). Those ahead of the queue say nothing about it."""
    queued = np.flatnonzero(sample.fresh & (sample.depths > 0))
    queued = queued[np.argsort(sample.depths[queued], kind="stable")]
    # Weights that differ by depth alone cannot bias a rate at one depth. So they are compared only among
    # neighbours, and scaled there to add up to the effective sample size (Kish).
    weights = sample.weights[queued]
    group = np.arange(len(queued)) // _NEIGHBOURS
    effective = weights * (np.bincount(group, weights) / np.bincount(group, weights**2))[group]
    step = np.searchsorted(edges, sample.depths[queued]) - 1
    counts = np.zeros((2, 2, len(edges) - 1))
    np.add.at(
        counts, (sample.final[queued].astype(int), sample.relevant[queued].astype(int), step), effective
    )
    counts[0, 0, 0] += min(sample.dry_spell, _LONGEST_DRY_SPELL)
    return counts


def _draw_rates(
    rng: np.random.Generator, height: Floats, sizes: Floats, counts: Floats, m: float, f: float, draws: int
) -> Floats:
    """Draw rates by step from the posterior of a logistic regression on `height`.

    A first pass with miss rate `m` and false hit rate `f` made the labels that are not final.
    """

    def rates(log_slope: Floats, level: Floats) -> Floats:
        shape = np.exp(log_slope)[..., None] * height
        # A level is the log of the queue's mean odds, which the slope leaves alone.
        shape -= logsumexp(shape, axis=-1, b=sizes / sizes.sum(), keepdims=True)
        p: Floats = expit(shape + level[..., None]).clip(1e-300, 1 - 1e-15)
        return p

    def log_posterior(log_slopes: Floats, levels: Floats) -> Floats:
        p = rates(log_slopes[:, None], levels)
        # Jeffreys's prior on a count keeps a sample without hits from proving zero.
        total: Floats = (
            np.log(p @ sizes) / 2 - ((log_slopes[:, None] - np.log(_SLOPE)) / _SLOPE_SPREAD) ** 2 / 2
        )
        for (others, hits), q in zip(counts, (hit_rate(p, m, f), p), strict=True):
            total += (
                np.log(q[..., hits > 0]) @ hits[hits > 0] + np.log1p(-q[..., others > 0]) @ others[others > 0]
            )
        return total

    spans = [np.log(_SLOPE) + _SLOPE_SPREAD * np.array([-3, 3]), np.array([np.log(0.1 / sizes.sum()), 12])]
    return rates(*draw_from_grid(rng, log_posterior, spans, _GRID, draws))


def _with_departures(
    rng: np.random.Generator, rates: Floats, height: Floats, counts: Floats, m: float, f: float
) -> Floats:
    """Scale each stretch of the queue by its true hits over those expected (a gamma-Poisson update)."""
    stretch = np.floor(height.max() - height).astype(int)
    members = np.equal.outer(stretch, np.arange(stretch.max() + 1))
    first_pass, final = counts
    hits = final[1] + first_pass[1] * (1 - m) * rates / hit_rate(rates, m, f)
    expected = rates * (final.sum(axis=0) + (1 - m) * first_pass.sum(axis=0))
    departure = rng.gamma(_CURVE_PRIOR + hits @ members, 1 / (_CURVE_PRIOR + expected @ members))
    return np.asarray(rates * departure[:, stretch]).clip(max=1)


def _share_left(
    rng: np.random.Generator, sample: PlacedSample, found_since: Floats, expected: Floats
) -> Floats:
    """Return less than 1 where the `expected` and those found are more than the sample's own total allows.

    A search for key words takes relevant documents out of the queue, but not out of the sample.
    """
    weights = sample.weights[sample.fresh & sample.relevant]
    variance = weights @ (weights - 1) + sample.weights.max() ** 2
    shares = np.linspace(1, 0, 21)
    excess = np.maximum(found_since[:, None] + np.outer(expected, shares) - weights.sum(), 0)
    prior = np.where(shares == 1, 1 - _SEARCHED, _SEARCHED / 20)
    chances = np.log(prior) - excess**2 / (2 * (variance + expected[:, None]))
    left: Floats = shares[(chances + rng.gumbel(size=chances.shape)).argmax(axis=1)]
    return left
