"""Among short texts, a classifier fails mostly on words that it has never seen."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Rows
from labelplan_worker.ml.selectors.coverage.config import CONFIG


class TermCoverage:
    """What a document's words weigh in the other documents, less for each pick that holds them too."""

    def __init__(self, features: Features) -> None:
        self.holds = None
        if features.terms is not None and features.lengths is not None:
            self.holds = features.terms.sign()
            self.power = min(1.0, CONFIG.short_text / max(float(features.lengths.mean()), 1)) ** 2
            self.worth = features.terms.sum(0) * (1 - 1 / self.holds.sum(0).clip(1))
            self.left, self.seen = self.worth.copy(), np.zeros_like(self.worth)

    def factors(self, rows: Rows) -> NDArray[np.float64]:
        if self.holds is None:
            return np.ones(len(rows))
        return np.asarray((self.holds[rows] @ self.left + 1e-3) ** self.power, float)

    def add(self, row: int) -> None:
        if self.holds is not None:
            words = self.holds.indices[slice(*self.holds.indptr[row : row + 2])]
            self.seen[words] += 1
            self.left[words] = self.worth[words] / (1 + self.seen[words]) ** 2
