"""The chance that each first-pass label is wrong, from scores that did not train on it.

The model is that of Raykar and others, "Learning from crowds" (2010): relevance is logistic in the scores,
and each reviewer has a miss rate and a false-hit rate. Copies of a text share one relevance.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_expit, logit

from labelplan_worker.ml.features import Progress, Rows, Vectors, ignore_progress
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store

Mask = NDArray[np.bool_]
Reals = NDArray[np.float64]

_FOLDS = 5
_BLOCK_ROWS = 16_384
_ITERATIONS = 60
# The team's log odds of a miss and of a false hit have normal priors, and so has each reviewer's departure.
_USUAL_LOG_ODDS = logit([0.1, 0.02])
_TEAM_SPREAD = 0.5
_REVIEWER_SPREAD = 0.6
_SLOPE_SPREAD = 3.0
# A final label is this much evidence, in log odds, so no number of first-pass labels outweighs it.
_FINAL_EVIDENCE = 1e4


@dataclass(frozen=True)
class Readings:
    """Each array has one entry a reading. A document that was checked has two, the later one final."""

    texts: Rows
    """The index of the text that was read."""
    positive: Mask
    final: Mask
    reviewers: Rows
    """The index of the reviewer."""


def out_of_fold_margins(
    store: Store, rows: Rows, relevant: Mask, weights: Reals, progress: Progress = ignore_progress
) -> Vectors:
    """Scores each labelled row by a model that saw neither it nor a copy. It is NaN if there is none."""
    keys = store.keys[rows]
    # Texts with a positive label are dealt out in turn, so that each fold has its share of them.
    texts = np.unique(keys, return_inverse=True)[1]
    order = np.argsort(np.bincount(texts, relevant) == 0, kind="stable")
    folds = np.where(keys == 0, -1, np.argsort(order)[texts] % _FOLDS)
    margins = np.full(len(rows), np.nan, np.float32)
    for fold in range(_FOLDS):
        progress(fold, _FOLDS)
        held_out = np.flatnonzero(folds == fold)
        kept = (folds != fold) & (keys != 0)
        if len(held_out) and relevant[kept].any():
            model = fit(store, rows[kept], relevant[kept], weights[kept])
            for block in np.array_split(held_out, 1 + len(held_out) // _BLOCK_ROWS):
                margins[block] = model.score(store.take(rows[block]))
    return margins


def error_chances(scores: Reals, readings: Readings) -> Reals:
    """Returns the chance that each reading is wrong. `scores` is texts x scorers, with NaN for none."""
    posterior = _Posterior(_design(scores), readings)
    fitted = minimize(
        posterior.loss,
        posterior.prior,
        jac=True,
        method="L-BFGS-B",
        bounds=posterior.bounds,
        options={"maxiter": _ITERATIONS},
    )
    relevance = posterior.relevance(fitted.x)[readings.texts]
    return np.where(readings.positive, 1 - relevance, relevance)


class _Posterior:
    """The parameters are the logistic coefficients, the team's two log odds, and the reviewers'."""

    def __init__(self, design: Reals, readings: Readings) -> None:
        self.design = design
        slopes = design.shape[1] - 1
        reviewers = readings.reviewers.max() + 1
        self.prior = np.concatenate([[0], np.ones(slopes), _USUAL_LOG_ODDS, np.zeros(2 * reviewers)])
        self.spread = np.repeat(
            [_SLOPE_SPREAD, _TEAM_SPREAD, _REVIEWER_SPREAD], [1 + slopes, 2, 2 * reviewers]
        )
        # A higher score is never less likely to be relevant, and the team is right more often than not.
        free = (None, None)
        self.bounds = [free, *[(0.1, None)] * slopes, *[(None, 0)] * 2, *[free] * (2 * reviewers)]
        shape = (len(design), reviewers)

        def count(mask: Mask) -> csr_array:
            return csr_array((np.ones(mask.sum()), (readings.texts[mask], readings.reviewers[mask])), shape)

        self.yes = count(readings.positive & ~readings.final)
        self.no = count(~readings.positive & ~readings.final)
        self.final_yes = count(readings.positive & readings.final).sum(1)
        self.final_no = count(~readings.positive & readings.final).sum(1)

    def relevance(self, parameters: Reals) -> Reals:
        if_relevant, if_not = self._log_joint(*self._split(parameters))
        return np.asarray(expit(if_relevant - if_not))

    def loss(self, parameters: Reals) -> tuple[float, Reals]:
        """Returns the negative log posterior and its gradient."""
        log_odds, miss, false_hit = self._split(parameters)
        if_relevant, if_not = self._log_joint(log_odds, miss, false_hit)
        relevant = expit(if_relevant - if_not)
        by_miss = relevant @ self.no * expit(-miss) - relevant @ self.yes * expit(miss)
        by_hit = (1 - relevant) @ self.yes * expit(-false_hit) - (1 - relevant) @ self.no * expit(false_hit)
        by_coefficient = (relevant - expit(log_odds)) @ self.design
        gradient = np.concatenate([by_coefficient, [by_miss.sum(), by_hit.sum()], by_miss, by_hit])
        departure = (parameters - self.prior) / self.spread
        loss = departure @ departure / 2 - np.logaddexp(if_relevant, if_not).sum()
        return float(loss), departure / self.spread - gradient

    def _split(self, parameters: Reals) -> tuple[Reals, Reals, Reals]:
        """Returns log odds: of each text being relevant, and of each reviewer's misses and false hits."""
        width = self.design.shape[1]
        team = parameters[width : width + 2]
        miss, false_hit = team[:, None] + parameters[width + 2 :].reshape(2, -1)
        return self.design @ parameters[:width], miss, false_hit

    def _log_joint(self, log_odds: Reals, miss: Reals, false_hit: Reals) -> tuple[Reals, Reals]:
        """Returns the log chance that each text is relevant and was read as it was, and that it is not."""
        log_prior = log_expit(log_odds)
        if_relevant = log_prior + self.yes @ log_expit(-miss) + self.no @ log_expit(miss)
        if_not = log_prior - log_odds + self.yes @ log_expit(false_hit) + self.no @ log_expit(-false_hit)
        # Final labels that contradict each other cancel out.
        net = _FINAL_EVIDENCE * (self.final_yes - self.final_no)
        return if_relevant + net.clip(max=0), if_not - net.clip(min=0)


def _design(scores: Reals) -> Reals:
    """Returns an intercept and the standardised scores. A missing score counts as the mean."""
    standard = np.ma.masked_invalid(scores)
    standard = (standard - standard.mean(0)) / standard.std(0)
    return np.column_stack([np.ones(len(scores)), standard.filled(0)])
