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
    """N × 2 ** 16 counts. A text is a series of runs of one kind of character; a column is four such runs."""
    joined = "\0".join(["", *(text[:_CHARACTERS].replace("\0", " ") + " " for text in texts), ""])
    kinds = np.frombuffer(joined.encode("ascii", "ignore").translate(_KIND_OF_BYTE), np.uint8)
    runs = kinds[np.flatnonzero(kinds[1:] != kinds[:-1])].astype(np.int32)
    rows = np.cumsum(runs == _EDGE, dtype=np.int32) - 1
    columns = runs[:-3] << 12 | runs[1:-2] << 8 | runs[2:-1] << 4 | runs[3:]
    keys, counts = np.unique((rows[3:] << 16 | columns)[rows[3:] == rows[:-3]], return_counts=True)
    bounds = np.searchsorted(keys >> 16, np.arange(len(texts) + 1)).astype(np.int32)
    return csr_array((counts.astype(np.float32), keys & 0xFFFF, bounds), shape=(len(texts), 1 << 16))
