"""Latent semantic analysis: the leading principal components of sublinear TF-IDF."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import vstack

from labelplan_worker.ml.features import Features, Fit
from labelplan_worker.ml.linalg import principal_axes, unit_rows
from labelplan_worker.ml.representations.static import term_vectors
from labelplan_worker.ml.text.counts import Counts, count_words
from labelplan_worker.ml.text.weighting import TfIdf

DIMENSIONS = 128
FIT_DOCUMENTS = 30_000
"""Terms and components come from this many evenly spaced documents; the rest are only projected."""
MAX_TERMS = 100_000

_BATCH = 5000


def represent(texts: Sequence[str], fit: Fit) -> Features:
    """Unit vectors, strongest component first. Components that the texts cannot fill are zero.

    A text that shares no word with any other gets the zero vector. Time and memory are linear in the texts.
    """
    sample = count_words(texts[:: max(1, -(-len(texts) // FIT_DOCUMENTS))])
    tfidf = TfIdf.fit(sample, MAX_TERMS)
    weighted = tfidf.weigh(sample)
    axes = principal_axes(weighted, fit.dimensions or DIMENSIONS)

    vectors = np.empty((len(texts), len(axes.centre)), np.float32)
    lengths, words = np.empty((2, len(texts)), np.float32)
    terms = [weighted[:0]]
    all_counted = weighted.shape[0] == len(texts)
    for start in range(0, len(texts), _BATCH):
        fit.progress(start, len(texts))
        rows = slice(start, start + _BATCH)
        counts = Counts(sample.words, sample.matrix[rows]) if all_counted else count_words(texts[rows])
        terms.append(weighted[rows] if all_counted else tfidf.weigh(counts))
        vectors[rows] = unit_rows(axes.project(terms[-1]))
        lengths[rows] = np.diff(counts.matrix.indptr)
        words[rows] = [_words_to_read(text) for text in texts[rows]]
    return Features(vectors, vstack(terms, format="csr"), lengths, words, term_vectors(tfidf, weighted))


def _words_to_read(text: str) -> float:
    """A link is one word, not its parts. Text without spaces goes by its characters."""
    return max(len(text[:10_000].split()), len(text) / 15)
