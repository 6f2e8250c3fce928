"""Lazy greedy selection (Minoux 1978), for scores that only fall as picks are added.

An out-of-date score is an upper bound. So picks are made from a shortlist of the best rows for as long as
one of them beats every bound outside it, and only rows whose bounds are in the way are ever scored again.
The picks are those of the plain greedy loop, up to ties.
"""

import math
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.arrays import Array, to_numpy
from labelplan_worker.ml.features import Rows, Task

_BLOCK = 4096


class Objective(Protocol):
    def tighten(self, rows: Rows, bounds: NDArray[np.float64], bar: float) -> None:
        """Lower these rows' indices in `bounds` to `bar` or less, where that is far cheaper than scoring."""
        return

    def rescore(self, rows: Rows, bounds: NDArray[np.float64], since: int) -> Array:
        """The rows' scores now. Their `bounds` allow for at least the first `since` picks made by `add`."""

    def focus(self, rows: Rows, scores: NDArray[np.float64]) -> Array:
        """Make these rows, whose scores are up to date, the shortlist, and return its scores."""

    def add(self, position: int) -> Array:
        """Pick the shortlist's row at this position, and return the shortlist's new scores."""


def lazy_greedy(objective: Objective, count: int, taken: Rows, size: int, task: Task) -> Rows:
    """`size` of `count` rows, none of them in `taken`, each the highest scorer in its turn."""
    bounds = np.full(count, np.inf)
    bounds[taken] = -np.inf
    seen = np.full(count, -1)
    width = max(256, 3 * math.isqrt(count) // 4)
    picks: list[int] = []

    def report() -> None:
        task.progress(task.size - size + len(picks), task.size)

    def bring_up_to_date(rows: Rows) -> None:
        rows = np.sort(rows)
        rows = rows[np.argsort(seen[rows], kind="stable")]
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            bounds[block] = to_numpy(objective.rescore(block, bounds[block], int(seen[block[0]])))
            report()
        seen[rows] = len(picks)

    while len(picks) < size:
        shortlist, bar, batch = np.empty(0, np.int64), -np.inf, 2 * width
        stale = np.flatnonzero(bounds > bar)
        while len(stale):
            due = _best(stale, bounds, batch)
            if bar > -np.inf:
                objective.tighten(np.sort(due), bounds, bar)
                due = due[bounds[due] > bar]
            bring_up_to_date(due)
            shortlist = _best(np.concatenate([shortlist, due]), bounds, width)
            bar = bounds[shortlist].min() if len(shortlist) == width else -np.inf
            stale = stale[(bounds[stale] > bar) & (seen[stale] < len(picks))]
            batch *= 4

        shortlist = np.sort(shortlist)
        scores = to_numpy(objective.focus(shortlist, bounds[shortlist]))
        waiting = np.ones(len(shortlist), bool)
        while len(picks) < size and waiting.any():
            position = int(np.argmax(np.where(waiting, scores, -np.inf)))
            if scores[position] < bar and not waiting.all():
                break
            picks.append(int(shortlist[position]))
            waiting[position] = False
            scores = to_numpy(objective.add(position))
            report()
        bounds[shortlist] = np.where(waiting, scores, -np.inf)
        seen[shortlist] = len(picks) - 1  # Like every other row, they must qualify for the next one.
    return np.array(picks, np.int64)


def _best(rows: Rows, scores: NDArray[np.float64], count: int) -> Rows:
    return rows if len(rows) <= count else rows[np.argpartition(-scores[rows], count)[:count]]
