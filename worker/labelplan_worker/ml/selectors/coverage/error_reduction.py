"""Expected error reduction of kernel ridge regression on the picks, with topics in index of labels.

A document's gain is the fall in squared error, over all other documents, that its label would bring.
Training on document i moves every prediction by `R[i] * errors[i] / (R[i, i] + CONFIG.ridge)`, where R is the
part of the kernel that the picks so far leave unexplained. So gains follow from a few running sums.
"""

import numpy as np

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.selectors.coverage.config import CONFIG


def _gains(errors: Array, pulls: Array, weights: Array, novelty: Array, noise: float) -> Array:
    """`pulls` is R @ errors, `weights` the diagonal of R @ R, and `novelty` that of R."""
    rate, own = 1 / (novelty + CONFIG.ridge), (errors * errors).sum(1)
    helped = (pulls * errors).sum(1) - novelty * own
    return rate * (2 * helped - rate * (weights - novelty * novelty) * (own + noise))


class ErrorReduction:
    def __init__(self, kernel: Vectors, topics: Vectors, capacity: int, device: str | None) -> None:
        self.device = device
        self.noise = CONFIG.noise * float((topics * topics).sum(1).mean())
        self.kernel, self.errors = to_device(kernel, device), to_device(topics.copy(), device)
        self.xp = namespace(self.kernel)
        self.pulls = self.kernel @ self.errors
        self.weights = to_device(np.einsum("ij,ij->i", kernel, kernel), device)
        self.novelty = to_device(kernel.diagonal().copy(), device)
        # R is the kernel less factors.T @ factors.
        self.factors = to_device(np.empty((capacity, len(kernel)), np.float32), device)
        self.count = 0

    def gains(self) -> Vectors:
        return to_numpy(_gains(self.errors, self.pulls, self.weights, self.novelty, self.noise))

    def unexplained(self, rows: Rows) -> Array:
        """These rows of R."""
        factors = self.factors[: self.count]
        return self.kernel[rows] - factors[:, rows].T @ factors

    def add(self, rows: Rows) -> None:
        """Train on these too, by one more block of a Cholesky factorisation."""
        unexplained, old = self.unexplained(rows), self.factors[: self.count]
        among = to_numpy(unexplained[:, rows]) + CONFIG.ridge * np.eye(len(rows))
        whiten = to_device(np.linalg.inv(np.linalg.cholesky(among)).astype(np.float32), self.device)
        new, lessons = whiten @ unexplained, whiten @ self.errors[rows]
        echoes = new @ self.kernel - (new @ old.T) @ old
        self.errors -= new.T @ lessons
        self.pulls -= self.xp.concat([echoes, new]).T @ self.xp.concat([lessons, new @ self.errors])
        self.weights -= ((2 * echoes - (new @ new.T) @ new) * new).sum(0)
        self.novelty -= (new * new).sum(0)
        self.factors[self.count : self.count + len(rows)] = new
        self.count += len(rows)


class Shortlist:
    """The same sums for a few rows, kept exact pick by pick. The cost does not grow with the block."""

    def __init__(self, error_reduction: ErrorReduction, rows: Rows) -> None:
        unexplained = error_reduction.unexplained(rows)
        self.noise = error_reduction.noise
        self.among, self.overlaps = to_numpy(unexplained[:, rows]), to_numpy(unexplained @ unexplained.T)
        self.errors, self.pulls = (
            to_numpy(error_reduction.errors[rows]),
            to_numpy(error_reduction.pulls[rows]),
        )

    def gains(self) -> Vectors:
        return np.asarray(
            _gains(self.errors, self.pulls, self.overlaps.diagonal(), self.among.diagonal(), self.noise)
        )

    def add(self, index: int) -> None:
        rate = 1 / (self.among[index, index] + CONFIG.ridge)
        moves, error = rate * self.among[index], self.errors[index]
        overlaps = self.overlaps[index] - moves * self.overlaps[index, index]
        self.pulls -= np.outer(moves, self.pulls[index]) + np.outer(rate * overlaps, error)
        self.errors -= np.outer(moves, error)
        self.overlaps -= np.outer(moves, self.overlaps[index]) + np.outer(overlaps, moves)
        self.among -= np.outer(moves, self.among[index])
