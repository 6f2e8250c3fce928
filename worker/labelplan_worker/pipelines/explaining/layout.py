"""Unit vectors laid out in the plane, so that neighbours stay together.

The forces are those of UMAP (McInnes, Healy and Melville, 2018), on an unweighted graph and all at once.
"""

import numpy as np

from labelplan_worker.ml.features import Vectors

_NEIGHBOURS = 8
_STRANGERS = 16
_STEPS = 120


def lay_out(vectors: Vectors) -> Vectors:
    """N × 2 places from 0 to 1, at one scale for both axes. For a few thousand vectors."""
    count, rng = len(vectors), np.random.default_rng(0)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    degree = min(_NEIGHBOURS, count - 1)
    neighbours = np.argpartition(cosines, -degree, axis=1)[:, count - degree :].T.copy()

    # A point is a complex number, which halves the array operations.
    points = _principal_plane(vectors) + 0.01 * (rng.standard_normal((count, 2)) @ [1, 1j])
    points = points.astype(np.complex64)
    for rate in np.linspace(0.5, 0.01, _STEPS).tolist():
        gaps = points[neighbours] - points
        pulls = gaps / (1 + np.abs(gaps) ** 2)
        pulled = [np.bincount(neighbours.ravel(), part.ravel(), count) for part in (pulls.real, pulls.imag)]
        gaps = points - points[rng.integers(count, size=(_STRANGERS, count))]
        squares = np.abs(gaps) ** 2
        pushes = gaps / ((0.1 + squares) * (1 + squares))
        points += rate * (pulls.sum(0) - pulled[0] - 1j * pulled[1] + 2 * pushes.sum(0))

    places = np.column_stack([points.real, points.imag])
    places -= (places.min(0) + places.max(0)) / 2
    return np.asarray(0.5 + places / (2 * np.abs(places).max() + 1e-6), np.float32)


def _principal_plane(vectors: Vectors) -> Vectors:
    centred = vectors - vectors.mean(0)
    axes = np.random.default_rng(0).standard_normal((vectors.shape[1], 2), np.float32)
    for _ in range(10):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    plane = centred @ axes
    points = plane @ np.array([1, 1j])[: plane.shape[1]]
    return np.asarray(4 * points / (np.abs(points).mean() + 1e-6))
