"""How a text is laid out, whatever its words: it tells a note from a report, a table or a forward."""

import string

import numpy as np
from scipy.sparse import csr_array

_CHARACTERS = 5000
_KINDS = (
    string.ascii_uppercase, string.digits, " \t\r", "\n", ".", ",;", ":", "-_=*", "'\"", "()[]",
    "<>@", "/\\", "?!", "$%&#+",
)  # fmt: skip
_LOWER, _EDGE = len(_KINDS), len(_KINDS) + 1
_KIND_OF_BYTE = bytes(
    next((kind for kind, members in enumerate(_KINDS) if chr(byte) in members), _LOWER if byte else _EDGE)
    for byte in range(256)
)


def count_layouts(texts: list[str]) -> csr_array:
    """Return N × 16 ** 4 counts of 4-grams, whose units are runs of one kind of character."""
    joined = "\0".join(["", *(text[:_CHARACTERS].replace("\0", " ") + " " for text in texts), ""])
    kinds = np.frombuffer(joined.encode("ascii", "ignore").translate(_KIND_OF_BYTE), np.uint8)
    runs = kinds[np.flatnonzero(kinds[1:] != kinds[:-1])].astype(np.int32)
    rows = np.cumsum(runs == _EDGE, dtype=np.int32) - 1
    grams = ((runs[:-3] * 16 + runs[1:-2]) * 16 + runs[2:-1]) * 16 + runs[3:]
    inside = rows[3:] == rows[:-3]
    return csr_array(
        (np.ones(inside.sum(), np.float32), (rows[3:][inside], grams[inside])), (len(texts), 16**4)
    )
