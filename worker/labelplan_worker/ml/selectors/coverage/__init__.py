"""The default selector: documents that together stand for the corpus, and teach a classifier the most.

Each pick has the highest product of its facility-location gain, its expected error reduction on the corpus's
own topics, its typicality, the new terms that it covers, and a reward for its length.

A pool is worked in blocks of similar documents, so memory is bounded and time is linear in the budget.
"""

from dataclasses import replace

import numpy as np

from labelplan_worker.ml.features import Features, Rows, Task, Vectors
from labelplan_worker.ml.linalg import directions, principal_axes
from labelplan_worker.ml.selectors.coverage.config import CONFIG, Config
from labelplan_worker.ml.selectors.coverage.greedy import pick_in_block


def select(features: Features, task: Task, config: Config = CONFIG) -> Rows:
    is_labeled = np.isin(np.arange(len(features)), task.labeled)
    blocks = _blocks(features.vectors, np.arange(len(features)), config.block)
    # Each turn goes to the block that has the fewest labels for its size.
    dues = []
    for block in blocks:
        labeled = is_labeled[block].sum()
        dues.append((labeled + 0.5 + np.arange(len(block) - labeled)) / max(len(block) - labeled, 1))
    owners = np.repeat(np.arange(len(blocks)), [len(due) for due in dues])
    turns = owners[np.argsort(np.concatenate(dues), kind="stable")[: task.size]]

    picks = np.empty(task.size, np.int64)
    for number in np.unique(turns):
        block, ours, before = blocks[number], turns == number, int((turns < number).sum())

        def report(done: int, _: int, before: int = before) -> None:
            task.progress(before + done, task.size)

        share = replace(
            task, size=int(ours.sum()), labeled=np.flatnonzero(is_labeled[block]), progress=report
        )
        picks[ours] = block[pick_in_block(features.take(block), share, config)]
    return picks


def _blocks(vectors: Vectors, rows: Rows, most: int) -> list[Rows]:
    """Cut across the direction of greatest spread until each part fits."""
    parts = -(-len(rows) // most)
    if parts == 1:
        return [rows]
    unit = directions(vectors[rows])
    order = np.argsort(unit @ principal_axes(unit, 1).axes[:, 0], kind="stable")
    halves = np.split(rows[order], [len(rows) * (parts // 2) // parts])
    return [block for half in halves for block in _blocks(vectors, np.sort(half), most)]
