"""Barnes-Hut t-SNE (van der Maaten and Hinton 2008) of the paper's bag of words."""

from collections.abc import Sequence

import numpy as np
from sklearn.manifold import TSNE

from labelplan_worker.ml.features import Features, Fit
from labelplan_worker.ml.representations.bag_of_words import reduce_counts
from labelplan_worker.ml.representations.pca import Matrix, lay_out

DIMENSIONS = 2


def represent(texts: Sequence[str], fit: Fit) -> Features:
    dimensions = fit.dimensions or DIMENSIONS

    def embed(points: Matrix) -> Matrix:
        model = TSNE(dimensions, perplexity=min(30, (len(points) - 1) / 3), random_state=0)
        return np.asarray(model.fit_transform(points))

    return reduce_counts(texts, fit, lambda counts: lay_out(counts, dimensions, embed), dimensions)
