"""Latent semantic analysis: the leading principal components of sublinear TF-IDF."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from labelplan_worker.ml.features import Features, Fit, Vectors
from labelplan_worker.ml.text.terms import TfIdf, count_terms, document_frequencies

DIMENSIONS = 128
FIT_DOCUMENTS = 30_000
"""Terms and components come from this many evenly spaced documents; the rest are only projected."""
MAX_TERMS = 100_000

_BATCH = 5000
_POWER_STEPS = 2
_SPARE_COMPONENTS = 16


def represent(texts: Sequence[str], fit: Fit) -> Features:
    """Unit vectors, strongest component first. Components that the texts cannot fill are zero.

    A text that shares no word with any other gets the zero vector. Time and memory are linear in the texts.
    """
    sample = count_terms(texts[:: max(1, -(-len(texts) // FIT_DOCUMENTS))])
    tfidf = TfIdf.fit(document_frequencies(sample), sample.shape[0], MAX_TERMS)
    weighted = tfidf.weigh(sample)
    axes, centre = principal_axes(weighted, fit.dimensions or DIMENSIONS)

    vectors = np.empty((len(texts), axes.shape[1]), np.float32)
    lengths, words = np.empty((2, len(texts)), np.float32)
    terms = [weighted[:0]]
    for start in range(0, len(texts), _BATCH):
        fit.progress(start, len(texts))
        rows = slice(start, start + _BATCH)
        counts = sample[rows] if sample.shape[0] == len(texts) else count_terms(texts[rows])
        terms.append(tfidf.weigh(counts))
        projected = terms[-1] @ axes - centre
        projected[np.diff(terms[-1].indptr) == 0] = 0
        vectors[rows] = projected / np.linalg.norm(projected, axis=1, keepdims=True).clip(1e-6)
        lengths[rows], words[rows] = np.diff(counts.indptr), [*map(_words_to_read, texts[rows])]
    return Features(vectors, vstack(terms, format="csr"), lengths, words)


def _words_to_read(text: str) -> float:
    """A link is one word, not its parts. Text without spaces goes by its characters."""
    return max(len(text[:10_000].split()), len(text) / 15)


def principal_axes(rows: csr_array, count: int) -> tuple[Vectors, Vectors]:
    """The first `count` principal axes as columns, and the mean row's coordinates on them.

    Randomised subspace iteration (Halko, Martinsson and Tropp, 2011). Rows are centred implicitly, so they
    stay sparse.
    """
    axes = np.zeros((rows.shape[1], count), np.float32)
    if rows.nnz == 0:
        return axes, np.zeros(count, np.float32)
    basis = np.random.default_rng(0).standard_normal((rows.shape[0], count + _SPARE_COMPONENTS), np.float32)
    for _ in range(_POWER_STEPS + 1):
        basis = rows @ (rows.T @ (basis - basis.mean(0)))
        basis -= basis.mean(0)
        strengths, directions = _spectrum(basis)
        basis = basis @ (directions / strengths)
    loadings = rows.T @ (basis - basis.mean(0))
    strengths, directions = _spectrum(loadings)
    found = min(count, len(strengths))
    axes[:, :found] = loadings @ (directions / strengths)[:, :found]
    return axes, rows.mean(0).astype(np.float32) @ axes


def _spectrum(tall: Vectors) -> tuple[Vectors, Vectors]:
    """Singular values, largest first, and right singular vectors, without those lost in rounding."""
    exact = tall.astype(np.float64)
    squares, directions = np.linalg.eigh(exact.T @ exact)
    kept = np.flatnonzero(squares > 1e-9 * squares.max(initial=1.0))[::-1]
    return np.sqrt(squares[kept]).astype(np.float32), directions[:, kept].astype(np.float32)
