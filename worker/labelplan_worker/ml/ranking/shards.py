"""Some thousands of texts as counts of words and of pairs, and as layouts. Each stands by itself."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from xxhash import xxh3_64_intdigest

from labelplan_worker.ml.features import Rows
from labelplan_worker.ml.ranking.config import Config
from labelplan_worker.ml.ranking.layout import layouts
from labelplan_worker.ml.text.counts import Counts, count_cells
from labelplan_worker.ml.text.tokens import Indices, Tokens, in_batches, tokenize
from labelplan_worker.ml.text.weighting import saturated

Keys = NDArray[np.uint64]
"""They are equal for copies, 0 for a document with nothing to rank by, and else as good as random."""

ONCE = 32
"""The level of a term that occurs once. A level is a saturated count, scaled to fill a byte."""

_PAIR_BITS = 30
_STEM_LETTERS = 5
_PAIRED_WORDS = 3000
# BM25's usual length is fixed, not measured, so that a text's levels never change as its corpus grows.
_USUAL_WORDS = 200


@dataclass(frozen=True)
class Levels:
    """A compressed sparse row matrix in the narrowest types, which SciPy's cannot hold."""

    levels: NDArray[np.uint8]
    columns: NDArray[Any]
    bounds: Indices

    @classmethod
    def of(cls, matrix: csr_array) -> "Levels":
        columns = matrix.indices.astype(np.uint16 if matrix.shape[1] <= 2**16 else np.int32)
        return cls(matrix.data, columns, matrix.indptr.astype(np.int32))

    def take(self, rows: Rows) -> "Levels":
        sizes = self.bounds[rows + 1] - self.bounds[rows]
        bounds = np.append(0, np.cumsum(sizes)).astype(np.int32)
        entries = np.arange(bounds[-1]) + np.repeat(self.bounds[rows] - bounds[:-1], sizes)
        return Levels(self.levels[entries], self.columns[entries], bounds)

    def matrix(self, columns: NDArray[Any], width: int) -> csr_array:
        """Return rows × `width` levels, with each entry in its column among `columns`."""
        arrays = (self.levels.astype(np.float32), columns.astype(np.int32, copy=False), self.bounds)
        return csr_array(arrays, (len(self.bounds) - 1, width))


@dataclass(frozen=True)
class Shard:
    vocabulary: pa.Array
    words: Levels
    """Its columns are those of `vocabulary`."""
    pairs: Levels
    """Its columns are hashes of two adjacent stems."""
    layouts: NDArray[np.uint8]

    def __len__(self) -> int:
        return len(self.words.bounds) - 1

    def take(self, rows: Rows) -> "Shard":
        return Shard(self.vocabulary, self.words.take(rows), self.pairs.take(rows), self.layouts[rows])

    def word_matrix(self) -> csr_array:
        return self.words.matrix(self.words.columns, len(self.vocabulary))

    def word_counts(self, rows: Rows) -> Counts:
        """Return the levels of some rows, under the words that those have."""
        some = self.words.take(rows)
        used, columns = np.unique(some.columns, return_inverse=True)
        return Counts(self.vocabulary.take(used), some.matrix(columns, len(used)))

    def pair_matrix(self, width: int) -> csr_array:
        """The `width` is a power of two."""
        return self.pairs.matrix(self.pairs.columns & (width - 1), width)


def count_shard(texts: Iterable[str], config: Config) -> Shard:
    words, pairs, lines = [], [], []
    for batch in in_batches(texts):
        tokens = tokenize(batch)
        words.append(Counts(tokens.words, _levels(Counts.of(tokens).matrix, config)))
        pairs.append(_levels(_count_pairs(tokens), config))
        lines.append(layouts(batch))
    stacked = Counts.stack(words)
    paired = vstack(pairs, format="csr")
    return Shard(stacked.words, Levels.of(stacked.matrix), Levels.of(paired), np.vstack(lines))


def lowest_distinct(keys: Keys, count: int) -> Rows:
    """Return a random sample of up to `count` rows with distinct content, which no order of rows changes."""
    ranked = np.sort(keys)
    distinct = ranked[np.diff(ranked, prepend=np.uint64(0)) > 0][:count]
    rows = np.flatnonzero((keys > 0) & (keys <= distinct.max(initial=0)))
    return np.asarray(rows[np.unique(keys[rows], return_index=True)[1]])


def hashes_of(words: Iterable[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, words)), np.uint64)


def _count_pairs(tokens: Tokens) -> csr_array:
    """A stem has one random number as a pair's first, and another as its second (tabulation hashing)."""
    distinct = pc.utf8_slice_codeunits(tokens.words, 0, _STEM_LETTERS).dictionary_encode()
    stems = hashes_of(distinct.dictionary.to_pylist())[distinct.indices.to_numpy()]
    as_first = (stems % 2**_PAIR_BITS).astype(np.int32)
    as_second = (stems >> 64 - _PAIR_BITS).astype(np.int32)
    hashes = as_first.take(tokens.indices[:-1]) ^ as_second.take(tokens.indices[1:])
    positions = np.arange(1, len(tokens.indices), dtype=np.int32) - tokens.bounds.take(tokens.rows[1:])
    kept = (positions > 0) & (positions < _PAIRED_WORDS)
    return count_cells(tokens.rows[1:][kept], hashes[kept], (len(tokens), 2**_PAIR_BITS))


def _levels(counts: csr_array, config: Config) -> csr_array:
    values = saturated(counts, config.bm25_k1, config.bm25_b, _USUAL_WORDS)
    levels = np.rint(values * ONCE).clip(max=255).astype(np.uint8)
    return csr_array((levels, counts.indices, counts.indptr), counts.shape)
