"""Which terms of a corpus are kept, and what each weighs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.counting import Counts

MAX_TERMS = 1_000_000
"""In one view. Beyond it the rarest go."""


@dataclass(frozen=True)
class Vocabulary:
    bits: int
    columns: NDArray[np.int64]
    """The kept terms' hashed columns."""
    weights: Vectors
    mean_length: float

    def weigh(self, counts: Counts) -> csr_array:
        """Return texts × kept terms: BM25 (Robertson and Zaragoza, 2009), in rows of unit length or none."""
        lengths = counts.weighted.sum(1) / self.mean_length
        halfway = CONFIG.bm25_k1 * (1 - CONFIG.bm25_b + CONFIG.bm25_b * lengths)
        terms = counts.weighted[:, self.columns]
        terms.data *= self.weights[terms.indices] / (terms.data + np.repeat(halfway, np.diff(terms.indptr)))
        return normalize(terms, copy=False) if terms.nnz else terms


class Tally:
    """What a vocabulary is made from, added up over batches. The order of the texts does not matter."""

    def __init__(self, bits: int) -> None:
        self._bits = bits
        self._frequencies = np.zeros(1 << bits, np.int32)
        self._repeating = np.zeros(1 << bits, np.int32)
        self._length = 0

    def add(self, counts: Counts) -> None:
        np.add.at(self._frequencies, counts.plain.indices, np.int32(1))
        np.add.at(self._repeating, counts.plain.indices[counts.plain.data > 1], np.int32(1))
        # Whole numbers, whose sum is the same in any order.
        self._length += int(np.rint(counts.weighted.data * 16).sum(dtype=np.int64))

    def vocabulary(self, documents: int, *, min_df: int) -> Vocabulary:
        """Keep the terms of `min_df` texts or more, commonest first, which keeps scoring in the cache."""
        kept = np.flatnonzero(self._frequencies >= min_df)
        kept = kept[np.argsort(-self._frequencies[kept], kind="stable")[:MAX_TERMS]]
        frequencies = self._frequencies[kept]
        idf = 1 + np.log((1 + documents) / (1 + frequencies))
        # A word that a text is about tends to recur in it (Church and Gale, 1995); filler does not.
        burstiness = (self._repeating[kept] + 0.4) / (frequencies + 2)
        weights = idf * burstiness**CONFIG.burstiness_power
        weights[kept % 2 == 1] *= CONFIG.number_weight
        # A term of one text teaches nothing about the others, but a query must still find it.
        weights[frequencies == 1] *= CONFIG.singleton_weight
        mean_length = max(1, self._length / 16 / max(1, documents))
        return Vocabulary(self._bits, kept, weights.astype(np.float32), mean_length)
