"""Principal components of the paper's bag of words."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from labelplan_worker.ml.features import Features, Fit
from labelplan_worker.ml.representations.bag_of_words import DIMENSIONS, reduce_counts

Matrix = NDArray[np.floating]

_NEIGHBOUR_DIMENSIONS = 50


def represent(texts: Sequence[str], fit: Fit) -> Features:
    dimensions = fit.dimensions or DIMENSIONS
    return reduce_counts(texts, fit, lambda counts: project(counts, dimensions), dimensions)


def project(counts: csr_array, dimensions: int) -> Matrix:
    """N × at most `dimensions` scores."""
    if (counts.max(axis=0) - counts.min(axis=0)).count_nonzero() == 0:
        return np.zeros((counts.shape[0], 1))
    counts = counts.astype(np.float64)
    if dimensions >= min(counts.shape):
        return np.asarray(PCA(svd_solver="full").fit_transform(counts.toarray()))
    return np.asarray(PCA(dimensions, svd_solver="arpack", random_state=0).fit(counts).transform(counts))


def lay_out(counts: csr_array, dimensions: int, embed: Callable[[Matrix], Matrix]) -> Matrix:
    """For t-SNE and UMAP: `embed` sees the leading components, and each distinct point once.

    Copies would otherwise fill each other's neighbourhoods, and then be pushed apart.
    """
    scores = project(counts, max(_NEIGHBOUR_DIMENSIONS, dimensions))
    points, positions = np.unique(scores.round(6).astype(np.float32), axis=0, return_inverse=True)
    if len(points) <= dimensions + 2 or points.shape[1] < dimensions:
        return scores[:, :dimensions]
    return embed(points)[positions]
