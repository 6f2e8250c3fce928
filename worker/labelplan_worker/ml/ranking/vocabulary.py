"""Which terms of a corpus are kept, and what each weighs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.ranking.counting import Counts

MAX_TERMS = 1_000_000
"""In one view. Beyond it the rarest go."""

_SATURATION = 2.5
_LENGTH_SHARE = 0.75
_BURSTINESS_POWER = 0.3
_NUMBER_WEIGHT = 0.3
_LONE_WEIGHT = 0.05


@dataclass(frozen=True)
class Vocabulary:
    bits: int
    columns: NDArray[np.int64]
    """The kept terms' hashed columns."""
    weights: Vectors
    mean_length: float

    @cached_property
    def _places(self) -> NDArray[np.int32]:
        places = np.full(1 << self.bits, -1, np.int32)
        places[self.columns] = np.arange(len(self.columns))
        return places

    def weigh(self, counts: Counts, documents: int) -> csr_array:
        """BM25's saturating counts times the terms' weights, in rows of unit length or none."""
        lengths = np.bincount(counts.rows, counts.amounts, documents) / self.mean_length
        halfway = (_SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths)).astype(np.float32)
        places = self._places[counts.columns]
        kept = np.flatnonzero(places >= 0)
        places, rows, amounts = places[kept], counts.rows[kept], counts.amounts[kept]
        values = amounts / (amounts + halfway[rows]) * self.weights[places]
        values /= np.sqrt(np.bincount(rows, values * values, documents)).astype(np.float32)[rows]
        bounds = np.searchsorted(rows, np.arange(documents + 1)).astype(np.int32)
        return csr_array((values, places, bounds), shape=(documents, len(self.weights)))


class Tally:
    """What a vocabulary is made from, added up over batches. The order of the texts does not matter."""

    def __init__(self, bits: int) -> None:
        self._bits = bits
        self._holding = np.zeros(1 << bits, np.int32)
        self._repeating = np.zeros(1 << bits, np.int32)
        self._length = 0

    def add(self, counts: Counts) -> None:
        np.add.at(self._holding, counts.columns, np.int32(1))
        np.add.at(self._repeating, counts.columns[counts.repeated], np.int32(1))
        # Whole numbers, whose sum is the same in any order.
        self._length += int(np.rint(counts.amounts * 16).sum(dtype=np.int64))

    def vocabulary(self, documents: int, *, fewest: int) -> Vocabulary:
        """Of the terms in at least `fewest` texts, the commonest first, which keeps scoring in the cache."""
        kept = np.flatnonzero(self._holding >= fewest)
        kept = kept[np.argsort(-self._holding[kept], kind="stable")[:MAX_TERMS]]
        holding = self._holding[kept]
        rarity = 1 + np.log((1 + documents) / (1 + holding))
        # A word that a text is about tends to recur in it (Church and Gale, 1995); filler does not.
        burstiness = (self._repeating[kept] + 0.4) / (holding + 2)
        weights = rarity * burstiness**_BURSTINESS_POWER
        weights[kept % 2 == 1] *= _NUMBER_WEIGHT
        # A term of one text teaches nothing about the others, but a query must still find it.
        weights[holding == 1] *= _LONE_WEIGHT
        mean_length = max(1, self._length / 16 / max(1, documents))
        return Vocabulary(self._bits, kept, weights.astype(np.float32), mean_length)
