"""Farthest-point sampling by the Kolmogorov-Smirnov statistic, sup |F₁ − F₂|, between vectors' entries."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.arrays import Array, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task
from labelplan_worker.ml.selectors.farthest import Space, traverse

_BLOCK_CELLS = 1 << 18
_DEVICE_CELLS = 1 << 25
_DEVICE_PICKS = 64
_GUESSES = 4


def select(features: Features, task: Task) -> Rows:
    space = _Samples if task.device else _PrunedSamples
    return traverse(space(np.sort(features.vectors, axis=1), task), task.labeled)


class _Samples(Space):
    """A point is d sorted numbers. Distances are d times the statistic, so they are whole numbers.

    No shape here depends on a value, so a device never has to wait for the host.
    """

    def nearest(self, points: Array, picks: Array, known: Array) -> Array:
        xp, (count, width) = self.xp, points.shape
        ranks = xp.arange(width, dtype=xp.int32, device=points.device)[:, None]
        step = max(1, min(_DEVICE_PICKS, _DEVICE_CELLS // (count * width)))
        for start in range(0, len(picks), step):
            block = picks[start : start + step]
            entries = xp.reshape(block, (-1,))
            order = xp.argsort(entries)
            merged = entries[order]
            # below[j, p] is how many of the j least entries belong to pick p.
            owners = (order // width)[:, None] == xp.arange(len(block), device=points.device)
            below = xp.cumulative_sum(owners, axis=0, dtype=xp.int32, include_initial=True)
            ahead = xp.max(ranks + 1 - below[xp.searchsorted(merged, points, side="right")], axis=1)
            behind = xp.max(below[xp.searchsorted(merged, points, side="left")] - ranks, axis=1)
            closest = xp.min(xp.maximum(ahead, behind), axis=1)
            known = xp.minimum(known, xp.astype(closest, known.dtype))
        return known

    def farthest_pair(self) -> tuple[int, int]:
        """Exact at any size: the widest gap between the highest and the lowest of all the distributions."""
        xp = self.xp
        lowest, highest = to_numpy(xp.min(self.points, axis=0)), to_numpy(xp.max(self.points, axis=0))
        reached = np.searchsorted(highest, lowest, side="right")
        rank = int(np.argmax(np.arange(len(lowest)) - reached))
        other_rank = min(int(reached[rank]), len(lowest) - 1)
        return int(xp.argmin(self.points[:, rank])), int(xp.argmax(self.points[:, other_rank]))


class _PrunedSamples(_Samples):
    """The same distances for numpy, where it pays to rule most pairs out first."""

    def nearest(self, points: Array, picks: Array, known: Array) -> Array:
        width = points.shape[1]
        ranks = np.arange(width)
        known = known.clip(max=width).astype(np.int64)
        edge = np.full(width, np.inf, points.dtype)
        strides = [stride for stride in (width // 6, width // 32) if stride > 1] + [1]
        first_columns = points[:, strides[0] // 2 :: strides[0]].T.copy()
        for pick in picks:
            padded = np.concat([-edge, pick, edge])
            rows = None
            # Within k of the pick means pick[i − k] ≤ point[i] ≤ pick[i + k] at every i.
            # Most points fail that at a few i, and their distances are never needed.
            for stride in strides:
                at = ranks[stride // 2 :: stride, None] + width
                values = first_columns if rows is None else points[rows, stride // 2 :: stride].T
                slack = (known if rows is None else known[rows]) - 1
                within = np.all((padded[at - slack] <= values) & (values <= padded[at + slack]), axis=0)
                rows = np.nonzero(within)[0] if rows is None else rows[within]
            known[rows] = np.minimum(known[rows], self._distances(points[rows], pick))
        return known

    def tighten(self, rows: Rows, picks: Rows, bounds: NDArray[np.float64], bar: float) -> None:
        """Guess each row's nearest picks by a matrix product, and try ever smaller distances to those."""
        width, picked = self.points.shape[1], self.take(picks)
        edge = np.full(picked.shape, np.inf, picked.dtype)
        padded = np.concat([-edge, picked, edge], axis=1)

        def lower(block: Rows, points: Array, guesses: Array) -> None:
            distance = int(bar)
            while len(block) and distance > 0:
                lows = padded[guesses, width - distance : 2 * width - distance]
                highs = padded[guesses, width + distance : 2 * width + distance]
                within = np.all((lows <= points) & (points <= highs), axis=1)
                block, points, guesses = block[within], points[within], guesses[within]
                bounds[block] = distance
                distance = min(distance - 1, 7 * distance // 8)

        marks = self._marks(picked)
        offsets, step = np.vecdot(marks, marks) / 2, max(16, _BLOCK_CELLS // max(width, len(picks)))
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            points = self.take(block)
            nearness = self._marks(points) @ marks.T - offsets
            for _ in range(min(_GUESSES, len(picks))):
                guesses = np.argmax(nearness, axis=1)
                lower(block, points, guesses)
                nearness[np.arange(len(block)), guesses] = -np.inf
                above = bounds[block] > bar
                block, points, nearness = block[above], points[above], nearness[above]
            self.task.progress(max(0, len(picks) - len(self.task.labeled)), self.task.size)

    def _marks(self, points: Array) -> Array:
        """Some quantiles, each in units of about one rank, so that their differences are like those of F."""
        centres, units = self._typical
        return (points[:, 2:-2:4] - centres) / units

    @cached_property
    def _typical(self) -> tuple[Array, Array]:
        mean = np.mean(self.points[:4096], axis=0)
        reach = max(float(np.max(self.points[:, -1])), -float(np.min(self.points[:, 0])))
        return mean[2:-2:4], (mean[4::4] - mean[:-4:4]).clip(max(1e-6 * reach, 1e-36))

    def _distances(self, points: Array, pick: Array) -> Array:
        ranks = np.arange(len(pick))
        ahead = ranks + 1 - pick.searchsorted(points, side="right")
        behind = pick.searchsorted(points, side="left") - ranks
        return np.maximum(ahead, behind).max(axis=1)
