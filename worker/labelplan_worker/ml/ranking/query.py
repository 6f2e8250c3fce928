"""How well each document matches a review's query, in any form of its words."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from labelplan_worker.ml.features import Progress, Vectors, ignore_progress
from labelplan_worker.ml.ranking.shards import ONCE, Shard, count_shard
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.text.tokens import is_unspaced
from labelplan_worker.ml.text.weighting import document_frequencies, inverse_frequencies

MAX_WORDS = 100
"""Only the rarest of a longer query's words count."""

_LONGEST_STEMMED = 40
# What a match is worth: the word itself, a word that contains it, and a word with its stem.
_GRADES = (1, 0.6, 0.3)
# Arabic and Hebrew join articles and prepositions to the front of a word.
_PREFIXING = regex.compile(r"[\p{Arabic}\p{Hebrew}]")
_ARTICLE = regex.compile(r"^(?:[وفبك]?ال|و?لل|ה)(?=...)")


def query_likeness(store: Store, query: str, progress: Progress = ignore_progress) -> Vectors:
    """Return each row's BM25 score, up to doubled where the query's words are adjacent. 0 is no match."""
    asked = count_shard([query], store.config)
    if not len(asked.vocabulary):
        return np.zeros(len(store), np.float32)
    vocabulary = store.featurizer.vocabulary
    rarest = np.argsort(vocabulary.frequencies[vocabulary.columns_of(asked.vocabulary)], kind="stable")
    patterns = [_patterns(word) for word in asked.vocabulary.take(rarest[:MAX_WORDS]).to_pylist()]
    by_block, adjacent = [], []
    for start, block in zip(store.bounds, store.blocks(), strict=False):
        progress(start, len(store))
        by_block.append(_matches(block.shard, patterns))
        adjacent.append(_pairs_shared(block.shard, asked, by_block[-1]))
    matches = vstack(by_block, format="csr")
    idf = inverse_frequencies(document_frequencies(matches), len(store), store.config.idf_floor)
    likeness: Vectors = matches @ idf * (1 + np.concatenate(adjacent))
    return likeness


def _patterns(word: str) -> tuple[str, ...]:
    """Return a regular expression for each grade, the last of which covers the others."""
    exact = f"^{word}$"
    if is_unspaced(word):
        return exact, word, word
    if not 3 <= len(word) <= _LONGEST_STEMMED or word[0].isdigit():
        return exact, exact, exact
    if _PREFIXING.match(word):
        bare = _ARTICLE.sub("", word)
        return exact, bare, bare[: max(3, len(bare) - 2)]
    # A short word turns up inside others by chance, as "art" does in "party".
    containing = word if len(word) >= 5 else f"^{word}.{{0,5}}$"
    stem = word[: max(4 if word.isascii() else 3, len(word) - 3)]
    return exact, containing, f"{containing}|^{stem}.{{0,4}}$"


def _matches(shard: Shard, patterns: list[tuple[str, ...]]) -> csr_array:
    """Return texts × query words: the best of a word's forms, by its grade and its saturated count."""
    candidates = np.flatnonzero(_search(shard.vocabulary, "|".join(each[-1] for each in patterns)))
    words = shard.vocabulary.take(candidates)
    levels = shard.word_matrix()[:, candidates].tocsc()
    best = np.zeros((len(patterns), len(shard)), np.float32)
    for found, graded in zip(best, patterns, strict=True):
        grades = np.select([_search(words, pattern) for pattern in graded], _GRADES).astype(np.float32)
        values = levels.data * np.repeat(grades / ONCE, np.diff(levels.indptr))
        np.maximum.at(found, levels.indices, values)
    return csr_array(best.T)


def _pairs_shared(shard: Shard, asked: Shard, matches: csr_array) -> Vectors:
    """Return the share of the query's pairs that each text has. Only texts that match are looked at."""
    shares = np.zeros(len(shard), np.float32)
    rows = np.flatnonzero(np.diff(matches.indptr))
    pairs = shard.pairs.take(rows)
    is_asked = pc.is_in(pairs.columns, pa.array(asked.pairs.columns)).to_numpy(zero_copy_only=False)
    shared_before = np.searchsorted(np.flatnonzero(is_asked), pairs.bounds)
    shares[rows] = np.diff(shared_before) / max(len(asked.pairs.columns), 1)
    return shares


def _search(words: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.asarray(pc.match_substring_regex(words, pattern))
