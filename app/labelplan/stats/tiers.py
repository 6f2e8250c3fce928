"""The cheapest assignment of score bands to reviewer tiers that reaches a recall target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.stats.inputs import check_count, check_rate
from labelplan.stats.lift import LiftRow
from labelplan.stats.totals import Floats

_SOLVER_SECONDS = 0.3
_TOLERATED_EXCESS = 0.001
_OUT_OF_TIME = 1


@dataclass(frozen=True, slots=True)
class Tier:
    """`catch_rate` is the share of the relevant documents they read that these reviewers code relevant."""

    hourly_rate: float
    documents_per_hour: float
    catch_rate: float = 1.0
    capacity: int | None = None

    def __post_init__(self) -> None:
        check_rate("catch_rate", self.catch_rate, one=True)
        if not (0 <= self.hourly_rate <= 1e6 and 0.01 <= self.documents_per_hour <= 1e6):
            raise InvalidInput("hourly_rate must be from 0, and documents_per_hour from 0.01, to 1,000,000.")
        if self.capacity is not None:
            check_count("capacity", self.capacity)


@dataclass(frozen=True, slots=True)
class Assignment:
    """`tier_of_band` is None where nobody reads the band. `documents`, `hours` and `costs` are by tier.

    No assignment costs less than `cost_floor`, which is within 0.1% of the cost unless time ran out.
    """

    tier_of_band: list[int | None]
    documents: list[float]
    hours: list[float]
    costs: list[float]
    cost_floor: float
    expected_recall: float


def assign_tiers(rows: Sequence[LiftRow], tiers: Sequence[Tier], target: float) -> Assignment:
    """Whole bands go to at most one tier each. Recall here is an expectation, not a proof."""
    # Importing the solver takes longer than everything else in this package.
    from scipy.optimize import Bounds, LinearConstraint, milp

    check_rate("target_recall", target, one=True)
    check_count("The number of tiers", len(tiers), least=1)
    size = np.array([row.documents for row in rows])
    relevant = size * [row.rate.estimate for row in rows]
    pace, rate = np.array([(tier.documents_per_hour, tier.hourly_rate) for tier in tiers]).T
    capacity = np.array([np.inf if tier.capacity is None else tier.capacity for tier in tiers])
    # One yes-or-no variable for each band (row) and tier (column).
    cost = np.outer(size, rate / pace)
    caught = np.outer(relevant / max(relevant.sum(), 1e-300), [tier.catch_rate for tier in tiers])
    unit = max(float(cost.max()), 1e-9) / 1000
    solution = milp(
        cost.ravel() / unit,
        integrality=1,
        bounds=Bounds(0, ((size[:, None] <= capacity) & (caught > 0)).ravel()),
        constraints=[
            LinearConstraint(np.kron(np.eye(len(rows)), np.ones(len(tiers))), ub=1),
            LinearConstraint(np.kron(size, np.eye(len(tiers))), ub=capacity + 1e-6),
            LinearConstraint(caught.ravel() * 1e4, lb=target * 1e4),
        ],
        options={"time_limit": _SOLVER_SECONDS, "mip_rel_gap": _TOLERATED_EXCESS},
    )
    found = [] if solution.x is None else [solution.x.reshape(cost.shape) > 0.5]
    if solution.status == _OUT_OF_TIME:
        quick = _greedy(cost, caught, size, capacity, target)
        found += [quick] if caught[quick].sum() >= target - 1e-12 else []
    if not found:
        raise InvalidInput(
            f"No assignment of whole bands to these tiers was found that reaches target_recall {target:g}. "
            "Lower it, or raise a tier's catch_rate or capacity.",
            code="tiers-fall-short",
            values={"target_recall": target},
        )
    chosen = min(found, key=lambda each: float(cost[each].sum()))
    documents = size @ chosen
    return Assignment(
        tier_of_band=[int(row.argmax()) if row.any() else None for row in chosen],
        documents=documents.tolist(),
        hours=(documents / pace).tolist(),
        costs=(documents / pace * rate).tolist(),
        cost_floor=min(max(float(solution.mip_dual_bound or 0) * unit, 0.0), float(cost[chosen].sum())),
        expected_recall=min(float(caught[chosen].sum()), 1.0),
    )


def _greedy(cost: Floats, caught: Floats, size: Floats, capacity: Floats, target: float) -> NDArray[np.bool_]:
    """Give the richest bands to the best tiers, then make the savings that lose least recall."""
    # A last tier that costs and catches nothing stands for leaving a band unread.
    cost, caught = (np.pad(each, ((0, 0), (0, 1))) for each in (cost, caught))
    room, bands = np.append(capacity, np.inf), np.arange(len(size))
    tier = np.zeros(len(size), int)
    for band in np.argsort(-caught.max(axis=1) / size):
        tier[band] = np.where(room >= size[band], caught[band], -1).argmax()
        room[tier[band]] -= size[band]
    while True:
        saved, lost = cost[bands, tier, None] - cost, caught[bands, tier, None] - caught
        allowed = (saved > 0) & (room >= size[:, None]) & (lost <= caught[bands, tier].sum() - target)
        if not allowed.any():
            return np.eye(len(room), dtype=bool)[tier, :-1]
        worth = np.where(allowed, saved / np.maximum(lost, 1e-15), 0)
        band, cheaper = divmod(int(worth.argmax()), len(room))
        room[tier[band]] += size[band]
        room[cheaper] -= size[band]
        tier[band] = cheaper
