"""A corpus's terms and what each weighs. The order of the texts makes no difference."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.ranking.config import Config
from labelplan_worker.ml.ranking.shards import ONCE, Shard, hashes_of
from labelplan_worker.ml.text.counts import count_cells, indices_among
from labelplan_worker.ml.text.tokens import Indices, are_numbers, subwords
from labelplan_worker.ml.text.weighting import commonest, inverse_frequencies, weigh

MAX_WORDS = 200_000
"""Rarer words, and those of later volumes, share hashed columns and have no subwords."""

_TALLIES_HELD = 32


@dataclass(frozen=True)
class Vocabulary:
    """The terms are the W columns of words, known and hashed, then S of subwords, then P of pairs."""

    words: pa.Array
    word_weights: Vectors
    subwords: csr_array
    """W × S, in rows of unit length. A text's subwords are its words times this, and are never stored."""
    pair_weights: Vectors
    frequencies: Vectors
    """Each term's document frequency, or 0 for a term that the fit did not meet."""
    documents: NDArray[np.int64]

    @classmethod
    def fit(cls, shards: Iterable[Shard], documents: int, config: Config) -> "Vocabulary":
        width = 2 ** int(np.clip((400 * documents).bit_length(), 16, 22))
        tally, pair_frequencies, pair_repeats = _tally(shards, width)
        tally = tally.take(commonest(tally["frequency"].to_numpy(), MAX_WORDS, min_df=1))
        words = tally["word"].combine_chunks()
        hashed = (0, width // 4)
        frequencies = np.pad(tally["frequency"].to_numpy(), hashed)
        weights = _weights(frequencies, np.pad(tally["repeats"].to_numpy(), hashed), documents, config)
        weights[np.flatnonzero(are_numbers(words))] *= config.number_weight

        parts = _count_subwords(words, len(frequencies))
        # Words are taken to occur independently, which spares a pass over the texts.
        log_absent = parts.T @ np.log1p(-frequencies / (documents + 1))
        part_frequencies = np.rint(-(documents + 1) * np.expm1(log_absent))
        return cls(
            words,
            weights,
            weigh(parts, inverse_frequencies(part_frequencies, documents, config.idf_floor)),
            _weights(pair_frequencies, pair_repeats, documents, config),
            np.concatenate([frequencies, part_frequencies, pair_frequencies], dtype=np.float32),
            np.array(documents),
        )

    def columns_of(self, words: pa.Array) -> Indices:
        columns = indices_among(words, self.words)
        unknown = np.flatnonzero(columns < 0)
        hashed_columns = len(self.word_weights) - len(self.words)
        columns[unknown] = len(self.words) + hashes_of(words.take(unknown).to_pylist()) % hashed_columns
        return columns


def _tally(shards: Iterable[Shard], pair_width: int) -> tuple[pa.Table, Indices, Indices]:
    """Count the texts that have each term, and those that repeat it: a table of words, and two for pairs."""
    pair_frequencies, pair_repeats = np.zeros((2, pair_width), np.int32)
    tallies: list[pa.Table] = []
    for shard in shards:
        pairs = shard.pairs.columns & (pair_width - 1)
        np.add.at(pair_frequencies, pairs, np.int32(1))
        np.add.at(pair_repeats, pairs[shard.pairs.levels > ONCE], np.int32(1))
        words, width = shard.words.columns, len(shard.vocabulary)
        frequencies = np.bincount(words, minlength=width)
        repeats = np.bincount(words[shard.words.levels > ONCE], minlength=width)
        tallies.append(pa.table({"word": shard.vocabulary, "frequency": frequencies, "repeats": repeats}))
        if len(tallies) > _TALLIES_HELD:
            tallies = [_summed(tallies)]
    return _summed(tallies).sort_by("word"), pair_frequencies, pair_repeats


def _summed(tallies: list[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tallies).group_by("word", use_threads=False)
    sums = groups.aggregate([("frequency", "sum"), ("repeats", "sum")])
    return sums.rename_columns({"frequency_sum": "frequency", "repeats_sum": "repeats"})


def _weights(frequencies: NDArray[Any], repeats: NDArray[Any], documents: int, config: Config) -> Vectors:
    """A word that a text is about tends to recur in it (Church and Gale, 1995), and filler does not."""
    # Terms that share a column can add up to more than the documents.
    capped = frequencies.clip(1, documents).astype(np.float32)
    burstiness = (repeats.astype(np.float32) + 0.4) / (capped + 2)
    weights = inverse_frequencies(capped, documents, config.idf_floor)
    weights *= burstiness**config.burstiness_power
    return weights


def _count_subwords(words: pa.Array, height: int) -> csr_array:
    owners, parts = subwords(words)
    distinct = parts.dictionary_encode()
    return count_cells(
        owners.astype(np.int32), distinct.indices.to_numpy(), (height, len(distinct.dictionary))
    )
