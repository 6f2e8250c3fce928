"""Unit vectors laid out in the plane, so that neighbours stay together.

The forces are those of UMAP (McInnes, Healy and Melville, 2018), on an unweighted graph and all at once.
"""

import numpy as np

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.linalg import principal_axes

_NEIGHBOURS = 8
_STRANGERS = 16
_STEPS = 120


def lay_out(vectors: Vectors) -> Vectors:
    """N × 2 positions from 0 to 1, at one scale for both axes. For a few thousand vectors."""
    count, rng = len(vectors), np.random.default_rng(0)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    degree = min(_NEIGHBOURS, count - 1)
    neighbours = np.argpartition(cosines, -degree, axis=1)[:, count - degree :].T.copy()

    # A point is a complex number, which halves the array operations.
    plane = principal_axes(vectors, 2)
    points = (vectors @ plane.axes - plane.centre) @ [1, 1j]
    points *= 4 / (np.abs(points).mean() + 1e-6)
    points = (points + 0.01 * (rng.standard_normal((count, 2)) @ [1, 1j])).astype(np.complex64)
    for rate in np.linspace(0.5, 0.01, _STEPS).tolist():
        gaps = points[neighbours] - points
        pulls = gaps / (1 + np.abs(gaps) ** 2)
        pulled = [np.bincount(neighbours.ravel(), part.ravel(), count) for part in (pulls.real, pulls.imag)]
        gaps = points - points[rng.integers(count, size=(_STRANGERS, count))]
        squares = np.abs(gaps) ** 2
        pushes = gaps / ((0.1 + squares) * (1 + squares))
        points += rate * (pulls.sum(0) - pulled[0] - 1j * pulled[1] + 2 * pushes.sum(0))

    positions = np.column_stack([points.real, points.imag])
    positions -= (positions.min(0) + positions.max(0)) / 2
    return np.asarray(0.5 + positions / (2 * np.abs(positions).max() + 1e-6), np.float32)
