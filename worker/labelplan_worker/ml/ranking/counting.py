"""Count a batch of texts as stems, pairs of stems and whole words, in hashed columns."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Rows
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.text.words import Hashes, hash_words, mix


class Counts(NamedTuple):
    """Two texts × columns arrays with the same entries. An odd column's term starts with a digit."""

    weighted: csr_array
    plain: csr_array


def count_views(texts: list[str], bits: int) -> tuple[Counts, ...]:
    """Count stems, adjacent stems and words, each in 2 ** `bits` columns of its own."""
    stems, rows = hash_words(texts, CONFIG.stem_letters)
    positions = np.arange(len(rows)) - np.searchsorted(rows, rows)
    # A subject line or a title says most about a text, so the first words count up to four times.
    amounts = 1 + 3 * np.exp(positions / -15, dtype=np.float32)

    def count(hashes: Hashes, is_number: Hashes, tokens: Rows | slice = slice(None)) -> Counts:
        columns = 2 * (hashes >> np.uint64(65 - bits)) + is_number
        cells = (rows[tokens].astype(np.int32), columns.astype(np.int32))
        values = (amounts[tokens], np.ones_like(amounts[tokens]))
        return Counts(*(csr_array((each, cells), (len(texts), 1 << bits)) for each in values))

    is_number = stems % 2
    seconds = np.flatnonzero(positions)
    pairs = count(
        mix(stems[seconds - 1], stems[seconds]), is_number[seconds - 1] & is_number[seconds], seconds
    )
    return count(stems, is_number), pairs, count(hash_words(texts)[0], is_number)
