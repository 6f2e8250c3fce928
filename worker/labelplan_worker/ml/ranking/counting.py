"""Count a batch of texts as stems, pairs of stems and whole words, in hashed columns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.text.words import Hashes, Places, hash_words, mix

STEM_LETTERS = 5

# A subject line or a title says most about a text, so the first words count up to four times.
_WORTH_BY_PLACE = (1 + 3 * np.exp(-np.arange(256) / 15)).astype(np.float32)


@dataclass(frozen=True)
class Counts:
    """One entry for each distinct term of each text, in the order of the texts."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    """Odd for a term that starts with a digit."""
    amounts: NDArray[np.float32]
    repeated: NDArray[np.bool_]


def count_views(texts: list[str], bits: int) -> tuple[Counts, Counts, Counts]:
    """Stems, adjacent stems and words, each in 2 ** `bits` columns of its own."""
    stems, rows = hash_words(texts, STEM_LETTERS)
    words, _ = hash_words(texts)
    firsts = np.flatnonzero(np.diff(rows, prepend=-1))
    places = np.minimum(np.arange(len(rows)) - np.repeat(firsts, np.diff(firsts, append=len(rows))), 255)
    seconds = np.flatnonzero(places)
    before, after, numeric = stems[seconds - 1], stems[seconds], np.uint64(1)
    pairs = mix(before, after) & ~numeric | before & after & numeric
    return (
        _count(stems, rows, places, bits),
        _count(pairs, rows[seconds], places[seconds], bits),
        _count(words, rows, places, bits),
    )


def _count(hashes: Hashes, rows: Places, places: Places, bits: int) -> Counts:
    columns = (hashes >> np.uint64(65 - bits) << np.uint64(1) | hashes & np.uint64(1)).view(np.int64)
    keys = np.sort((rows << bits | columns) << 8 | places)
    terms = keys >> 8
    starts = np.flatnonzero(np.diff(terms, prepend=-1))
    terms = terms[starts]
    amounts = np.add.reduceat(_WORTH_BY_PLACE[keys & 255], starts)
    return Counts(terms >> bits, terms & (1 << bits) - 1, amounts, np.diff(starts, append=len(keys)) > 1)
