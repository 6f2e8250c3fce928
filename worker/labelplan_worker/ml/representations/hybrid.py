"""LSA, which knows this corpus's own names and jargon, joined to an encoder, which knows the language."""

from dataclasses import replace

import numpy as np
from sklearn.preprocessing import normalize

from labelplan_worker.ml.features import Features, Vectors


def join(lsa: Features, encoded: Vectors) -> Features:
    """Unit vectors whose cosine is the mean of the two halves' cosines. LSA's columns come first."""
    # An encoder's vectors share a large common direction, which says nothing about any one document.
    halves = normalize(lsa.vectors), normalize(encoded - encoded.mean(axis=0))
    return replace(lsa, vectors=normalize(np.hstack(halves, dtype=np.float32), copy=False))
