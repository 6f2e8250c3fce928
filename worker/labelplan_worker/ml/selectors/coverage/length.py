"""A longer document teaches more, and costs more to read."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Rows
from labelplan_worker.ml.selectors.coverage.config import CONFIG

ALLOWANCE, CEILING = 1.21, 1.23
"""The picks' mean length, over the pool's, is steered to the first, and from the 30th pick held under the
second."""
LONG_WORDS, LONG_DISTINCT_WORDS = 500, 250
"""Past these, length is not counted and earns nothing more."""
_STEERING = 0.04


class LengthPrice:
    """Length has a price, which rises while the picks are over the allowance and falls while they are not."""

    def __init__(self, features: Features) -> None:
        self.count, self.spent = 0, 0.0
        self.rewards = self.costs = np.ones(len(features))
        if features.lengths is not None and features.words is not None:
            self.rewards = (1 + features.lengths.astype(float)).clip(
                max=LONG_DISTINCT_WORDS
            ) ** CONFIG.length_reward
            words = features.words.astype(float).clip(1, LONG_WORDS)
            self.costs = words / words.mean()

    def factors(self, rows: Rows) -> NDArray[np.float64]:
        price = max(0.6 * CONFIG.length_reward + _STEERING * (self.spent - ALLOWANCE * self.count), 0)
        left = CEILING * (self.count + 1) - self.spent + max(3 - self.count / 9, 0)
        costs = self.costs[rows]
        return np.asarray(self.rewards[rows] * np.exp(-price * costs) * np.where(costs > left, 1e-12, 1))

    def add(self, row: int) -> None:
        self.count += 1
        self.spent += self.costs[row]
