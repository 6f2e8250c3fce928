"""How a text is laid out, whatever its words: it tells a note from a chat, a table or a forward."""

import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.text.counts import count_cells

UNIT = 500
"""It is the length of a layout, in the whole steps that a byte can hold."""

_CHARACTERS = 5000
_MARKS = (string.digits, " ", "\t", ".", ",;", ":", "-_=*", "'\"", "()[]", "<", ">", "?!", "/\\@$%&#+|")
_LETTER = len(_MARKS)
_KIND_OF_BYTE = np.array(
    [next((kind for kind, marks in enumerate(_MARKS) if chr(byte) in marks), _LETTER) for byte in range(256)]
)
_KINDS = _LETTER + 1
_LENGTH_EDGES = (1, 16, 48, 82)
_LINE_EDGES = (2, 3, 5, 10, 30)


def layouts(texts: Sequence[str]) -> NDArray[np.uint8]:
    """Return N × 39 square roots of shares, so that products are Hellinger affinities.

    A text's lines are shared out by first character, last character, length and how many there are.
    """
    encoded = [
        text[:_CHARACTERS].encode(errors="replace").replace(b"\r", b"").strip() + b"\n" for text in texts
    ]
    octets = np.frombuffer(b"".join(encoded), np.uint8)
    ends = np.flatnonzero(octets == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    rows = np.searchsorted(np.cumsum([len(each) for each in encoded]), ends, "right").astype(np.int32)
    lines = np.bincount(rows, minlength=len(texts))
    # An empty line has its own break as its first and last character.
    traits = (
        (_KIND_OF_BYTE[octets[ends - lengths]], _KINDS),
        (_KIND_OF_BYTE[octets[ends - (lengths > 0)]], _KINDS),
        (np.digitize(lengths, _LENGTH_EDGES), len(_LENGTH_EDGES) + 1),
        (np.digitize(lines, _LINE_EDGES)[rows], len(_LINE_EDGES) + 1),
    )
    counts = np.hstack([count_cells(rows, kinds, (len(texts), width)).toarray() for kinds, width in traits])
    shares = counts / (len(traits) * lines[:, None])
    return np.asarray(np.rint(UNIT * np.sqrt(shares)), np.uint8)
