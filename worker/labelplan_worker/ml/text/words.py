"""Split texts into words and hash them, with array operations in place of a loop over words.

A word is a run of two or more letters, digits or marks, in any case. Scripts that put no spaces
between words yield overlapping pairs of characters instead.
"""

import sys
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Rows

Hashes = NDArray[np.uint64]

_GAP, _UNSPACED = 0, 1
_UNSPACED_BLOCKS = (
    (0x0E00, 0x109F),  # Thai, Lao, Tibetan, Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x30FF),  # kana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul, which has spaces but joins particles to its words
    (0xF900, 0xFAFF),  # more Han
    (0x20000, 0x323AF),
)
_ASCII_LETTERS = bytes(ord(chr(b).lower()) if b < 128 and chr(b).isalnum() else _GAP for b in range(256))
_FIRST_BYTES = np.array([(1 << 8 * n) - 1 for n in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_EVEN = ~np.uint64(1)


def hash_words(texts: Sequence[str], longest: int = sys.maxsize) -> tuple[Hashes, Rows]:
    """Return every word's 64-bit hash and the index of its text, in reading order.

    Words are cut to `longest` letters, which stems them roughly in any language that inflects by endings.
    The lowest bit is set for a word that starts with a digit.
    """
    plain = np.array([text.isascii() for text in texts], bool)
    hashes, owners = [], []
    for rows, split in ((np.flatnonzero(plain), _ascii_words), (np.flatnonzero(~plain), _unicode_words)):
        if len(rows):
            found, counts = split([texts[row] for row in rows.tolist()], longest)
            hashes.append(found)
            owners.append(np.repeat(rows, counts))
    order = np.argsort(np.concatenate(owners), kind="stable")
    return np.concatenate(hashes)[order], np.concatenate(owners)[order]


def mix(first: Hashes, second: Hashes) -> Hashes:
    """A hash of ordered pairs, strongest in its high bits."""
    mixed = first * _ODD
    mixed ^= mixed >> np.uint64(32)
    mixed += second
    mixed *= _ODD
    return mixed


def _ascii_words(texts: list[str], longest: int) -> tuple[Hashes, Rows]:
    letters = np.frombuffer(_join(texts).encode().translate(_ASCII_LETTERS), np.uint8)
    hashes, starts = _hash_runs(letters, longest)
    return hashes, _count_by_text(starts, texts)


def _unicode_words(texts: list[str], longest: int) -> tuple[Hashes, Rows]:
    texts = [unicodedata.normalize("NFKC", text).casefold() for text in texts]
    points = np.frombuffer(_join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
    letters = _unicode_letters()[points]
    unspaced = letters == _UNSPACED
    letters[unspaced] = _GAP
    words, word_starts = _hash_runs(letters, longest)

    at = np.flatnonzero(unspaced)
    at = at[unspaced[at + 1] | ~unspaced[at - 1]]  # the first of a pair, or a character on its own
    following = np.where(unspaced[at + 1], points[at + 1], 0)
    pairs = mix(points[at].astype(np.uint64) << np.uint64(8), following.astype(np.uint64)) & _EVEN

    starts = np.concatenate([word_starts, at])
    order = np.argsort(starts, kind="stable")
    return np.concatenate([words, pairs])[order], _count_by_text(starts[order], texts)


@cache
def _unicode_letters() -> NDArray[np.uint8]:
    """One byte for each code point. An alphabet fits in 128 consecutive points, so its letters differ."""
    letters = np.zeros(sys.maxunicode + 1, np.uint8)
    points = np.array([p for p in range(0x20000) if unicodedata.category(chr(p))[0] in "LMN"])
    letters[points] = 128 + points % 128
    letters[:128] = list(_ASCII_LETTERS[:128])
    for first, last in _UNSPACED_BLOCKS:
        block = letters[first : last + 1]
        block[(block != _GAP) | (first >= 0x20000)] = _UNSPACED
    return letters


def _join(texts: list[str]) -> str:
    """One gap before each text, and enough at the end to read eight bytes from any word."""
    return " ".join(["", *texts, " " * 8])


def _count_by_text(starts: Rows, texts: list[str]) -> Rows:
    ends = np.cumsum([len(text) + 1 for text in texts])
    return np.diff(np.searchsorted(starts, ends), prepend=0)


def _hash_runs(letters: NDArray[np.uint8], longest: int) -> tuple[Hashes, Rows]:
    """Hash each run of letters by its first eight, its last eight and its length."""
    inside = letters != _GAP
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    is_word = lengths > 1
    starts, lengths = starts[is_word], np.minimum(lengths[is_word], longest)
    eight_from: Hashes = np.ndarray(len(letters) - 7, "<u8", letters, strides=(1,))
    heads = eight_from[starts] & _FIRST_BYTES[np.minimum(lengths, 8)]
    long = np.flatnonzero(lengths > 8)
    heads[long] = mix(heads[long], eight_from[starts[long] + lengths[long] - 8])
    return mix(heads, lengths.astype(np.uint64)) & _EVEN | (letters[starts] <= ord("9")), starts
