"""Count terms into hashed columns, and weigh the counts by TF-IDF.

A term has the same column in every call, so batches can be counted apart and need no vocabulary.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.text.words import hash_words, mix

COLUMN_BITS = 22
COLUMNS = 1 << COLUMN_BITS
MAX_CHARACTERS = 100_000
"""Only this much of each text is read."""

_BATCH_CHARACTERS = 1 << 18
_BATCH_ROWS = 1024


def count_terms(texts: Iterable[str], *, pairs: bool = False) -> csr_array:
    """N × COLUMNS float32 counts of words and, with `pairs`, of adjacent words too."""
    blocks = [_count_batch(batch, pairs) for batch in small_batches(texts)]
    return vstack(blocks, format="csr") if blocks else csr_array((0, COLUMNS), dtype=np.float32)


def document_frequencies(counts: csr_array) -> NDArray[np.int32]:
    """Count the rows that have each column. Frequencies of several batches add up."""
    frequencies = np.zeros(counts.shape[1], np.int32)
    np.add.at(frequencies, counts.indices, np.int32(1))
    return frequencies


@dataclass(frozen=True)
class TfIdf:
    """Sublinear TF-IDF over the terms that documents share."""

    columns: NDArray[np.int32]
    """For each hashed column, its index among the kept terms, or -1."""
    idf: Vectors

    @classmethod
    def fit(cls, frequencies: NDArray[np.int32], documents: int, max_terms: int = COLUMNS) -> "TfIdf":
        """Keep the `max_terms` most frequent of the terms that two or more documents hold."""
        kept = np.flatnonzero(frequencies > 1)
        if len(kept) > max_terms:
            kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[:max_terms]])
        columns = np.full(len(frequencies), -1, np.int32)
        columns[kept] = np.arange(len(kept))
        return cls(columns, (1 + np.log((1 + documents) / (1 + frequencies[kept]))).astype(np.float32))

    def weigh(self, counts: csr_array) -> csr_array:
        """N × kept terms. A row has unit length, or is empty when it holds no kept term."""
        columns = self.columns[counts.indices]
        kept = np.flatnonzero(columns >= 0)
        columns = columns[kept]
        weights = (1 + np.log(counts.data[kept])) * self.idf[columns]
        bounds = np.searchsorted(kept, counts.indptr).astype(counts.indptr.dtype)
        sizes = np.diff(bounds)
        norms = np.sqrt(np.add.reduceat(weights * weights, bounds[:-1][sizes > 0]))
        weights /= np.repeat(norms, sizes[sizes > 0])
        return csr_array((weights, columns, bounds), shape=(counts.shape[0], len(self.idf)))


def small_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Each text's first `MAX_CHARACTERS`, in batches whose working arrays stay in the processor's cache."""
    batch: list[str] = []
    characters = 0
    for text in texts:
        batch.append(text[:MAX_CHARACTERS])
        characters += len(batch[-1])
        if characters >= _BATCH_CHARACTERS or len(batch) == _BATCH_ROWS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _count_batch(texts: list[str], pairs: bool) -> csr_array:
    hashes, rows = hash_words(texts)
    if pairs:
        adjacent = rows[1:] == rows[:-1]
        hashes = np.concatenate([hashes, mix(hashes[:-1], hashes[1:])[adjacent]])
        rows = np.concatenate([rows, rows[1:][adjacent]])
    cells = (rows.astype(np.int32), (hashes >> np.uint64(64 - COLUMN_BITS)).astype(np.int32))
    return csr_array((np.ones(len(rows), np.float32), cells), shape=(len(texts), COLUMNS))
