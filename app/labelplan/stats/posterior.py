"""Draws from a posterior of two parameters, by a grid. Arguments are trusted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from labelplan.stats.totals import Floats

DRAWS = 400
_PASSES = 3
# A point this far under the peak of the log posterior has no weight.
_NEGLIGIBLE = 10


def draw_from_grid(
    rng: np.random.Generator,
    log_posterior: Callable[[Floats, Floats], Floats],
    spans: list[Floats],
    points: int,
    draws: int,
) -> tuple[Floats, Floats]:
    """Close in from `spans` on where the posterior lies. `log_posterior` maps two axes to a matrix."""
    for _ in range(_PASSES):
        axes = [np.linspace(span[0], span[1], points) for span in spans]
        posterior = log_posterior(*axes)
        likely = np.nonzero(posterior > posterior.max() - _NEGLIGIBLE)
        spans = [
            axis[np.clip([indices.min() - 1, indices.max() + 1], 0, points - 1)]
            for axis, indices in zip(axes, likely, strict=True)
        ]
    cumulative = np.exp(posterior - posterior.max()).cumsum()
    # One draw from each equal slice of the posterior lets a few draws stand for it.
    slices = (rng.permutation(draws) + rng.random(draws)) / draws
    rows, columns = np.divmod(np.searchsorted(cumulative, slices * cumulative[-1]), points)
    return axes[0][rows], axes[1][columns]


def draw_indices(rng: np.random.Generator, weights: Floats) -> NDArray[np.intp]:
    """Draw a column for each row, with chances in proportion to `weights`."""
    cumulative = weights.cumsum(axis=1)
    indices: NDArray[np.intp] = (cumulative < rng.random((len(weights), 1)) * cumulative[:, -1:]).sum(axis=1)
    return indices
