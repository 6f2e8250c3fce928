"""Facility location: the sum, over all documents, of closeness to the nearest pick."""

import numpy as np

from labelplan_worker.ml.arrays import namespace, to_device, to_numpy
from labelplan_worker.ml.features import Rows, Vectors

_ROWS = 32


class Reach:
    def __init__(self, closeness: Vectors, device: str | None) -> None:
        self.closeness = to_device(closeness, device)
        self.xp = namespace(self.closeness)
        self.best = self.xp.zeros_like(self.closeness[0])
        self.gains = to_numpy(self.xp.sum(self.closeness, axis=1)).copy()
        """What each document would add. Gains only fall, so a stale one is an upper bound."""
        self.stale = np.zeros(len(closeness), bool)

    def add(self, row: int) -> None:
        self.best = self.xp.maximum(self.best, self.closeness[row])
        self.stale[:] = True

    def refresh(self, rows: Rows) -> None:
        rows = rows[self.stale[rows]]
        for start in range(0, len(rows), _ROWS):
            part = rows[start : start + _ROWS]
            raised = self.xp.maximum(self.closeness[part], self.best)
            raised -= self.best
            self.gains[part] = to_numpy(self.xp.sum(raised, axis=1))
        self.stale[rows] = False
