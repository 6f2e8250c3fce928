"""Picks in rounds: shortlist the best documents, pick among them one by one, then update the whole block."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.selectors.coverage.error_reduction import ErrorReduction, Shortlist
from labelplan_worker.ml.selectors.coverage.facility_gain import FacilityGain
from labelplan_worker.ml.selectors.coverage.geometry import measure
from labelplan_worker.ml.selectors.coverage.length import LengthPrice
from labelplan_worker.ml.selectors.coverage.term_coverage import TermCoverage

SHORTLIST = 128
FLOOR = 1e-6
"""The least that a gain counts for, so that where one is spent the other factors still decide."""
_LABELED_AT_ONCE = 256


def facility_power(labels: int) -> float:
    """The facility-location gain leads while regions have no label. It fades, or would pick outliers."""
    return 0.9 / (1 + labels / 500)


def pick_in_block(features: Features, task: Task) -> Rows:
    geometry = measure(features, lambda: task.progress(0, task.size))
    facility, length, terms = (
        FacilityGain(geometry.similarity, task.device),
        LengthPrice(features),
        TermCoverage(features),
    )
    error_reduction = ErrorReduction(
        geometry.kernel, geometry.topics, len(task.labeled) + task.size, task.device
    )
    for start in range(0, len(task.labeled), _LABELED_AT_ONCE):
        task.progress(0, task.size)
        error_reduction.add(task.labeled[start : start + _LABELED_AT_ONCE])
    for row in task.labeled.tolist():
        facility.add(row)
        terms.add(row)
    picks: list[int] = []

    def best(rows: Rows, gains: Vectors, count: int) -> tuple[Rows, float]:
        """The indices of the `count` best rows, and the lowest of their scores."""
        others = gains.clip(FLOOR).astype(float) * geometry.typicality[rows] * length.factors(rows)
        others *= terms.factors(rows)
        power = facility_power(len(task.labeled) + len(picks))
        while True:
            scores = others * facility.gains[rows].clip(FLOOR) ** power
            leaders = _highest(scores, count)
            if not facility.stale[rows[leaders]].any():
                return leaders, float(scores[leaders].min())
            facility.refresh(rows[np.union1d(leaders, _highest(scores, count + 7))])

    open_rows = np.setdiff1d(np.arange(len(features)), task.labeled)
    while len(picks) < task.size:
        task.progress(len(picks), task.size)
        leaders, bar = best(open_rows, error_reduction.gains()[open_rows], SHORTLIST)
        rows, before = open_rows[leaders], len(picks)
        shortlist, waiting = Shortlist(error_reduction, rows), np.arange(len(rows))
        while len(picks) < task.size and 2 * len(waiting) > len(rows):
            (leader,), score = best(rows[waiting], shortlist.gains()[waiting], 1)
            # A round is dear and later picks are close in merit, so rounds lengthen as picks accumulate.
            if score < 0.9 * bar and len(picks) - before > before // 8:
                break
            picks.append(row := int(rows[waiting[leader]]))
            facility.add(row)
            length.add(row)
            terms.add(row)
            shortlist.add(waiting[leader])
            waiting = np.delete(waiting, leader)
        error_reduction.add(np.array(picks[before:]))
        open_rows = np.setdiff1d(open_rows, picks[before:], assume_unique=True)
    return np.array(picks, np.int64)


def _highest(scores: NDArray[np.float64], count: int) -> Rows:
    return np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
