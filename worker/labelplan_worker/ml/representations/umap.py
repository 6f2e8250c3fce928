"""UMAP (McInnes, Healy and Melville 2018) of the paper's bag of words."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.neighbors import NearestNeighbors

from labelplan.errors import Unavailable
from labelplan_worker.ml.features import Features, Fit
from labelplan_worker.ml.representations.bag_of_words import DIMENSIONS, reduce_counts
from labelplan_worker.ml.representations.pca import Matrix, lay_out

_NEIGHBOURS = 15


def represent(texts: Sequence[str], fit: Fit) -> Features:
    try:
        from umap import UMAP
    except ImportError:
        raise Unavailable(
            "This worker cannot run umap. In the checkout, run: pip install '.[umap]'"
        ) from None
    dimensions = fit.dimensions or DIMENSIONS

    def embed(points: Matrix) -> Matrix:
        count = min(_NEIGHBOURS, len(points) - 1)
        # Left to itself, the library builds an N × N matrix below 4,096 points and approximates above.
        distances, neighbours = NearestNeighbors(n_neighbors=count).fit(points).kneighbors(points)
        fit.progress(len(texts), len(texts))
        graph = neighbours, distances.astype(np.float32)
        model = UMAP(
            count,
            dimensions,
            precomputed_knn=graph,
            init="pca",
            random_state=0,
            n_jobs=1,
            compatibility_layout=True,
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "precomputed_knn")
            return np.asarray(model.fit_transform(points))

    return reduce_counts(texts, fit, lambda counts: lay_out(counts, dimensions, embed), dimensions)
