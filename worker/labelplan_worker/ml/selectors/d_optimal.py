"""Greedy D-optimal design (Taddy 2013): the next pick has the largest xᵀ(XᵀX)⁻¹x, for the picks X so far."""

import math

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.arrays import Array, namespace, to_device
from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.selectors.lazy_greedy import Objective, lazy_greedy

RIDGE = 1e-8
"""Times the mean squared norm, added to XᵀX. It matters only until the picks span the vectors' space."""


def select(features: Features, task: Task) -> Rows:
    return lazy_greedy(_Leverage(features.vectors, task), len(features), task.labeled, task.size, task)


class _Leverage(Objective):
    """Keeps L with (XᵀX)⁻¹ = L Lᵀ. Potter's update of L stays accurate where the inverse's does not."""

    def __init__(self, vectors: Vectors, task: Task) -> None:
        self._device = task.device
        self._vectors = to_device(vectors, task.device)
        self._xp = namespace(self._vectors)
        mean_square = np.einsum("ij,ij->", vectors, vectors, dtype=np.float64) / len(vectors)
        labeled = vectors[task.labeled].astype(np.float64)
        spreads, axes = np.linalg.eigh(labeled.T @ labeled)
        root = axes / np.sqrt(np.maximum(spreads, 0) + RIDGE * max(mean_square, 1e-60))
        self._root = to_device(root, task.device)

    def rescore(self, rows: Rows, bounds: NDArray[np.float64], since: int) -> Array:
        whitened = self._take(rows) @ self._xp.astype(self._root, self._xp.float32)
        return self._xp.vecdot(whitened, whitened)

    def focus(self, rows: Rows, scores: NDArray[np.float64]) -> Array:
        self._shortlist = self._xp.astype(self._take(rows), self._xp.float64)
        whitened = self._shortlist @ self._root
        self._scores = self._xp.vecdot(whitened, whitened)
        return self._scores

    def add(self, position: int) -> Array:
        whitened = self._shortlist[position] @ self._root
        growth = math.sqrt(1 + float(whitened @ whitened))
        direction = self._root @ whitened / growth
        self._root -= direction[:, None] * (whitened / (1 + growth))
        self._scores = self._scores - (self._shortlist @ direction) ** 2
        return self._scores

    def _take(self, rows: Rows) -> Array:
        return self._vectors[to_device(rows, self._device)]
