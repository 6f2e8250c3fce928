"""How well a document's label should carry over to others, against documents of its own length."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Features, Vectors
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.selectors.coverage.geometry import Geometry
from labelplan_worker.ml.text.weighting import document_frequencies


def typicality(features: Features, geometry: Geometry, config: Config) -> NDArray[np.float64]:
    """A factor near 1, which is higher for a document that has a near relative such as a reply (kinship),
    and uses rare words (specificity).
    """
    signs = [(config.kinship, geometry.kinship)]
    if features.terms is not None and features.lengths is not None:
        signs.append((config.specificity, mean_idf(features.terms, features.lengths)))
    weighted = [weight * _residual_ranks(sign, features.lengths) for weight, sign in signs]
    return np.asarray(np.exp(sum(weighted)))


def mean_idf(terms: csr_array, lengths: Vectors) -> Vectors:
    """The mean inverse document frequency of a text's distinct words. Those not in `terms` are its own."""
    log_frequencies = terms.sign() @ np.log(document_frequencies(terms).clip(1))
    return np.asarray((lengths * np.log(len(lengths)) - log_frequencies) / (1 + lengths), np.float32)


def _residual_ranks(values: Vectors, lengths: Vectors | None) -> NDArray[np.float64]:
    """Ranks from -0.5 to 0.5, less the part that length explains."""
    ranks = np.searchsorted(np.sort(values), values) / len(values)
    trend = np.ones((len(values), 1)) if lengths is None else np.vander(np.log1p(lengths.astype(float)), 3)
    return np.asarray(ranks - trend @ np.linalg.lstsq(trend, ranks)[0])
