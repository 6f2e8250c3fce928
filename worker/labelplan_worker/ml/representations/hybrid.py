"""LSA, which knows this corpus's own names and jargon, joined to an encoder, which knows the language."""

from dataclasses import replace

import numpy as np

from labelplan_worker.ml.features import Features, Vectors
from labelplan_worker.ml.linalg import directions, unit_rows


def join(lsa: Features, encoded: Vectors) -> Features:
    """Unit vectors whose cosine is the mean of the two halves' cosines. LSA's columns come first."""
    # An encoder's vectors share a large common direction, which says nothing about any one document.
    halves = unit_rows(lsa.vectors), directions(encoded)
    return replace(lsa, vectors=unit_rows(np.hstack(halves)))
