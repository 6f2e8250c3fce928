"""The published hash rules, which anyone can redo with `sha256sum` and `sort`."""

from collections.abc import Sequence
from hashlib import sha256

import numpy as np
from numpy.typing import NDArray


def hashed_order(ids: Sequence[str], prefix: str) -> NDArray[np.int64]:
    """Returns the indices of `ids`, by ascending SHA-256 of the UTF-8 text `PREFIX:ID`."""
    digests = bytearray()
    for document_id in ids:
        digests += sha256(f"{prefix}:{document_id}".encode()).digest()
    words = np.frombuffer(digests, ">u8").reshape(-1, 4)
    order = np.argsort(words[:, 0].astype(np.uint64))
    # The first 64 bits nearly always settle it.
    return order if np.diff(words[order, 0]).all() else np.lexsort(words.T[::-1])


def population_hash(ids: Sequence[str]) -> str:
    """Returns the SHA-256 of the IDs in byte order, each followed by a line feed."""
    return sha256("\n".join([*sorted(ids), ""]).encode()).hexdigest()
