"""Farthest-point sampling by cosine distance, 1 − a·b / (‖a‖ ‖b‖)."""

import numpy as np

from labelplan_worker.ml.arrays import Array, to_device
from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.selectors.farthest import MatrixSpace, traverse


def select(features: Features, task: Task) -> Rows:
    """A zero vector has no direction, so it comes last and repels nothing."""
    space = _Directions(features.vectors, task)
    return traverse(space, task.labeled[space.norms[task.labeled] > 0])


class _Directions(MatrixSpace):
    block_cells = 1 << 19

    def __init__(self, vectors: Vectors, task: Task) -> None:
        super().__init__(vectors, task)
        self.norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))

    def take(self, rows: Rows) -> Array:
        """Unit vectors after a column that is 1, or 0 for a zero vector. The corpus is never copied whole."""
        norms = self.norms[rows, None]
        divisors = np.clip(norms, np.finfo(np.float32).tiny, np.finfo(np.float32).max).astype(np.float32)
        units = super().take(rows) / to_device(divisors, self.task.device)
        return self.xp.concat([to_device((norms > 0).astype(np.float32), self.task.device), units], axis=1)

    def distances(self, points: Array, others: Array) -> Array:
        return self.xp.concat([points[:, :1], -points[:, 1:]], axis=1) @ others.T
