"""Farthest-point sampling by KL(p, q) + KL(q, p), between normal distributions fitted to each vector."""

import numpy as np

from labelplan_worker.ml.arrays import Array
from labelplan_worker.ml.features import Features, Rows, Task
from labelplan_worker.ml.selectors.farthest import MatrixSpace, traverse

_BLOCK = 4096
_LEAST_VARIANCE = 1e-12  # Of the mean variance. A constant vector would be infinitely far from all others.


def select(features: Features, task: Task) -> Rows:
    fits = np.empty((len(features), 2))
    for start in range(0, len(fits), _BLOCK):
        block = features.vectors[start : start + _BLOCK].astype(np.float64)
        fits[start : start + _BLOCK] = np.column_stack([block.mean(axis=1), block.var(axis=1)])
    fits[:, 1] = np.maximum(fits[:, 1], _LEAST_VARIANCE * (fits[:, 1].mean() or 1))
    return traverse(_Normals(fits, task), task.labeled)


class _Normals(MatrixSpace):
    """A point is (mean, variance)."""

    block_cells = 1 << 15

    def distances(self, points: Array, others: Array) -> Array:
        # The logarithms cancel in the sum. This form subtracts nothing large, so near points stay exact.
        mean, variance, other_mean, other_variance = points[:, :1], points[:, 1:], others[:, 0], others[:, 1]
        apart = (variance - other_variance) ** 2 + (mean - other_mean) ** 2 * (variance + other_variance)
        return apart / (2 * variance * other_variance)
