"""Non-negative matrix factorisation of the paper's bag of words."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from labelplan_worker.ml.features import Features, Fit, Vectors
from labelplan_worker.ml.representations.bag_of_words import DIMENSIONS, reduce_counts


def represent(texts: Sequence[str], fit: Fit) -> Features:
    dimensions = fit.dimensions or DIMENSIONS
    return reduce_counts(texts, fit, lambda counts: _factorise(counts, dimensions), dimensions)


def _factorise(counts: csr_array, dimensions: int) -> Vectors:
    # The start from singular vectors divides by zero on counts of low rank, which only tiny corpora have.
    start = "nndsvda" if min(counts.shape) > 4 * dimensions else "random"
    model = NMF(min(dimensions, *counts.shape), init=start, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return np.asarray(model.fit_transform(counts), np.float32)
