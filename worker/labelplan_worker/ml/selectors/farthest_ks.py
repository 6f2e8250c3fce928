"""Farthest-point sampling by the Kolmogorov-Smirnov statistic, sup |F₁ − F₂|, between vectors' entries."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.arrays import Array, to_device, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task
from labelplan_worker.ml.selectors.farthest import Space, traverse

_BLOCK_CELLS, _GUESSES = 1 << 18, 4


def select(features: Features, task: Task) -> Rows:
    return traverse(_Samples(np.sort(features.vectors, axis=1), task), task.labeled)


class _Samples(Space):
    """A point is d sorted numbers. Distances are d times the statistic, so they are whole numbers."""

    def nearest(self, points: Array, picks: Array, known: Array) -> Array:
        xp, width = self.xp, points.shape[1]
        ranks = xp.arange(width, device=points.device)
        known = xp.astype(xp.clip(known, max=width), xp.int64)
        edge = xp.full(width, np.inf, dtype=points.dtype, device=points.device)
        strides = [stride for stride in (width // 6, width // 32) if stride > 1] + [1]
        columns = [xp.asarray(points[:, stride // 2 :: stride].T, copy=True) for stride in strides[:1]]
        for pick in picks:
            padded = xp.concat([-edge, pick, edge])
            rows = None
            # Within k of the pick means pick[i − k] ≤ point[i] ≤ pick[i + k] at every i.
            # Most points fail that at a few i, and their distances are never needed.
            for stride in strides:
                at = ranks[stride // 2 :: stride, None] + width
                values = columns[0] if rows is None else points[rows, stride // 2 :: stride].T
                slack = (known if rows is None else known[rows]) - 1
                within = xp.all((padded[at - slack] <= values) & (values <= padded[at + slack]), axis=0)
                rows = xp.nonzero(within)[0] if rows is None else rows[within]
            known[rows] = xp.minimum(known[rows], self._distances(points[rows], pick))
        return known

    def tighten(self, rows: Rows, picks: Rows, bounds: NDArray[np.float64], bar: float) -> None:
        """Guess each row's nearest picks by a matrix product, and try ever smaller distances to those."""
        xp, width, picked = self.xp, self.points.shape[1], self.take(picks)
        edge = xp.full(picked.shape, np.inf, dtype=picked.dtype, device=picked.device)
        padded = xp.concat([-edge, picked, edge], axis=1)

        def lower(block: Rows, points: Array, guesses: Array) -> None:
            distance = int(bar)
            while len(block) and distance > 0:
                lows = padded[guesses, width - distance : 2 * width - distance]
                highs = padded[guesses, width + distance : 2 * width + distance]
                within = xp.all((lows <= points) & (points <= highs), axis=1)
                block, points, guesses = block[to_numpy(within)], points[within], guesses[within]
                bounds[block] = distance
                distance = min(distance - 1, 7 * distance // 8)

        marks = self._marks(picked)
        offsets, step = xp.vecdot(marks, marks) / 2, max(16, _BLOCK_CELLS // max(width, len(picks)))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            points = self.take(block)
            nearness = self._marks(points) @ marks.T - offsets
            for _ in range(min(_GUESSES, len(picks))):
                guesses = xp.argmax(nearness, axis=1)
                lower(block, points, guesses)
                nearness[xp.arange(len(block), device=points.device), guesses] = -np.inf
                above = to_device(bounds[block] > bar, self.task.device)
                block, points, nearness = block[bounds[block] > bar], points[above], nearness[above]
            self.task.progress(max(0, len(picks) - len(self.task.labeled)), self.task.size)

    def _marks(self, points: Array) -> Array:
        """Some quantiles, each in units of about one rank, so that their differences are like those of F."""
        centres, units = self._typical
        return (points[:, 2:-2:4] - centres) / units

    @cached_property
    def _typical(self) -> tuple[Array, Array]:
        xp = self.xp
        mean = xp.mean(self.points[:4096], axis=0)
        reach = max(float(xp.max(self.points[:, -1])), -float(xp.min(self.points[:, 0])))
        return mean[2:-2:4], xp.clip(mean[4::4] - mean[:-4:4], min=max(1e-6 * reach, 1e-36))

    def _distances(self, points: Array, pick: Array) -> Array:
        xp = self.xp
        ranks = xp.arange(len(pick), device=pick.device)
        ahead = ranks + 1 - xp.searchsorted(pick, points, side="right")
        behind = xp.searchsorted(pick, points, side="left") - ranks
        return xp.max(xp.maximum(ahead, behind), axis=1)

    def farthest_pair(self) -> tuple[int, int]:
        """Exact at any size: the widest gap between the highest and the lowest of all the distributions."""
        xp = self.xp
        lowest, highest = to_numpy(xp.min(self.points, axis=0)), to_numpy(xp.max(self.points, axis=0))
        reached = np.searchsorted(highest, lowest, side="right")
        rank = int(np.argmax(np.arange(len(lowest)) - reached))
        other_rank = min(int(reached[rank]), len(lowest) - 1)
        return int(xp.argmin(self.points[:, rank])), int(xp.argmax(self.points[:, other_rank]))
