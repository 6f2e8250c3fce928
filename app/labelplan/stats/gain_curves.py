"""Posterior predictive gain curves for the rest of a ranked review, given a sample. Arguments are trusted.

The unread documents form a queue, best score first. A sampled document's depth is the number of them that
outscore it. docs/forecasts.md describes the model, and benchmarks/forecasts.py measures its error.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit, logit, logsumexp

from labelplan.stats.totals import Floats

_DRAWS, _STEPS, _GRID = 400, 100, 41
# Of the relevant documents trained on, this share counts as standing ahead of the queue.
_HEAD_START = 0.4
# The prior on how steeply the log odds of relevance fall along the queue: a median, and a spread of its log.
_SLOPE, _SLOPE_SPREAD = 1.5, 0.7
# A stretch of the queue departs from the curve as far as its own hits outweigh this many imagined ones.
_CURVE_PRIOR = 2
# The odds of passing a document that is not relevant fall as (relevant documents trained on) ** -exponent.
_LEARNING, _LEARNING_SPREAD, _WASTE_SPREAD = 1.0, 0.4, 0.4
_NEIGHBOURS = 30
# The prior chance that relevant documents have been taken from the queue by other means than their rank.
_SEARCHED = 0.005


@dataclass(frozen=True, slots=True)
class PlacedSample:
    """A probability sample, placed in the queue by a model that did not train on it."""

    depths: Floats
    relevant: NDArray[np.bool_]
    weights: Floats
    fresh: NDArray[np.bool_]
    """Which had no label when it was drawn. Only those stand for unread documents."""
    found_since: int
    """In its population since it was drawn, its own hits included."""


@dataclass(frozen=True, slots=True)
class GainCurves:
    """Both arrays are (draws, steps): after `reads` more documents, `found` relevant ones are in hand."""

    reads: Floats
    found: Floats

    @property
    def relevant(self) -> Floats:
        return self.found[:, -1]

    def found_after(self, reads: Floats) -> Floats:
        """A row for each curve, and a column for each of `reads`."""
        return np.array([np.interp(reads, *curve) for curve in zip(self.reads, self.found, strict=True)])

    def reads_until(self, found: Floats) -> Floats:
        """For each curve, the reads that bring its own `found` in all; infinite if there are not so many."""
        rows = np.arange(len(found))
        step = (self.found < found[:, None]).sum(axis=1).clip(1, self.found.shape[1] - 1)
        before, after = (rows, step - 1), (rows, step)
        share = (found - self.found[before]) / np.maximum(self.found[after] - self.found[before], 1)
        reads = self.reads[before] + share.clip(0, 1) * (self.reads[after] - self.reads[before])
        return np.where(found > self.relevant, np.inf, reads)


def draw_gain_curves(
    sample: PlacedSample, unread: int, found: int, trained: int, *, retraining: bool
) -> GainCurves:
    """`trained` of the `found` relevant documents have trained the model. The draws never vary."""
    if not unread:
        return GainCurves(np.zeros((_DRAWS, 2)), np.full((_DRAWS, 2), float(found)))
    rng = np.random.default_rng(0)
    edges = np.unique(np.round(np.geomspace(1, unread + 1, _STEPS))) - 1
    sizes = np.diff(edges)
    ahead = _HEAD_START * trained + 1
    height = -logit((edges[:-1] + sizes / 2 + ahead) / (unread + 2 * ahead))
    sampled, hits = _counts(sample, edges)
    rates = _draw_rates(rng, height, sizes, sampled, hits)

    stretch = np.floor(height.max() - height).astype(int)
    members = np.equal.outer(stretch, np.arange(stretch.max() + 1))
    departure = rng.gamma(_CURVE_PRIOR + hits @ members, 1 / (_CURVE_PRIOR + rates * sampled @ members))
    rates = np.minimum(rates * departure[:, stretch], 1)
    finds = rng.binomial(sizes.astype(int), rates * _share_left(rng, sample, rates @ sizes)[:, None])
    gained = np.pad(finds.cumsum(axis=1), ((0, 0), (1, 0))).astype(float)

    others = unread - gained[:, -1:]
    passed = (edges - gained) / np.maximum(others, 1)
    odds_ratio = np.exp(rng.normal(0, _WASTE_SPREAD, (_DRAWS, 1)))
    if retraining:
        exponent = rng.normal(_LEARNING, _LEARNING_SPREAD, (_DRAWS, 1)).clip(0)
        odds_ratio = odds_ratio * (1 + gained / (trained + 1)) ** -exponent
    passed = np.maximum.accumulate(passed * odds_ratio / (1 - passed + passed * odds_ratio), axis=1)
    return GainCurves(gained + passed * others, found + gained)


def _counts(sample: PlacedSample, edges: Floats) -> tuple[Floats, Floats]:
    """Sampled documents and hits in each step of the queue. Those ahead of it say nothing about it."""
    queued = np.flatnonzero(sample.fresh & (sample.depths > 0))
    queued = queued[np.argsort(sample.depths[queued], kind="stable")]
    # Weights that differ by depth alone cannot bias a rate at one depth. So they are compared only among
    # neighbours, and scaled there to add up to the effective sample size (Kish).
    weights, group = sample.weights[queued], np.arange(len(queued)) // _NEIGHBOURS
    effective = weights * (np.bincount(group, weights) / np.bincount(group, weights**2))[group]
    step = np.searchsorted(edges, sample.depths[queued]) - 1
    sampled = np.bincount(step, effective, len(edges) - 1)
    hits = np.bincount(step, effective * sample.relevant[queued], len(edges) - 1)
    return sampled.astype(float), hits.astype(float)


def _share_left(rng: np.random.Generator, sample: PlacedSample, expected: Floats) -> Floats:
    """Below 1 where the `expected` and those found since are more than the sample's own total allows.

    A search for key words takes relevant documents out of the queue, but not out of the sample.
    """
    weights = sample.weights[sample.fresh & sample.relevant]
    variance = weights @ (weights - 1) + sample.weights.max() ** 2
    shares = np.linspace(1, 0, 21)
    excess = np.maximum(sample.found_since + np.outer(expected, shares) - weights.sum(), 0)
    prior = np.where(shares == 1, 1 - _SEARCHED, _SEARCHED / 20)
    chances = np.log(prior) - excess**2 / (2 * (variance + expected[:, None]))
    left: Floats = shares[(chances + rng.gumbel(size=chances.shape)).argmax(axis=1)]
    return left


def _draw_rates(
    rng: np.random.Generator, height: Floats, sizes: Floats, sampled: Floats, hits: Floats
) -> Floats:
    """Rates by step, from the posterior of a logistic regression on `height`, on a grid that closes in."""
    spans = [np.log(_SLOPE) + _SLOPE_SPREAD * np.array([-3, 2]), np.array([np.log(0.1 / sizes.sum()), 12])]
    for _ in range(3):
        slopes, levels = axes = [np.linspace(span[0], span[1], _GRID) for span in spans]
        shapes = np.exp(slopes)[:, None] * height
        # A level is the log of the queue's mean odds, which the slope leaves alone.
        shapes -= logsumexp(shapes, axis=1, b=sizes / sizes.sum(), keepdims=True)
        log_odds = shapes[:, None, :] + levels[:, None]
        # The last term is Jeffreys's prior on a count, which keeps a sample without hits from proving zero.
        posterior = (
            log_odds @ hits
            + log_expit(-log_odds) @ sampled
            - ((slopes[:, None] - np.log(_SLOPE)) / _SLOPE_SPREAD) ** 2 / 2
            + np.log(expit(log_odds) @ sizes) / 2
        )
        likely = np.nonzero(posterior > posterior.max() - 10)
        spans = [
            axis[np.clip([indices.min() - 1, indices.max() + 1], 0, _GRID - 1)]
            for axis, indices in zip(axes, likely, strict=True)
        ]
    chances = np.exp(posterior - posterior.max()).ravel()
    drawn = rng.choice(len(chances), _DRAWS, p=chances / chances.sum())
    rates: Floats = expit(log_odds.reshape(len(chances), -1)[drawn])
    return rates
