"""What representations produce and selectors consume."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]

Progress = Callable[[int, int], None]
"""Takes (done, total). Cheap to call, and raises when the job is cancelled, so long loops call it often."""


def ignore_progress(done: int, total: int) -> None:
    """For callers that have no job to report to."""


@dataclass(frozen=True)
class Features:
    """N documents as numbers."""

    vectors: Vectors
    """N × d."""
    terms: csr_array | None = None
    """N × vocabulary weighted terms, where the representation has them."""
    lengths: Vectors | None = None
    """Distinct words in each text; None for documents that came as vectors alone."""
    words: Vectors | None = None
    """Words that a reader meets in each text, repeats included, where the representation counts them."""
    term_vectors: Vectors | None = None
    """Vocabulary × 128, where most words are English: `terms @ term_vectors` are static embeddings."""

    def __len__(self) -> int:
        return len(self.vectors)

    def take(self, rows: Rows) -> "Features":
        return Features(
            self.vectors[rows],
            None if self.terms is None else self.terms[rows],
            None if self.lengths is None else self.lengths[rows],
            None if self.words is None else self.words[rows],
            self.term_vectors,
        )


@dataclass(frozen=True)
class Task:
    """What a selector is asked for: `size` distinct rows in pick order, none of them in `labeled`."""

    size: int
    seed: int = 0
    labeled: Rows = field(default_factory=lambda: np.empty(0, np.int64))
    """Rows that count as picked already, so that the new picks complement them."""
    device: str | None = None
    """A torch device to compute on; None is numpy."""
    progress: Progress = ignore_progress


@dataclass(frozen=True)
class Fit:
    """What a fitted representation is asked for. None leaves the choice to the representation."""

    dimensions: int | None = None
    progress: Progress = ignore_progress
