"""The classifiers that judge a training set, each with one setting tuned by 5-fold cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.studies.metrics import Numbers, Truth

FOLDS = 5
SMOOTHINGS = (1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 2, 4, 6, 8, 10, 12, 14, 16, 18)
"""The paper's list."""
STRENGTHS = (1, 10, 100)


@dataclass(frozen=True)
class Classifier:
    prepare: Callable[[csr_array], csr_array]
    log_odds: Callable[[csr_array, Truth, csr_array, Sequence[float], int], Numbers]
    """From training rows, their classes, other rows, settings and the size of the whole vocabulary,
    a score for each other row and setting. It sees only the terms that the training rows use, and one more
    column that sums the rest."""
    settings: Sequence[float]
    usual: float
    """Breaks ties, and stands where a class is too rare to cross-validate."""

    def predict(
        self, terms: csr_array, truth: Truth, train: Rows, test: Rows
    ) -> tuple[Numbers, float | None]:
        """The test rows' log odds, and the setting chosen. One class gives everything that class."""
        train = np.sort(train)
        classes = truth[train]
        if classes.all() or not classes.any():
            return np.full(len(test), np.inf if classes[0] else -np.inf), None
        vocabulary = max(1, terms.shape[1])
        known, unknown = _narrow(terms[train], terms[test])
        setting = self._tune(known, classes, vocabulary)
        return self.log_odds(known, classes, unknown, [setting], vocabulary)[:, 0], setting

    def _tune(self, rows: csr_array, classes: Truth, vocabulary: int) -> float:
        """By AUC, the study's own measure. Accuracy would favour calling a rare class absent."""
        folds = stratified_folds(classes)
        if not folds.any():
            return self.usual
        means = np.zeros(len(self.settings))
        for fold in range(folds.max() + 1):
            held = folds == fold
            scores = self.log_odds(rows[~held], classes[~held], rows[held], self.settings, vocabulary)
            # The Mann-Whitney form of AUC, for all settings at once.
            positives, negatives = classes[held].sum(), (~classes[held]).sum()
            wins = rankdata(scores, axis=0)[classes[held]].sum(0) - positives * (positives + 1) / 2
            means += wins / (positives * negatives)
        best = np.array(self.settings)[means >= means.max() - 1e-12]
        return float(best[np.argmin(np.abs(np.log(best / self.usual)))])


def stratified_folds(classes: Truth) -> NDArray[np.int64]:
    """Each class is dealt out in turn, to no more folds than the rarer class can fill."""
    index_in_class = np.where(classes, classes.cumsum(), (~classes).cumsum()) - 1
    return np.asarray(index_in_class % min(FOLDS, classes.sum(), (~classes).sum()))


def _narrow(train: csr_array, test: csr_array) -> tuple[csr_array, csr_array]:
    """Terms that no training row has are all alike to a classifier, so they share the last column."""
    used = np.unique(train.indices)
    columns = np.full(train.shape[1], len(used), np.int32)
    columns[used] = np.arange(len(used))

    def renumber(rows: csr_array) -> csr_array:
        return csr_array((rows.data, columns[rows.indices], rows.indptr), (rows.shape[0], len(used) + 1))

    return renumber(train), renumber(test)


def _naive_bayes(
    rows: csr_array, classes: Truth, others: csr_array, smoothings: Sequence[float], vocabulary: int
) -> Numbers:
    alphas = np.array(smoothings)

    def log_rates(members: Truth) -> Numbers:
        counts = rows.T @ members.astype(np.float64)
        values, indices = np.unique(counts, return_inverse=True)
        return np.asarray(np.log((values[:, None] + alphas) / (counts.sum() + vocabulary * alphas))[indices])

    prior = np.log(classes.sum() / (~classes).sum())
    return np.asarray(others @ (log_rates(classes) - log_rates(~classes)) + prior)


def _logistic_regression(
    rows: csr_array, classes: Truth, others: csr_array, strengths: Sequence[float], vocabulary: int
) -> Numbers:
    models = (LogisticRegression(C=strength, max_iter=1000).fit(rows, classes) for strength in strengths)
    return np.column_stack([model.decision_function(others) for model in models])


def _counts(counts: csr_array) -> csr_array:
    return counts.astype(np.float64)


def _tfidf(counts: csr_array) -> csr_array:
    if not counts.nnz:
        return counts
    return csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(_counts(counts)))


CLASSIFIERS = {
    "naive_bayes": Classifier(_counts, _naive_bayes, SMOOTHINGS, usual=1),
    "logistic_regression": Classifier(_tfidf, _logistic_regression, STRENGTHS, usual=10),
}
