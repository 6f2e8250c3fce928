"""Greedy farthest-point sampling (Kaufman, appendix, Algorithm 1), for any distance.

Start from the two points farthest apart, then always add the point farthest from its nearest pick.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Rows, Task
from labelplan_worker.ml.selectors.lazy_greedy import Objective, lazy_greedy

EXACT_PAIR_LIMIT = 10_000
"""Above this many points, the first pair is the best that a few hops to the farthest point find."""

_HOPS, _HOP_STARTS = 3, 8


class Space(ABC):
    """Points, one a row, and a way to tell how far apart they are."""

    def __init__(self, points: NDArray[np.floating], task: Task) -> None:
        self.points = to_device(points, task.device)
        self.xp = namespace(self.points)
        self.task = task

    def take(self, rows: Rows) -> Array:
        return self.points[to_device(rows, self.task.device)]

    @abstractmethod
    def nearest(self, points: Array, picks: Array, known: Array) -> Array:
        """For each point, the smaller of `known` and its distance to the nearest of `picks`."""

    def tighten(self, rows: Rows, picks: Rows, bounds: NDArray[np.float64], bar: float) -> None:
        """As `Objective.tighten`. Of use only where distances are dear."""
        return

    @abstractmethod
    def farthest_pair(self) -> tuple[int, int]: ...


class MatrixSpace(Space):
    """A space whose distances are cheap to compute a block at a time."""

    block_cells: int

    @abstractmethod
    def distances(self, points: Array, others: Array) -> Array: ...

    def nearest(self, points: Array, picks: Array, known: Array) -> Array:
        step = max(1, self.block_cells // len(points))
        for start in range(0, len(picks), step):
            closest = self.xp.min(self.distances(picks[start : start + step], points), axis=0)
            known = self.xp.minimum(known, self.xp.astype(closest, known.dtype))
        return known

    def farthest_pair(self) -> tuple[int, int]:
        count = len(self.points)
        rows = np.arange(count)
        if count > EXACT_PAIR_LIMIT:
            rows = np.linspace(0, count - 1, _HOP_STARTS).astype(np.int64)
            for _ in range(_HOPS - 1):
                rows = self._farthest_from(rows)[0]
        partners, distances = self._farthest_from(rows)
        best = int(np.argmax(distances))
        return int(rows[best]), int(partners[best])

    def _farthest_from(self, rows: Rows) -> tuple[Rows, NDArray[np.float64]]:
        points, everything = self.take(rows), np.arange(len(self.points))
        partners, distances = np.zeros(len(rows), np.int64), np.full(len(rows), -np.inf)
        step = min(8192, max(16, self.block_cells // len(rows)))
        for start in range(0, len(everything), step):
            block = self.distances(points, self.take(everything[start : start + step]))
            farthest = to_numpy(self.xp.max(block, axis=1))
            partners = np.where(
                farthest > distances, start + to_numpy(self.xp.argmax(block, axis=1)), partners
            )
            distances = np.maximum(distances, farthest)
            self.task.progress(0, self.task.size)
        return partners, distances


class _NearestPick(Objective):
    def __init__(self, space: Space, start: Rows) -> None:
        self._space = space
        self._picks = start.tolist()
        self._start = len(start)

    def tighten(self, rows: Rows, bounds: NDArray[np.float64], bar: float) -> None:
        self._space.tighten(rows, np.array(self._picks, np.int64), bounds, bar)

    def rescore(self, rows: Rows, bounds: NDArray[np.float64], since: int) -> Array:
        space = self._space
        unseen = np.array(self._picks[0 if since < 0 else self._start + since :], np.int64)
        return space.nearest(space.take(rows), space.take(unseen), to_device(bounds, space.task.device))

    def focus(self, rows: Rows, scores: NDArray[np.float64]) -> Array:
        self._rows, self._points = rows, self._space.take(rows)
        self._scores = to_device(scores, self._space.task.device)
        return self._scores

    def add(self, position: int) -> Array:
        self._picks.append(int(self._rows[position]))
        self._scores = self._space.nearest(self._points, self._points[position : position + 1], self._scores)
        return self._scores


def traverse(space: Space, anchors: Rows) -> Rows:
    """The task's picks, far from the `anchors` too. Without anchors the farthest pair comes first."""
    task, first = space.task, np.empty(0, np.int64)
    if not len(anchors):
        first = np.setdiff1d(space.farthest_pair(), task.labeled)[: task.size]
    objective = _NearestPick(space, np.concatenate([anchors, first]))
    taken = np.concatenate([task.labeled, first])
    rest = lazy_greedy(objective, len(space.points), taken, task.size - len(first), task)
    return np.concatenate([first, rest])
