"""Greedy facility location: the document that most raises the sum of cosines to the nearest pick.

Once a few picks are made, few pairs of documents are closer than a pick already is, and only those pairs
are kept. So the first picks, which each serve a large group, are made on a sample. The rest are exact.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.linalg import directions

SAMPLE = 2500
FIRST_PICKS = 64
_CELLS = 1 << 21


def select(features: Features, task: Task) -> Rows:
    unit = to_device(directions(features.vectors), task.device)
    count = len(features)
    best = np.zeros(count, np.float32)
    for rows in np.array_split(task.labeled, 1 + len(task.labeled) * count // _CELLS):
        task.progress(0, task.size)
        best = np.maximum(best, to_numpy(unit[rows] @ unit.T).max(0, initial=0))
    is_open = np.isin(np.arange(count), task.labeled, invert=True)

    picks: list[int] = []
    if count > SAMPLE:
        sample = np.flatnonzero(is_open)[:SAMPLE]
        first = min(task.size, max(FIRST_PICKS, count // 300), len(sample))
        picks = sample[_greedy(unit[sample], best[sample], is_open[sample], first, task)].tolist()
        for row in picks:
            best = np.maximum(best, to_numpy(unit @ unit[row]))
        is_open[picks] = False
    if len(picks) < task.size:
        picks += _greedy(unit, best, is_open, task.size - len(picks), task)
    return np.array(picks, np.int64)


def _greedy(unit: Array, best: Vectors, is_open: NDArray[np.bool_], size: int, task: Task) -> list[int]:
    offers = _offers(unit, best, task)
    gains = np.where(is_open, offers.T @ np.ones(len(best)), -np.inf)
    raised = np.zeros_like(best)
    picks = []
    for done in range(size):
        task.progress(done, size)
        picks.append(pick := int(gains.argmax()))
        gains[pick] = -np.inf
        rise = to_numpy(unit @ unit[pick]) - best - raised
        served = np.flatnonzero(rise > 0)
        # Only the offers to the documents that this pick serves lose value.
        theirs = offers[served]
        lengths = np.diff(theirs.indptr)
        lost = (theirs.data - raised[served].repeat(lengths)).clip(0, rise[served].repeat(lengths))
        gains -= np.bincount(theirs.indices, lost, len(best))
        raised[served] += rise[served]
    return picks


def _offers(unit: Array, best: Vectors, task: Task) -> csr_array:
    """By how much the column's document is closer to the row's than any pick is."""
    xp, count = namespace(unit), len(best)
    # One more dimension makes the product subtract `best`, and the margin drops ties.
    needs = xp.concat([unit, to_device(-best[:, None], task.device)], axis=1)
    sources = xp.concat([unit.T, xp.ones_like(unit.T[:1])])
    values, columns, lengths = [], [], []
    for start in range(0, count, step := max(1, _CELLS // count)):
        task.progress(0, task.size)
        excess = xp.reshape(needs[start : start + step] @ sources, (-1,))
        (cells,) = xp.nonzero(excess > 1e-6)
        values.append(to_numpy(excess[cells]))
        rows, indices = np.divmod(to_numpy(cells).astype(np.int32), count)
        columns.append(indices)
        lengths.append(np.bincount(rows, minlength=min(step, count - start)))
    bounds = np.concatenate([[0], *lengths]).cumsum()
    return csr_array((np.concatenate(values), np.concatenate(columns), bounds), shape=(count, count))
