"""How often each text has each word."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from labelplan_worker.ml.text.tokens import Indices, Tokens, in_batches, sorted_distinct, tokenize


@dataclass(frozen=True)
class Counts:
    words: pa.Array
    """Distinct and sorted, so a row's entries have one order whichever texts were counted with it."""
    matrix: csr_array
    """N × words."""

    @classmethod
    def of(cls, tokens: Tokens) -> "Counts":
        shape = (len(tokens), len(tokens.words))
        return cls(tokens.words, count_cells(tokens.rows, tokens.indices, shape))

    @classmethod
    def stack(cls, batches: Sequence["Counts"]) -> "Counts":
        """Join the rows of one or more batches, under the union of their words."""
        words, _ = sorted_distinct(pa.concat_arrays([batch.words for batch in batches]))
        return cls(words, vstack([batch.over(words) for batch in batches], format="csr"))

    def over(self, words: pa.Array) -> csr_array:
        """Return the N × `words` counts of other distinct words."""
        own = indices_among(words, self.words)
        shared = np.flatnonzero(own >= 0).astype(np.int32)
        kept = self.matrix[:, own[shared]]
        return csr_array((kept.data, shared[kept.indices], kept.indptr), (kept.shape[0], len(words)))


def count_words(texts: Iterable[str]) -> Counts:
    return Counts.stack([Counts.of(tokenize(batch)) for batch in in_batches(texts)])


def indices_among(words: pa.Array, others: pa.Array) -> Indices:
    """Return each word's index among the others, or -1. Each of the two has distinct words."""
    if len(others) <= len(words):
        return np.array(pc.index_in(words, others).fill_null(-1))
    # It is quicker to hash the smaller.
    reverse = indices_among(others, words)
    indices = np.full(len(words), -1, np.int32)
    indices[reverse[reverse >= 0]] = np.flatnonzero(reverse >= 0)
    return indices


def count_cells(rows: Indices, columns: NDArray[np.integer], shape: tuple[int, int]) -> csr_array:
    """Count each (row, column). One sort is several times quicker than SciPy's summing of duplicates."""
    height, width = shape
    cells, counts = np.unique(rows * np.int64(width) + columns, return_counts=True)
    row_starts = np.arange(height + 1) * width
    bounds = np.searchsorted(cells, row_starts).astype(np.int32)
    cells -= np.repeat(row_starts[:-1], np.diff(bounds))
    return csr_array((counts.astype(np.float32), cells.astype(np.int32), bounds), shape)
