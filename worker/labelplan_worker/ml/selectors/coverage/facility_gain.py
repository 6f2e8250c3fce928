"""Facility location: the sum, over all documents, of similarity to the nearest pick."""

import numpy as np

from labelplan_worker.ml.arrays import namespace, to_device, to_numpy
from labelplan_worker.ml.features import Rows, Vectors

_ROWS = 32


class FacilityGain:
    def __init__(self, similarity: Vectors, device: str | None) -> None:
        self.similarity = to_device(similarity, device)
        self.xp = namespace(self.similarity)
        self.best = self.xp.zeros_like(self.similarity[0])
        self.gains = to_numpy(self.xp.sum(self.similarity, axis=1)).copy()
        """What each document would add. Gains only fall, so a stale one is an upper bound."""
        self.stale = np.zeros(len(similarity), bool)

    def add(self, row: int) -> None:
        self.best = self.xp.maximum(self.best, self.similarity[row])
        self.stale[:] = True

    def refresh(self, rows: Rows) -> None:
        rows = rows[self.stale[rows]]
        for start in range(0, len(rows), _ROWS):
            part = rows[start : start + _ROWS]
            raised = self.xp.maximum(self.similarity[part], self.best)
            raised -= self.best
            self.gains[part] = to_numpy(self.xp.sum(raised, axis=1))
        self.stale[rows] = False
