"""Row normalising and principal axes."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Vectors

_POWER_STEPS = 2
_SPARE_AXES = 16
_EXACT_WIDTH = 512


def unit_rows(vectors: Vectors) -> Vectors:
    """Each row at length 1. A row that is zero, or mere rounding error, stays near zero."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-5), np.float32)


def directions(vectors: Vectors) -> Vectors:
    """Unit vectors from the mean, whose cosines mean the same for any representation. Zero stays zero."""
    filled = vectors.any(1, keepdims=True)
    scaled = vectors / np.abs(vectors).max(initial=1e-30)
    return unit_rows((scaled - scaled.sum(0) / max(int(filled.sum()), 1)) * filled)


@dataclass(frozen=True)
class Axes:
    """Principal axes as the columns of a d × count matrix, and the mean row's coordinates on them."""

    axes: Vectors
    centre: Vectors

    def project(self, rows: csr_array) -> Vectors:
        """N × count coordinates. An empty row stays zero."""
        projected: Vectors = rows[:, : len(self.axes)] @ self.axes - self.centre
        projected[np.diff(rows.indptr) == 0] = 0
        return projected


def principal_axes(rows: csr_array | Vectors, count: int) -> Axes:
    """The first `count` principal axes of N × d rows, strongest first. Those past the rank are zero.

    Narrow dense rows are decomposed exactly. Others are centred implicitly, so that they stay sparse, and go
    through randomised subspace iteration (Halko, Martinsson and Tropp 2011).
    """
    axes = np.zeros((rows.shape[1], count), np.float32)
    if 0 in rows.shape:
        return Axes(axes, np.zeros(count, np.float32))
    if isinstance(rows, np.ndarray) and rows.shape[1] <= _EXACT_WIDTH:
        found = _spectrum(rows - rows.mean(0))[1]
    else:
        basis = np.random.default_rng(0).standard_normal((rows.shape[0], count + _SPARE_AXES), np.float32)
        for _ in range(_POWER_STEPS + 1):
            basis = rows @ (rows.T @ (basis - basis.mean(0)))
            basis = _left_vectors(basis - basis.mean(0))
        found = _left_vectors(rows.T @ (basis - basis.mean(0)))
    axes[:, : found.shape[1]] = found[:, :count]
    return Axes(axes, rows.mean(0).astype(np.float32) @ axes)


def _left_vectors(tall: Vectors) -> Vectors:
    values, right = _spectrum(tall)
    return tall @ (right / values)


def _spectrum(tall: Vectors) -> tuple[Vectors, Vectors]:
    """Singular values, largest first, and right singular vectors, without those lost in rounding."""
    exact = tall.astype(np.float64)
    squares, right = np.linalg.eigh(exact.T @ exact)
    kept = np.flatnonzero(squares > 1e-9 * squares.max(initial=1.0))[::-1]
    return np.sqrt(squares[kept]).astype(np.float32), right[:, kept].astype(np.float32)
