"""A first pass's errors, drawn from what its codes and the final labels allow. Arguments are trusted.

This is a latent class model. In each band of held-out scores a share p of the documents is relevant, and p
never rises as the score falls. A first pass codes f + (1 - m - f) p of them relevant, where m is its miss
rate and f its false hit rate. The best and worst bands therefore cap m and f, and checks measure them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, gammainc

from labelplan.errors import InvalidInput
from labelplan.stats.posterior import DRAWS, draw_from_grid, draw_indices
from labelplan.stats.totals import Floats

RATE_DRAWS = 20
"""Each pair of rates serves DRAWS / RATE_DRAWS draws in a row."""

_BANDS, _SMALLEST_BAND, _GRID = 24, 20, 15
_LOG_ODDS = np.linspace(7, -10, 69)
# The priors are Beta(1/2, b), with means of 10% for misses and 2% for false hits.
_MISS_PRIOR, _FALSE_HIT_PRIOR = 4.5, 24.5
_HIGHEST_MISS_RATE, _HIGHEST_FALSE_HIT_RATE = 0.6, 0.3
# From the best band to the worst, the log odds of relevance fall as a gamma process.
_FALL_SHAPE, _FALL_SCALE = 2, 5
_IMAGINED_LABELS = 2


@dataclass(frozen=True, slots=True)
class CodedDocuments:
    """Each array has a value a document. A code is 1 for relevant, 0 for not, and -1 where there is none."""

    scores: Floats
    first_pass: NDArray[np.int8]
    final: NDArray[np.int8]

    @property
    def checked(self) -> NDArray[np.bool_]:
        return (self.first_pass >= 0) & (self.final >= 0)


@dataclass(frozen=True, slots=True)
class CodingErrors:
    """The rates are (draws,). The other arrays have a column for each band and first-pass code."""

    miss_rate: Floats
    false_hit_rate: Floats
    unchecked: Floats
    misses: Floats
    false_hits: Floats

    @classmethod
    def to_come(cls, miss_rate: float = 0, false_hit_rate: float = 0, draws: int = DRAWS) -> "CodingErrors":
        """Describe a first pass with known rates that has coded nothing yet."""
        none = np.zeros((draws, 0))
        return cls(np.full(draws, miss_rate), np.full(draws, false_hit_rate), np.zeros(0), none, none)


def check_error_rates(miss_rate: float | None, false_hit_rate: float | None) -> None:
    for name, rate, highest in [
        ("miss_rate", miss_rate, _HIGHEST_MISS_RATE),
        ("false_hit_rate", false_hit_rate, _HIGHEST_FALSE_HIT_RATE),
    ]:
        if not 0 <= (rate or 0) <= highest:
            raise InvalidInput(
                f"{name} must be from 0 to {highest}. It is the share of wrong codes, not of right ones."
            )


def draw_coding_errors(
    coded: CodedDocuments, miss_rate: float | None, false_hit_rate: float | None
) -> CodingErrors:
    """Draw the rates that are not given, and the errors that no check has met. The draws never vary."""
    if not (coded.first_pass >= 0).any():
        return CodingErrors.to_come(miss_rate or 0, false_hit_rate or 0)
    rng = np.random.default_rng(0)
    counts = _counts_by_band(coded)
    transition = _transition(len(counts))
    # By first-pass code, then by final label.
    (upheld_rejections, misses), (false_hits, upheld_hits) = counts[:, 1:, 1:].sum(axis=0)

    def log_posterior(root_m: Floats, root_f: Floats) -> Floats:
        m, f = root_m[:, None] ** 2, root_f**2
        log_likelihood, _ = _filter(counts, transition, m, f)
        of_m = misses * np.log(m + 1e-12) + (upheld_hits + _MISS_PRIOR - 1) * np.log1p(-m)
        of_f = false_hits * np.log(f + 1e-12) + (upheld_rejections + _FALSE_HIT_PRIOR - 1) * np.log1p(-f)
        return np.asarray(log_likelihood + of_m + of_f)

    # On the scale of square roots, the priors' pole at zero is flat.
    spans = [
        np.sqrt([0, highest] if given is None else [given, given])
        for given, highest in [(miss_rate, _HIGHEST_MISS_RATE), (false_hit_rate, _HIGHEST_FALSE_HIT_RATE)]
    ]
    roots = draw_from_grid(rng, log_posterior, spans, _GRID, RATE_DRAWS)
    m, f = (np.repeat(root**2, DRAWS // RATE_DRAWS)[:, None] for root in roots)
    p = _draw_prevalence(rng, _filter(counts, transition, m[:, 0], f[:, 0])[1], transition)
    coded_relevant = hit_rate(p, m, f)
    rejected, produced = counts[:, 1, 0], counts[:, 2, 0]
    missed = rng.binomial(rejected, np.minimum(m * p / (1 - coded_relevant), 1))
    wrongly_produced = rng.binomial(produced, np.minimum(f * (1 - p) / coded_relevant, 1))
    return CodingErrors(
        miss_rate=m[:, 0],
        false_hit_rate=f[:, 0],
        unchecked=np.append(rejected, produced).astype(float),
        misses=np.hstack([missed, np.zeros(p.shape)]),
        false_hits=np.hstack([np.zeros(p.shape), wrongly_produced]),
    )


def hit_rate(p: Floats, miss_rate: Floats | float, false_hit_rate: Floats | float) -> Floats:
    """Return the share that a first pass codes relevant, where a share `p` is."""
    return false_hit_rate + (1 - miss_rate - false_hit_rate) * p


def _counts_by_band(coded: CodedDocuments) -> NDArray[np.int64]:
    """Count by band (best first), first-pass code + 1 and final label + 1. Equal scores share a band."""
    # Each code has half of the weight, so that rare relevant documents still spread over many bands.
    codes = np.where(coded.final >= 0, coded.final, coded.first_pass)
    _, score_rank = np.unique(-coded.scores, return_inverse=True)
    weight = np.bincount(score_rank, 0.5 / np.bincount(codes)[codes])
    bands = min(1 + len(codes) // _SMALLEST_BAND, _BANDS)
    band = ((weight.cumsum() - weight / 2) * bands / weight.sum()).astype(int)[score_rank]
    cells = band * 9 + (coded.first_pass + 1) * 3 + coded.final + 1
    return np.bincount(cells, minlength=bands * 9).reshape(bands, 3, 3)


def _transition(bands: int) -> Floats:
    """Return the chance of going from each of `_LOG_ODDS` in one band to each in the next."""
    borders = np.append((_LOG_ODDS[1:] + _LOG_ODDS[:-1]) / 2, -np.inf)
    fall = np.maximum(_LOG_ODDS[:, None] - borders, 0)
    cumulative: Floats = gammainc(_FALL_SHAPE / bands, fall / _FALL_SCALE)
    return np.diff(cumulative, prepend=0)


def _filter(
    counts: NDArray[np.int64], transition: Floats, m: Floats, f: Floats
) -> tuple[Floats, list[Floats]]:
    """Run the forward algorithm: return the log likelihood, and each band's p given the bands down to it."""
    p = expit(_LOG_ODDS)
    q = hit_rate(p, m[..., None], f[..., None])
    log_chances = np.stack(np.broadcast_arrays(np.log1p(-q), np.log(q), np.log1p(-p), np.log(p)), axis=-1)
    observed = np.hstack([counts[:, 1:, 0], counts[:, :, 1:].sum(axis=1)])
    # These imagined final labels keep errors alone from explaining a ranking that is no better than chance.
    observed[0, 3] += _IMAGINED_LABELS
    observed[-1, 2] += _IMAGINED_LABELS
    total, prior, filtered = np.zeros(q.shape[:-1]), np.ones(q.shape), []
    for band in observed:
        joint = np.log(prior + 1e-30) + log_chances @ band
        peak = joint.max(axis=-1, keepdims=True)
        chances = np.exp(joint - peak)
        mass = chances.sum(axis=-1, keepdims=True)
        total += (peak + np.log(mass))[..., 0]
        filtered.append(chances / mass)
        prior = filtered[-1] @ transition
    return total, filtered


def _draw_prevalence(rng: np.random.Generator, filtered: list[Floats], transition: Floats) -> Floats:
    """Sample backwards through the bands, and return p as (draws, bands)."""
    states = [draw_indices(rng, filtered[-1])]
    for chances in filtered[-2::-1]:
        states.append(draw_indices(rng, chances * (transition[:, states[-1]].T + 1e-30)))
    prevalence: Floats = expit(_LOG_ODDS[np.array(states[::-1]).T])
    return prevalence
