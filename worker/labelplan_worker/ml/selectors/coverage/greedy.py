"""Picks in rounds: shortlist the best documents, pick among them one by one, then update the whole block."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.selectors.coverage.reach import Reach
from labelplan_worker.ml.selectors.coverage.reading import Reading
from labelplan_worker.ml.selectors.coverage.rehearsal import Rehearsal, Shortlist
from labelplan_worker.ml.selectors.coverage.survey import survey
from labelplan_worker.ml.selectors.coverage.wording import Wording

SHORTLIST = 128
FLOOR = 1e-6
"""The least that a gain counts for, so that where one is spent the other factors still decide."""
_LABELED_AT_ONCE = 256


def reach_power(labels: int) -> float:
    """Reach leads while whole regions have no label. Later only outliers are left for it, so it fades."""
    return 0.9 / (1 + labels / 500)


def pick_in_block(features: Features, task: Task) -> Rows:
    known = survey(features, lambda: task.progress(0, task.size))
    reach, reading, wording = Reach(known.closeness, task.device), Reading(features), Wording(features)
    rehearsal = Rehearsal(known.kernel, known.topics, len(task.labeled) + task.size, task.device)
    for start in range(0, len(task.labeled), _LABELED_AT_ONCE):
        task.progress(0, task.size)
        rehearsal.add(task.labeled[start : start + _LABELED_AT_ONCE])
    for row in task.labeled.tolist():
        reach.add(row)
        wording.add(row)
    picks: list[int] = []

    def best(rows: Rows, gains: Vectors, count: int) -> tuple[Rows, float]:
        """The places of the `count` best rows, and the lowest of their scores."""
        others = gains.clip(FLOOR).astype(float) * known.plainness[rows] * reading.factors(rows)
        others *= wording.factors(rows)
        power = reach_power(len(task.labeled) + len(picks))
        while True:
            scores = others * reach.gains[rows].clip(FLOOR) ** power
            leaders = _highest(scores, count)
            if not reach.stale[rows[leaders]].any():
                return leaders, float(scores[leaders].min())
            reach.refresh(rows[np.union1d(leaders, _highest(scores, count + 7))])

    open_rows = np.setdiff1d(np.arange(len(features)), task.labeled)
    while len(picks) < task.size:
        task.progress(len(picks), task.size)
        leaders, bar = best(open_rows, rehearsal.gains()[open_rows], SHORTLIST)
        rows, before = open_rows[leaders], len(picks)
        shortlist, waiting = Shortlist(rehearsal, rows), np.arange(len(rows))
        while len(picks) < task.size and 2 * len(waiting) > len(rows):
            (leader,), score = best(rows[waiting], shortlist.gains()[waiting], 1)
            # A round is dear and later picks are close in merit, so rounds lengthen as picks accumulate.
            if score < 0.9 * bar and len(picks) - before > before // 8:
                break
            picks.append(row := int(rows[waiting[leader]]))
            reach.add(row)
            reading.add(row)
            wording.add(row)
            shortlist.add(waiting[leader])
            waiting = np.delete(waiting, leader)
        rehearsal.add(np.array(picks[before:]))
        open_rows = np.setdiff1d(open_rows, picks[before:], assume_unique=True)
    return np.array(picks, np.int64)


def _highest(scores: NDArray[np.float64], count: int) -> Rows:
    return np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
