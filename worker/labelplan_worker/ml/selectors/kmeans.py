"""Lloyd's k-means with a cluster a pick, then the document nearest each centre, largest cluster first."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.arrays import Array, namespace, to_device, to_numpy
from labelplan_worker.ml.features import Features, Rows, Task, Vectors

MAX_STEPS = 50
_BLOCK_CELLS = 1 << 20


def select(features: Features, task: Task) -> Rows:
    """Labeled documents are centres that never move."""
    vectors = features.vectors / max(np.abs(features.vectors).max(), np.float32(1e-30))
    vectors -= vectors.mean(axis=0)  # Distances from dot products are accurate only near the origin.
    free = np.setdiff1d(np.arange(len(vectors)), task.labeled)
    points = _Points(vectors[free], task)
    to_labeled = points.nearest(vectors[task.labeled])[1]
    clusters, distances = _lloyd(points, _seed_centres(points, to_labeled, task), to_labeled, task)

    # The two members of a pair are equally near its centre, and rounding should not choose between them.
    in_pair = np.bincount(clusters + 1)[clusters + 1] == 2
    by_distance = np.lexsort((np.where(in_pair, 0, distances), clusters))
    names, first, sizes = np.unique(clusters[by_distance], return_index=True, return_counts=True)
    picks = by_distance[first][names >= 0][np.argsort(-sizes[names >= 0], kind="stable")]
    # Copies can leave clusters empty. Their places go to the documents that are served worst.
    spare = np.argsort(-distances, kind="stable")
    return free.take(np.concatenate([picks, spare[~np.isin(spare, picks)]])[: task.size])


class _Points:
    def __init__(self, vectors: Vectors, task: Task) -> None:
        self.vectors = vectors
        self._task = task
        self._squares = np.einsum("ij,ij->i", vectors, vectors)
        self._padded: Array = to_device(np.hstack([vectors, np.ones((len(vectors), 1), "f4")]), task.device)

    def nearest(self, centres: Vectors) -> tuple[Rows, Vectors]:
        """Each point's nearest centre, and the squared distance to it."""
        count = len(self.vectors)
        names, scores = np.zeros(count, np.int64), np.full(count, np.inf, np.float32)
        if len(centres):
            xp = namespace(self._padded)
            weights = np.vstack([-2 * centres.T, np.einsum("ij,ij->i", centres, centres)])
            weights, step = to_device(weights, self._task.device), max(64, _BLOCK_CELLS // len(centres))
            for start in range(0, count, step):
                block = self._padded[start : start + step] @ weights
                best = xp.argmin(block, axis=1)
                names[start : start + step] = to_numpy(best)
                scores[start : start + step] = to_numpy(block[xp.arange(len(best), device=best.device), best])
        return names, np.maximum(scores + self._squares, 0)


def _seed_centres(points: _Points, distances: Vectors, task: Task) -> Vectors:
    """k-means++ (Arthur and Vassilvitskii 2007). Each round adds a twentieth, so there are few passes."""
    rng = np.random.default_rng(task.seed)
    chosen = np.empty(0, np.int64)
    while len(chosen) < task.size:
        waits = rng.exponential(size=len(distances)) / np.clip(distances, 1e-20, 1e20)
        waits[chosen] = np.inf
        count = min(1 + len(chosen) // 20, task.size - len(chosen))
        drawn = np.sort(np.argpartition(waits, count - 1)[:count])
        chosen = np.concatenate([chosen, drawn])
        distances = np.minimum(distances, points.nearest(points.vectors[drawn])[1])
        task.progress(0, MAX_STEPS)
    return points.vectors[chosen]


def _lloyd(
    points: _Points, centres: Vectors, to_labeled: Vectors, task: Task
) -> tuple[Rows, NDArray[np.float32]]:
    """Each point's cluster, −1 where a labeled document is nearer, and squared distance to its centre."""
    clusters = np.empty(0, np.int64)
    for step in range(MAX_STEPS):
        previous, (names, distances) = clusters, points.nearest(centres)
        clusters = np.where(distances < to_labeled, names, -1)
        if np.array_equal(clusters, previous):
            break
        rows = np.flatnonzero(clusters >= 0)
        shape = len(centres), len(clusters)
        members = csr_array((np.ones(len(rows), np.float32), (clusters[rows], rows)), shape=shape)
        sizes = members.sum(axis=1)[:, None]
        centres = np.where(sizes > 0, members @ points.vectors / np.maximum(sizes, 1), centres)
        task.progress(step + 1, MAX_STEPS)
    return clusters, np.minimum(distances, to_labeled)
