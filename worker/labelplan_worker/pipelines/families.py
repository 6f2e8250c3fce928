"""Batches of whole families."""

import numpy as np

from labelplan.features.corpora.families import family_numbers
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.review_state import ReviewState


def whole_families(state: ReviewState, picks: Rows) -> Rows:
    """Takes the picks' families in turn, until they hold as many documents as there are picks.

    Any member in scope that is not taken comes along, also one that the request's population lacks.
    """
    numbers = family_numbers(state.snapshot)
    free = state.in_scope[np.isin(state.in_scope, state.taken, invert=True, kind="table")]
    free = free[np.isin(numbers[free], numbers[picks])]
    members: dict[int, list[int]] = {}
    for _, row in sorted(zip(state.snapshot.ids_at(free), free.tolist(), strict=True)):
        members.setdefault(numbers[row], []).append(row)
    rows: list[int] = []
    for pick in picks.tolist():
        if len(rows) < len(picks) and (family := members.pop(numbers[pick], None)):
            rows += [pick, *(row for row in family if row != pick)]
    return np.array(rows, np.int64)
