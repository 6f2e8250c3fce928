"""The one weighting of terms: TF-IDF and its variants (Manning, Raghavan and Schütze, 2008, section 6.4)."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.text.counts import Counts

Factors = NDArray[np.floating] | None


def document_frequencies(counts: csr_array) -> NDArray[np.int32]:
    """Count the rows that have each column. Frequencies of several batches add up."""
    frequencies = np.zeros(counts.shape[1], np.int32)
    np.add.at(frequencies, counts.indices, np.int32(1))
    return frequencies


def commonest(frequencies: NDArray[np.integer], count: int, min_df: int = 2) -> Rows:
    """Return, ascending, the `count` most frequent of the terms that `min_df` or more documents have."""
    kept = np.flatnonzero(frequencies >= min_df)
    return np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:count]])


def saturated(counts: csr_array, k1: float, b: float, usual_length: float) -> Vectors:
    """Return BM25's weight for each entry (Robertson and Zaragoza, 2009), over that of a count of 1."""
    halfway = k1 * (1 - b + b * counts.sum(1) / usual_length)
    halfway = np.repeat(halfway, np.diff(counts.indptr))
    weights: Vectors = counts.data * (1 + halfway) / (counts.data + halfway)
    return weights


def inverse_frequencies(frequencies: NDArray[np.number], documents: int, floor: float = 1) -> Vectors:
    """The `floor` is the weight of a term that every document has."""
    idf: Vectors = floor + np.log((1 + documents) / (1 + frequencies), dtype=np.float32)
    return idf


def scaled(matrix: csr_array, rows: Factors = None, columns: Factors = None) -> csr_array:
    """Multiply each entry, in place, by its row's factor and its column's."""
    if rows is not None:
        matrix.data *= np.repeat(rows, np.diff(matrix.indptr))
    if columns is not None:
        matrix.data *= columns.take(matrix.indices)
    return matrix


def row_norms(rows: csr_array) -> Vectors:
    """Return each row's length, or 1 for an empty row, which is safe to divide by."""
    norms = np.ones(rows.shape[0], np.float32)
    filled = np.diff(rows.indptr) > 0
    norms[filled] = np.sqrt(np.add.reduceat(np.square(rows.data), rows.indptr[:-1][filled]))
    return norms


def weigh(counts: csr_array, idf: Vectors) -> csr_array:
    """Turn N × terms counts into sublinear TF-IDF rows of unit length, or empty ones."""
    weighted = scaled(
        csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape), None, idf
    )
    return scaled(weighted, 1 / row_norms(weighted))


@dataclass(frozen=True)
class TfIdf:
    """The words that some texts share, by which any others can be weighed too."""

    words: pa.Array
    idf: Vectors

    @classmethod
    def fit(cls, counts: Counts, max_terms: int) -> "TfIdf":
        frequencies = document_frequencies(counts.matrix)
        kept = commonest(frequencies, max_terms)
        return cls(counts.words.take(kept), inverse_frequencies(frequencies[kept], counts.matrix.shape[0]))

    def weigh(self, counts: Counts) -> csr_array:
        return weigh(counts.over(self.words), self.idf)
