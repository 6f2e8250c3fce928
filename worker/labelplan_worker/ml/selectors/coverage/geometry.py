"""What can be known of a block of documents without a label: who resembles whom, and what the topics are."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from labelplan_worker.ml.features import Features, Vectors
from labelplan_worker.ml.linalg import directions, principal_axes, unit_rows
from labelplan_worker.ml.selectors.coverage.config import CONFIG
from labelplan_worker.ml.text.weighting import document_frequencies

_ROWS = 512
_COMMON_TERMS = 2048


@dataclass(frozen=True)
class Geometry:
    kernel: Vectors
    """n × n: the similarity by which a classifier generalises."""
    similarity: Vectors
    """n × n: the kernel plus the cosine of topics, which also joins documents that share no word. It is
    raised to the power 1.5, so that a close likeness counts for more than several faint ones."""
    topics: Vectors
    """n × t, centred: stand-ins for the labels that are not known yet."""
    typicality: Vectors
    """How well a document's label should carry over, against others of its length: it agrees with its
    neighbourhood, has a near relative such as a reply, and uses specific words."""


def measure(features: Features, pause: Callable[[], None]) -> Geometry:
    unit = directions(features.vectors)
    kernel = _gaussian(unit) if features.terms is None else _cosines(features.terms)
    pause()
    unit = unit @ principal_axes(unit, min(CONFIG.scales[-1], unit.shape[1])).axes
    scaled = unit_rows(np.hstack([unit_rows(unit[:, :width]) for width in CONFIG.scales]))
    similarity = scaled @ (1.5 * scaled.T)
    similarity += kernel
    # Reaching itself would reward an outlier, and says nothing of the documents that are left to classify.
    np.fill_diagonal(similarity, 0)
    for row in np.maximum(similarity, 0, out=similarity):
        row *= np.sqrt(row)
    step = _graph(similarity)
    pause()

    walked = scaled = scaled @ principal_axes(scaled, CONFIG.scales[-1]).axes
    walks = []
    for count in range(1, CONFIG.walks[-1] + 1):
        walked = step @ walked
        if count in CONFIG.walks:
            walks.append(unit_rows(walked))
    # A label may follow a neighbourhood, a broad topic, or how much of some common wording a text has.
    broad = unit[:, : CONFIG.scales[0]]
    topics = np.hstack([np.hstack(walks) / len(walks) ** 0.5, unit_rows(broad), _components(kernel, broad)])
    topics -= topics.mean(0)
    signs = [(CONFIG.agreement, (scaled * walks[1]).sum(1)), (CONFIG.kinship, _nearest_other(kernel))]
    if features.terms is not None and features.lengths is not None:
        signs.append((CONFIG.specificity, _mean_rarity(features.terms, features.lengths)))
    typicality = np.exp(sum(weight * _residual_ranks(values, features.lengths) for weight, values in signs))
    pause()
    return Geometry(kernel, similarity, topics @ principal_axes(topics, CONFIG.topics).axes, typicality)


def _gaussian(unit: Vectors) -> Vectors:
    """As sharp as the cosine of terms is. A zero vector resembles nothing."""
    kernel: Vectors = unit @ unit.T.copy()
    kernel -= 1
    kernel *= 3
    np.exp(kernel, out=kernel)
    empty = ~unit.any(1)
    kernel[empty], kernel[:, empty] = 0, 0
    return kernel


def _cosines(terms: csr_array) -> Vectors:
    """A sparse product is slow on the terms that many documents hold, so those go through a dense one."""
    frequencies = document_frequencies(terms)
    order = np.argsort(-frequencies, kind="stable")
    cut = min(_COMMON_TERMS, int((frequencies > terms.shape[0] / 30).sum()))
    common, rare = terms[:, order[:cut]].toarray(), terms[:, order[cut:]]
    kernel: Vectors = common @ common.T.copy()
    by_term = rare.T.tocsr()
    for start in range(0, len(kernel), _ROWS):
        kernel[start : start + _ROWS] += (rare[start : start + _ROWS] @ by_term).toarray()
    return kernel


def _graph(similarity: Vectors) -> csr_array:
    """One step of a walk: each row averages its nearest documents, and those to which it is nearest."""
    count = len(similarity)
    degree = min(CONFIG.neighbours, int(count**0.5))
    nearest, linked = np.empty((count, degree), np.int32), np.empty((count, degree), np.float32)
    for start in range(0, count, 64):
        rows = slice(start, start + 64)
        others = similarity[rows]
        nearest[rows] = np.argpartition(others, -degree, axis=1)[:, -degree:]
        linked[rows] = np.take_along_axis(others, nearest[rows], 1) > 0
    links = csr_array((linked.ravel(), nearest.ravel(), np.arange(count + 1) * degree), shape=(count, count))
    links = links + links.T
    return (diags_array(1 / links.sum(1).clip(1)) @ links).astype(np.float32)


def _components(kernel: Vectors, near: Vectors) -> Vectors:
    """The kernel's principal components, from a basis near them, at a mean squared length of 1."""
    for _ in range(2):
        basis = np.linalg.svd(near - near.mean(0), full_matrices=False)[0]
        near = kernel @ (basis - basis.mean(0))
    strengths, turn = np.linalg.eigh((basis - basis.mean(0)).T @ near)
    components = basis @ turn * np.sqrt(strengths.clip(0))
    return np.asarray(components / max(float((components**2).sum(1).mean()), 1e-6) ** 0.5)


def _nearest_other(kernel: Vectors) -> Vectors:
    own = kernel.diagonal().copy()
    np.fill_diagonal(kernel, 0)
    nearest: Vectors = kernel.max(1)
    np.fill_diagonal(kernel, own)
    return nearest


def _mean_rarity(terms: csr_array, lengths: Vectors) -> Vectors:
    """The mean inverse document frequency of a text's distinct words. Those not in `terms` are its own."""
    frequencies = document_frequencies(terms).clip(1)
    commonness = terms.sign() @ np.log(frequencies)
    return np.asarray((lengths * np.log(len(lengths)) - commonness) / (1 + lengths), np.float32)


def _residual_ranks(values: Vectors, lengths: Vectors | None) -> Vectors:
    """Ranks from -0.5 to 0.5, less the part that length explains."""
    ranks = np.searchsorted(np.sort(values), values) / len(values)
    trend = np.ones((len(values), 1)) if lengths is None else np.vander(np.log1p(lengths.astype(float)), 3)
    return np.asarray(ranks - trend @ np.linalg.lstsq(trend, ranks)[0], np.float32)
