"""The sizes in a study, on which the check at submission and the simulation must agree."""

from collections.abc import Sequence

import numpy as np

RANDOM_DRAWS = 10
"""In each split. Every arm is compared with random picks, so their AUC has to be known well."""

_CURVE_POINTS, _CURVE_START = 10, 10


def held_out(documents: int, test_share: float) -> int:
    """How many of one class's documents are test documents. Each side gets at least one."""
    return min(max(1, round(documents * test_share)), documents - 1)


def curve_sizes(budgets: Sequence[int], train: int) -> list[int]:
    """Sizes of random training sets: the budgets, and a ladder from a few labels to all of them."""
    start = max(2, min(_CURVE_START, min(budgets) // 2))
    return sorted({*np.geomspace(start, train, _CURVE_POINTS).round().astype(int).tolist(), *budgets})
