"""The one weighting of terms: sublinear TF-IDF, as in Manning, Raghavan and Schütze (2008), section 6.4."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.text.counts import Counts


def document_frequencies(counts: csr_array) -> NDArray[np.int32]:
    """Count the rows that have each column. Frequencies of several batches add up."""
    frequencies = np.zeros(counts.shape[1], np.int32)
    np.add.at(frequencies, counts.indices, np.int32(1))
    return frequencies


def commonest(frequencies: NDArray[np.integer], count: int, min_df: int = 2) -> Rows:
    """Return, ascending, the `count` most frequent of the terms that `min_df` or more documents have."""
    kept = np.flatnonzero(frequencies >= min_df)
    return np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:count]])


def sublinear(counts: NDArray[np.number]) -> Vectors:
    return 1 + np.log(counts, dtype=np.float32)


def inverse_frequencies(frequencies: NDArray[np.number], documents: int) -> Vectors:
    return 1 + np.log((1 + documents) / (1 + frequencies), dtype=np.float32)


def row_norms(rows: csr_array) -> Vectors:
    """Return each row's length, or 1 for an empty row, which is safe to divide by."""
    norms = np.ones(rows.shape[0], np.float32)
    filled = np.diff(rows.indptr) > 0
    norms[filled] = np.sqrt(np.add.reduceat(np.square(rows.data), rows.indptr[:-1][filled]))
    return norms


def weigh(counts: csr_array, idf: Vectors) -> csr_array:
    """Turn N × terms counts into TF-IDF rows of unit length, or empty ones."""
    values = sublinear(counts.data) * idf[counts.indices]
    weighted = csr_array((values, counts.indices, counts.indptr), counts.shape)
    weighted.data /= np.repeat(row_norms(weighted), np.diff(counts.indptr))
    return weighted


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
