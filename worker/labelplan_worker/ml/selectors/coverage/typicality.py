"""How well a document's label should carry over to others, against documents of its own length."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Features, Vectors
from labelplan_worker.ml.linalg import unit_rows
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.selectors.coverage.geometry import Geometry
from labelplan_worker.ml.text.weighting import document_frequencies, scaled

_NEIGHBOURS = 10
_WALK = 8


def typicality(features: Features, geometry: Geometry, config: Config) -> NDArray[np.float64]:
    """A factor near 1, which is higher for a document that has a near relative such as a reply (kinship),
    uses rare words (specificity), and means what its neighbourhood means (agreement).
    """
    step, walked = _neighbour_graph(geometry), geometry.meanings
    for _ in range(_WALK):
        walked = step @ walked
    signs = [
        (config.kinship, geometry.kinship),
        (config.agreement, np.vecdot(unit_rows(walked), geometry.meanings)),
    ]
    if features.terms is not None and features.lengths is not None:
        signs.append((config.specificity, mean_idf(features.terms, features.lengths)))
    if geometry.static is not None:
        around = unit_rows(step @ geometry.static)
        signs.append((config.static_agreement, np.vecdot(around, geometry.static)))
    weighted = [weight * _residual_ranks(sign, features.lengths) for weight, sign in signs]
    return np.asarray(np.exp(sum(weighted)))


def mean_idf(terms: csr_array, lengths: Vectors) -> Vectors:
    """The mean inverse document frequency of a text's distinct words. Those not in `terms` are its own."""
    log_frequencies = terms.sign() @ np.log(document_frequencies(terms).clip(1))
    return np.asarray((lengths * np.log(len(lengths)) - log_frequencies) / (1 + lengths), np.float32)


def _neighbour_graph(geometry: Geometry) -> csr_array:
    """A step of a random walk: each row averages its nearest documents, and those to which it is nearest."""
    count = len(geometry.neighbours)
    nearest = np.argsort(-geometry.similarities, axis=1)[:, : min(_NEIGHBOURS, int(count**0.5))]
    rows = np.arange(count).repeat(nearest.shape[1])
    columns = geometry.neighbours[rows, nearest.ravel()]
    links = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(count, count))
    links = links + links.T
    return scaled(links, 1 / links.sum(1))


def _residual_ranks(values: Vectors, lengths: Vectors | None) -> NDArray[np.float64]:
    """Ranks from -0.5 to 0.5, less the part that length explains."""
    ranks = np.searchsorted(np.sort(values), values) / len(values)
    trend = np.ones((len(values), 1)) if lengths is None else np.vander(np.log1p(lengths.astype(float)), 3)
    return np.asarray(ranks - trend @ np.linalg.lstsq(trend, ranks)[0])
