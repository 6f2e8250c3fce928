"""The factors of a document's score that change with every pick, and cost little to keep up."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.selectors.coverage.geometry import Geometry

Scorer = Callable[[], NDArray[np.floating]]

FLOOR = 1e-6
"""The least that a gain counts for, so that where one is spent the other factors still decide."""
LONG_WORDS = 500
LONG_DISTINCT_WORDS = 250
"""Past these, length is not counted and earns nothing more."""
_STEERING = 0.04
_CEILING_MARGIN = 0.015


class Factor(Protocol):
    def scorer(self, rows: Rows) -> Scorer:
        """Return a function that gives these rows' factors at the time of each call."""

    def add(self, row: int) -> None: ...


class FacilityGain:
    """What a document adds to the sum, over all others, of the similarity to the nearest pick.

    That sum is the facility-location objective (Cornuéjols, Fisher and Nemhauser 1977).
    """

    def __init__(self, geometry: Geometry, config: Config) -> None:
        self.config = config
        self.neighbours = geometry.neighbours
        # So a close likeness counts for more than several faint ones.
        self.values = geometry.similarities**1.5
        self.best = np.zeros(len(self.values), np.float32)
        self.count = 0

    def scorer(self, rows: Rows) -> Scorer:
        neighbours, values = self.neighbours[rows], self.values[rows]

        def scores() -> NDArray[np.floating]:
            gains = np.maximum(values - self.best.take(neighbours), 0).sum(1, dtype=float)
            labeled_share = self.count / len(self.best)
            power = self.config.facility_power / (1 + (labeled_share / self.config.facility_fade) ** 2)
            return np.asarray(np.maximum(gains, FLOOR) ** power)

        return scores

    def add(self, row: int) -> None:
        served = self.neighbours[row]
        self.best[served] = np.maximum(self.best[served], self.values[row])
        self.count += 1


class TermCoverage:
    """What a document's terms weigh in the other documents, less for each pick that has them too.

    Among short texts, a classifier fails mostly on words that it has never seen. Those that keep to a topic
    teach the most.
    """

    def __init__(self, terms: csr_array, lengths: Vectors, topics: Vectors, config: Config) -> None:
        self.has = terms.sign()
        self.power = config.term_power * min(1.0, config.short_text / max(float(lengths.mean()), 1)) ** 2
        self.weights = terms.sum(0) * (1 - 1 / self.has.sum(0).clip(1))
        self.weights *= (_coherence(self.has, topics) + 0.003) ** config.term_coherence
        self.left = self.weights.copy()
        self.seen = np.zeros_like(self.weights)

    def scorer(self, rows: Rows) -> Scorer:
        has = self.has[rows]
        return lambda: (has @ self.left + 1e-3) ** self.power

    def add(self, row: int) -> None:
        terms = self.has.indices[self.has.indptr[row] : self.has.indptr[row + 1]]
        self.seen[terms] += 1
        self.left[terms] = self.weights[terms] / (1 + self.seen[terms]) ** 2


def _coherence(has: csr_array, topics: Vectors) -> Vectors:
    """For each term, the mean product of the topics of two documents that have it. A typical square is 1."""
    squares, sums, frequencies = np.vecdot(topics, topics), has.T @ topics, has.sum(0)
    products = (np.vecdot(sums, sums) - has.T @ squares).clip(0) / max(float(squares.mean()), 1e-6)
    return np.asarray(products / (frequencies * (frequencies - 1) + 2))


class LengthPrice:
    """A longer document teaches more, and costs more to read.

    Length has a price, which rises while the picks are over the allowance and falls while they are not. From
    the 27th pick, one that would take them well over it comes last.
    """

    def __init__(self, lengths: Vectors, words: Vectors, config: Config) -> None:
        self.config = config
        self.rewards = (1 + lengths.astype(float)).clip(max=LONG_DISTINCT_WORDS) ** config.length_power
        self.costs = words.astype(float).clip(1, LONG_WORDS)
        self.costs /= self.costs.mean()
        self.count = 0
        self.excess = 0.0

    def scorer(self, rows: Rows) -> Scorer:
        rewards, costs = self.rewards[rows], self.costs[rows]

        def scores() -> NDArray[np.floating]:
            price = max(0.6 * self.config.length_power + _STEERING * self.excess, 0)
            slack = _CEILING_MARGIN * (self.count + 1) + max(3 - self.count / 9, 0)
            fits = costs <= self.config.length_allowance + slack - self.excess
            return np.asarray(rewards * np.exp(-price * costs) * np.where(fits, 1, 1e-12))

        return scores

    def add(self, row: int) -> None:
        self.count += 1
        self.excess += self.costs[row] - self.config.length_allowance
