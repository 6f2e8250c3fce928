"""Reconstruction loss (Panda, Das and Roy-Chowdhury 2016): the rows of W with the largest norms, where

    W minimises ½‖Y − YW‖² + λ Σᵢ ‖Wᵢ‖,  Y is d × N and W is N × N.

W is never built. Given its row norms g, it is diag(g) Yᵀ A⁻¹ Y with A = Y diag(g) Yᵀ + λI, and g is optimal
when every pull sᵢ = ‖Yᵀ A⁻¹ yᵢ‖ is at most 1, and is 1 wherever gᵢ > 0. Those are the conditions for the
least of tr(Yᵀ A⁻¹ Y) + Σ gᵢ over g ≥ 0, which is smooth and convex with gradient 1 − sᵢ², at O(N d²) a step.
A few steps of reweighted least squares, gᵢ ← gᵢ sᵢ, come near it. L-BFGS-B finishes, with exact zeros.

With Y Yᵀ = U S Uᵀ and zᵢ = S^(−½) Uᵀ yᵢ, the pull is ‖B⁻¹ zᵢ‖ for B = Z diag(g) Zᵀ + λ S⁻¹, which is
well enough conditioned for single precision.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task, Vectors

GAP = 1e-4
"""The duality gap at which to stop, as a share of the objective."""

_PENALTY_STEP, _PENALTIES = 3.0, 10
_ROUGH_GAP = 1e-2
_REWEIGHTINGS, _ROUNDS, _STEPS_A_ROUND = 4, 20, 60

Numbers = NDArray[np.float64]


def select(features: Features, task: Task) -> Rows:
    """λ falls until `size` rows of W are non-zero.

    At most d(d + 1)/2 can be, so with few dimensions the rest are the rows nearest to becoming so.
    """
    return Problem(features.vectors, task).pick(task.size)


def select_each(features: Features, task: Task, sizes: Sequence[int]) -> Iterator[Rows]:
    """What `select` gives at each size, for little more than the cost of the largest."""
    yield from map(Problem(features.vectors, task).pick, sizes)


@dataclass(frozen=True)
class Solution:
    penalty: float
    norms: Numbers
    pulls: Numbers
    leverages: Numbers
    """zᵢᵀ B⁻¹ zᵢ: near the optimum, half the smooth objective's curvature along gᵢ."""
    smooth: float
    objective: float
    gap: float
    """The objective is within this share of the least possible."""


class Problem:
    """A labeled row has g fixed at √N, enough to stand for every document, so it is all but free to use."""

    def __init__(self, vectors: Vectors, task: Task) -> None:
        self._task, self._rung = task, 0
        self._rough: list[Solution] = []
        self._fine: dict[int, Solution] = {}
        blocks = np.array_split(np.arange(len(vectors)), 1 + len(vectors) // 4096)
        doubles = (vectors[block].astype(np.float64) for block in blocks)
        spreads, axes = np.linalg.eigh(sum(block.T @ block for block in doubles))
        kept = spreads > 1e-10 * spreads[-1]
        self.rank = int(kept.sum())
        self._spreads, whiten = spreads[kept], axes[:, kept] / np.sqrt(spreads[kept])
        whitened = np.concatenate([(vectors[block] @ whiten).astype(np.float32) for block in blocks])

        self.free = np.setdiff1d(np.arange(len(vectors)), task.labeled)
        labeled = whitened[task.labeled].astype(np.float64)
        self._labeled = np.sqrt(len(vectors)) * labeled.T @ labeled
        self._points = to_device(whitened[self.free], task.device)
        self._xp = namespace(self._points)
        self.largest_penalty = float(np.sqrt((whitened**2 @ self._spreads**2).max()))
        """At this λ and above, W is zero."""

    def pick(self, size: int) -> Rows:
        if not self.rank:
            return self.free[:size]
        solution = self.solve_for(size)
        return self.free[np.lexsort((-solution.pulls, -solution.norms))[:size]]

    def solve_for(self, size: int) -> Solution:
        """Down a ladder of penalties, roughly, and then closely at the first that keeps enough rows."""
        for rung in range(_PENALTIES):
            self._rung = rung
            if rung == len(self._rough):
                self._rough.append(self._step_down())
            if np.count_nonzero(self._rough[rung].norms) >= size or rung == _PENALTIES - 1:
                if rung not in self._fine:
                    self._fine[rung] = self._solve(self._rough[rung], GAP)
                if np.count_nonzero(self._fine[rung].norms) >= size:
                    break
        return self._fine[rung]

    def _step_down(self) -> Solution:
        penalty = self.largest_penalty / _PENALTY_STEP ** (1 + len(self._rough))
        norms = self._rough[-1].norms if self._rough else np.ones(len(self.free)) / len(self.free)
        norms = norms + 0.3 * norms.mean()
        for _ in range(_REWEIGHTINGS):
            norms = norms * self._evaluate(penalty, norms, self._points).pulls
        return self._solve(self._evaluate(penalty, norms, self._points), _ROUGH_GAP)

    def _solve(self, solution: Solution, gap: float) -> Solution:
        """Each round works on the rows that are non-zero or nearly due to be, then checks all of them."""
        for _ in range(_ROUNDS):
            live = np.flatnonzero((solution.norms > 0) | (solution.pulls > 0.98))
            if not len(live):
                break
            norms = np.zeros(len(self.free))
            norms[live] = self._descend(solution, live, max(gap / 2, solution.gap / 10))
            solution = self._evaluate(solution.penalty, norms, self._points)
            if solution.gap <= gap:
                break
        return solution

    def _descend(self, start: Solution, live: Rows, gap: float) -> Numbers:
        points = self._points[to_device(live, self._task.device)]
        scales = 1 / np.sqrt(np.maximum(start.leverages[live], 1e-12))
        latest = start

        def value_and_gradient(scaled: Numbers) -> tuple[float, Numbers]:
            nonlocal latest
            latest = self._evaluate(start.penalty, scaled * scales, points)
            return latest.smooth, (1 - latest.pulls**2) * scales

        def stop_when_close(_: Numbers) -> None:
            if latest.gap <= gap:
                raise StopIteration

        result = minimize(
            value_and_gradient,
            start.norms[live] / scales,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(0, np.inf),
            callback=stop_when_close,
            options={"maxiter": _STEPS_A_ROUND, "ftol": 0, "gtol": 0},
        )
        return np.asarray(result.x * scales)

    def _evaluate(self, penalty: float, norms: Numbers, points: Array) -> Solution:
        self._task.progress(self._rung, _PENALTIES)
        xp, device, used = self._xp, self._task.device, np.flatnonzero(norms > 0)
        scaled = points[to_device(used, device)] * to_device(np.sqrt(norms[used, None]), device)
        fixed = to_device(self._labeled + np.diag(penalty / self._spreads), device)
        inverse = xp.linalg.inv(scaled.T @ scaled + fixed)
        pulled = points @ xp.astype(inverse, xp.float32)
        pulls = np.sqrt(to_numpy(xp.vecdot(pulled, pulled)), dtype=np.float64)
        leverages = to_numpy(xp.vecdot(pulled, points)).astype(np.float64)
        # In units of λ. The residual R is λ A⁻¹ Y, and R / max(1, max s) is feasible in the dual.
        trace = float(xp.linalg.trace(inverse))
        loss = (trace - float(norms @ pulls**2)) / 2
        primal, shrink = loss + float(norms @ pulls), 1 / max(1.0, pulls.max())
        dual = shrink * trace - shrink**2 * loss
        smooth = trace + float(norms.sum())
        return Solution(penalty, norms, pulls, leverages, smooth, penalty * primal, 1 - dual / primal)
