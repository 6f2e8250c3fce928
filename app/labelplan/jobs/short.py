"""Which jobs are short: those that take a few seconds at most. A worker stands by for them alone.

This is a guess from the request. A job that meets long work after all calls `Attempt.expect_long_work`.
"""

import math
import os
from collections.abc import Iterable
from typing import IO

_MAX_UPLOAD_BYTES = 4 * 2**20
# The largest corpus on which each kind is short. A kind that is not listed is always long.
_MAX_DOCUMENTS = {
    "batch": math.inf,
    "scoring": math.inf,
    "labels": math.inf,
    "scores": math.inf,
    "validation": 100_000,
    "import": 20_000,
    "sample": 20_000,
    "removal": 20_000,
    "forecast": 2_000,
    "selection": 2_000,
}
# On these kinds an extra means compiling UMAP or running an encoder, whatever the corpus's size.
_LONG_WITH_AN_EXTRA = ("sample", "selection")


def is_short(kind: str, extra: str | None, documents: int, uploads: Iterable[IO[bytes]]) -> bool:
    if kind not in _MAX_DOCUMENTS or (extra and kind in _LONG_WITH_AN_EXTRA):
        return False
    return documents <= _MAX_DOCUMENTS[kind] and sum(map(_size, uploads)) <= _MAX_UPLOAD_BYTES


def _size(file: IO[bytes]) -> int:
    position = file.tell()
    size = file.seek(0, os.SEEK_END)
    file.seek(position)
    return size
