"""Picks in rounds: shortlist the best documents, pick among them one by one, then update the whole block."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.selectors.coverage.config import Config
from labelplan_worker.ml.selectors.coverage.error_reduction import ErrorReduction, Shortlist
from labelplan_worker.ml.selectors.coverage.factors import (
    FLOOR,
    FacilityGain,
    Factor,
    LengthPrice,
    Scorer,
    TermCoverage,
)
from labelplan_worker.ml.selectors.coverage.geometry import measure
from labelplan_worker.ml.selectors.coverage.typicality import typicality

SHORTLIST = 128
_LABELED_AT_ONCE = 256


def pick_in_block(features: Features, task: Task, config: Config) -> Rows:
    geometry = measure(features, task, config)
    priors = typicality(features, geometry, config)
    errors = ErrorReduction(geometry, len(task.labeled) + task.size, task.device, config)
    factors: list[Factor] = [FacilityGain(geometry, config)]
    if features.terms is not None and features.lengths is not None:
        factors.append(TermCoverage(features.terms, features.lengths, geometry.topics, config))
    for start in range(0, len(task.labeled), _LABELED_AT_ONCE):
        task.progress(0, task.size)
        errors.add(task.labeled[start : start + _LABELED_AT_ONCE])
    for factor in factors:
        for row in task.labeled.tolist():
            factor.add(row)
    # The allowance for length is for the new picks alone.
    if features.lengths is not None and features.words is not None:
        factors.append(LengthPrice(features.lengths, features.words, config))
    picks: list[int] = []

    def scores(rows: Rows, gains: Vectors, scorers: list[Scorer]) -> NDArray[np.float64]:
        product = priors[rows] * gains.clip(FLOOR) ** config.error_power
        for scorer in scorers:
            product *= scorer()
        return np.asarray(product)

    everyone = np.arange(len(features))
    all_scorers = [factor.scorer(everyone) for factor in factors]
    open_rows = np.setdiff1d(everyone, task.labeled)
    while True:
        task.progress(len(picks), task.size)
        current = scores(everyone, errors.gains(), all_scorers)
        rows = open_rows[np.argsort(-current[open_rows], kind="stable")[:SHORTLIST]]
        bar = current[rows[-1]]
        shortlist = Shortlist(errors, rows)
        scorers = [factor.scorer(rows) for factor in factors]
        taken: list[int] = []
        while 2 * len(taken) < len(rows):
            current = scores(rows, shortlist.gains(), scorers)
            current[taken] = -1
            leader = int(current.argmax())
            # A round is dear and later picks are close in merit, so rounds lengthen as picks accumulate.
            if current[leader] < 0.9 * bar and len(taken) > len(picks) // 6:
                break
            taken.append(leader)
            picks.append(int(rows[leader]))
            if len(picks) == task.size:
                return np.array(picks, np.int64)
            shortlist.add(leader)
            for factor in factors:
                factor.add(picks[-1])
        errors.add(rows[taken])
        open_rows = np.setdiff1d(open_rows, rows[taken], assume_unique=True)
