"""Scores for a sample from models that did not train on it, and the learning curve that they trace."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from labelplan.stats import CurvePoint
from labelplan.stats.totals import Floats
from labelplan_worker.ml.features import Progress, Rows, ignore_progress
from labelplan_worker.ml.ranking.model import Model, fit
from labelplan_worker.ml.ranking.store import Store

_FOLDS = 5
_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_FEWEST_HITS = 3
_TRAINING_SCORED = 2_000


@dataclass(frozen=True)
class Coded:
    rows: Rows
    relevant: NDArray[np.bool_]

    def take(self, indices: Rows | NDArray[np.bool_]) -> "Coded":
        return Coded(self.rows[indices], self.relevant[indices])


def depths_in(queue: NDArray[np.floating], scores: NDArray[np.floating]) -> Floats:
    """How many of `queue` outscore each of `scores`. A tie counts as half."""
    ranked = np.sort(queue)
    return len(queue) - (np.searchsorted(ranked, scores) + np.searchsorted(ranked, scores, "right")) / 2


class HeldOut:
    """One model scores a control set. A sample that is trained on is cut into folds, each left out in turn.

    `training` holds at least two relevant documents, so that one is left whichever fold is out.
    """

    def __init__(self, store: Store, training: Coded, sample: Coded) -> None:
        self._store, self._sample = store, sample
        self._training = training.take(np.lexsort((training.relevant, store.keys[training.rows])))
        trained_on = np.isin(sample.rows, training.rows)
        self.cross_fitted = bool(trained_on.any())
        count = min(_FOLDS, len(sample.rows)) if self.cross_fitted else 1
        order = np.lexsort((store.keys[sample.rows], trained_on, sample.relevant))
        self._folds = [order[number::count] for number in range(count)]

    def place(self, unread: Rows, progress: Progress = ignore_progress) -> tuple[Floats, Floats]:
        """Each sampled document's score, and its depth among the `unread` by the same model."""
        scores, depths = np.empty((2, len(self._sample.rows)))
        for done, (fold, model) in enumerate(self._models(self._training)):
            progress(done, len(self._folds))
            margins = model.score_all(self._store)
            scores[fold] = margins[self._sample.rows[fold]]
            depths[fold] = depths_in(margins[unread], scores[fold])
        return scores, depths

    def learning_points(self, weights: Floats, progress: Progress = ignore_progress) -> list[CurvePoint]:
        """The sample's AUC after training on nested shares of the labels, each as rich as the whole."""
        relevant, rng = self._training.relevant, np.random.default_rng(0)
        shares = [share for share in _SHARES if share * relevant.sum() >= 2]
        if min(np.bincount(self._sample.relevant, minlength=2)) < _FEWEST_HITS or relevant.all():
            return []
        shuffles = [self._shuffle(rng) for _ in range(1 if self.cross_fitted else 3)]
        features = [self._store.take(self._sample.rows[fold]) for fold in self._folds]
        points = []
        for done, share in enumerate(shares):
            results = []
            for shuffle in shuffles if share < 1 else shuffles[:1]:
                indices = np.concatenate([kind[: int(np.ceil(share * len(kind)))] for kind in shuffle])
                subset, scores = self._training.take(indices), np.empty(len(weights))
                for (fold, model), block in zip(self._models(subset), features, strict=True):
                    progress(done, len(shares))
                    scores[fold] = model.score(block)
                auc = roc_auc_score(self._sample.relevant, scores, sample_weight=weights)
                results.append(min(float(auc), 1.0))
            own = self._training_auc(model, self._without(subset, fold))
            points.append(CurvePoint(len(indices), float(np.mean(results)), own))
        return points

    def _shuffle(self, rng: np.random.Generator) -> list[Rows]:
        """The relevant labels and the others, each in a random order."""
        hits, others = (rng.permutation(np.flatnonzero(self._training.relevant == kind)) for kind in (1, 0))
        # The first two must not be left out together.
        for fold in self._folds:
            inside = np.isin(self._training.rows[hits], self._sample.rows[fold])
            if inside[0]:
                swap = [1, int(inside.argmin())]
                hits[swap] = hits[swap[::-1]]
        return [hits, others]

    def _without(self, training: Coded, fold: Rows) -> Coded:
        return training.take(~np.isin(training.rows, self._sample.rows[fold]))

    def _models(self, training: Coded) -> Iterator[tuple[Rows, Model]]:
        for fold in self._folds:
            kept = self._without(training, fold)
            yield fold, fit(self._store, kept.rows, kept.relevant)

    def _training_auc(self, model: Model, trained: Coded) -> float | None:
        some = trained.take(np.arange(0, len(trained.rows), 1 + len(trained.rows) // _TRAINING_SCORED))
        if some.relevant.all():
            return None
        return min(float(roc_auc_score(some.relevant, model.score(self._store.take(some.rows)))), 1.0)
