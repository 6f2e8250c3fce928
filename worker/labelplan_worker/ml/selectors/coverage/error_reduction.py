"""Expected error reduction for kernel ridge regression on the picks, with topics in place of labels.

A document's gain is the fall in squared error, over all other documents, that its label would bring.

Let R be the part of the n × n kernel that the picks leave unexplained, and E the n × t errors. Training on
document i moves the predictions by R[i]ᵀ E[i] / (R[i, i] + ridge). So the gains follow from E, R E (`pulls`),
and the diagonals of R (`variances`) and of R R (`spreads`).
"""

import numpy as np

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.selectors.coverage.geometry import Geometry


def _gains(errors: Array, pulls: Array, spreads: Array, variances: Array, config: Config) -> Array:
    rate = 1 / (variances + config.ridge)
    own = (errors * errors).sum(1)
    # Each term leaves out the document itself, which needs no classifying once it has a label.
    first_order = (pulls * errors).sum(1) - variances * own
    second_order = (spreads - variances * variances) * own
    return rate * (2 * first_order - rate * second_order)


class ErrorReduction:
    """Keeps those sums for all n documents on the device, at O(n²) a label, for up to `capacity` labels."""

    def __init__(self, geometry: Geometry, capacity: int, device: str | None, config: Config) -> None:
        self.config = config
        self.device = device
        self.kernel = kernel = geometry.kernel
        self.xp = xp = namespace(kernel)
        self.errors = to_device(geometry.topics.copy(), device)
        self.pulls = kernel @ self.errors
        self.spreads = xp.einsum("ij,ij->i", kernel, kernel)
        self.variances = xp.asarray(kernel.diagonal(), copy=True, device=kernel.device)
        # R is the kernel less factors.T @ factors.
        self.factors = xp.empty((capacity, len(kernel)), dtype=xp.float32, device=kernel.device)
        self.count = 0

    def gains(self) -> Vectors:
        return to_numpy(_gains(self.errors, self.pulls, self.spreads, self.variances, self.config))

    def unexplained(self, rows: Rows) -> Array:
        """Return these rows of R."""
        factors = self.factors[: self.count]
        return self.kernel[rows] - factors[:, rows].T @ factors

    def add(self, rows: Rows) -> None:
        """Train on these too, by one more block of a Cholesky factorisation."""
        unexplained = self.unexplained(rows)
        among = to_numpy(unexplained[:, rows]) + self.config.ridge * np.eye(len(rows))
        whiten = to_device(np.linalg.inv(np.linalg.cholesky(among)).astype(np.float32), self.device)
        old, new = self.factors[: self.count], whiten @ unexplained
        steps = whiten @ self.errors[rows]
        through_r = new @ self.kernel - (new @ old.T) @ old
        self.errors -= new.T @ steps
        self.pulls -= through_r.T @ steps + new.T @ (new @ self.errors)
        self.spreads -= ((2 * through_r - (new @ new.T) @ new) * new).sum(0)
        self.variances -= (new * new).sum(0)
        self.factors[self.count : self.count + len(rows)] = new
        self.count += len(rows)


class Shortlist:
    """The same sums for a few rows, kept exact pick by pick on the host. The cost does not grow with n."""

    def __init__(self, whole: ErrorReduction, rows: Rows) -> None:
        unexplained = whole.unexplained(rows)
        self.config = whole.config
        self.among = to_numpy(unexplained[:, rows])
        self.overlaps = to_numpy(unexplained @ unexplained.T)
        self.errors = to_numpy(whole.errors[rows])
        self.pulls = to_numpy(whole.pulls[rows])

    def gains(self) -> Vectors:
        sums = self.errors, self.pulls, self.overlaps.diagonal(), self.among.diagonal()
        return np.asarray(_gains(*sums, self.config))

    def add(self, index: int) -> None:
        rate = 1 / (self.among[index, index] + self.config.ridge)
        moves = rate * self.among[index]
        overlaps = self.overlaps[index] - moves * self.overlaps[index, index]
        self.pulls -= np.outer(moves, self.pulls[index]) + np.outer(rate * overlaps, self.errors[index])
        self.errors -= np.outer(moves, self.errors[index])
        self.overlaps -= np.outer(moves, self.overlaps[index]) + np.outer(overlaps, moves)
        self.among -= np.outer(moves, self.among[index])
