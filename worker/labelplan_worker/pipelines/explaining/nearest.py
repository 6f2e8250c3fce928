"""Each text's nearest pick, as picks are added."""

import numpy as np

from labelplan_worker.ml.features import Progress, Rows, Vectors

NOBODY = -1
_BLOCK = 512


class Nearest:
    """By the cosine of unit vectors. A text at no positive cosine to any pick belongs to `NOBODY`."""

    def __init__(self, vectors: Vectors, progress: Progress) -> None:
        self.vectors = vectors
        self.progress = progress
        self.similarity = np.zeros(len(vectors), np.float32)
        self.owner = np.full(len(vectors), NOBODY)

    def add(self, picks: Rows, names: Rows) -> None:
        for start in range(0, len(picks), _BLOCK):
            self.progress(start, len(picks))
            cosines = self.vectors @ self.vectors[picks[start : start + _BLOCK]].T
            best = cosines.argmax(1)
            similarity = cosines[np.arange(len(best)), best].clip(max=1)
            closer = similarity > self.similarity
            self.similarity[closer] = similarity[closer]
            self.owner[closer] = names[start + best[closer]]
        # Even a zero vector stands for its own copies.
        self.similarity[picks], self.owner[picks] = 1, names

    def copy(self) -> "Nearest":
        twin = Nearest(self.vectors, self.progress)
        twin.similarity[:], twin.owner[:] = self.similarity, self.owner
        return twin
