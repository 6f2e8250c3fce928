"""The paper's bag of words: counts of 1- to 3-grams, without stop words or punctuation."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from labelplan_worker.ml.features import Features, Fit, Progress, Vectors, ignore_progress
from labelplan_worker.ml.text.counts import Counts, count_cells
from labelplan_worker.ml.text.tokens import Indices, Tokens, in_batches, sorted_distinct, tokenize
from labelplan_worker.ml.text.weighting import document_frequencies

MAX_CHARACTERS = 20_000
"""Read from each text."""

DIMENSIONS = 16

_LONGEST_GRAM = 3


def reduce_counts(
    texts: Sequence[str], fit: Fit, reduce: Callable[[csr_array], NDArray[np.floating]], dimensions: int
) -> Features:
    """Applies `reduce` to the counts. Dimensions that a small corpus cannot fill are zero."""
    counts, lengths = count_grams(texts, fit.progress)
    vectors = np.zeros((len(texts), dimensions), np.float32)
    if counts.nnz:
        reduced = reduce(counts)
        vectors[:, : reduced.shape[1]] = reduced
    return Features(vectors, lengths=lengths)


def count_grams(texts: Sequence[str], progress: Progress = ignore_progress) -> tuple[csr_array, Vectors]:
    """Counts of the terms in 0.1% of the texts or more (two at least), and each text's distinct words."""
    words, documents, lengths = _number_words(texts, progress)
    least = max(2, math.ceil(len(texts) / 1000))
    # An n-gram is no commoner than its parts, so only runs of common terms are ever numbered.
    starts, keys, blocks = np.arange(len(words)), words, []
    for size in range(1, _LONGEST_GRAM + 1):
        distinct, terms = np.unique(keys, return_inverse=True)
        counts = count_cells(documents[starts], terms.astype(np.int32), (len(texts), len(distinct)))
        common = document_frequencies(counts) >= least
        blocks.append(counts[:, common])
        starts, terms = starts[common[terms]], terms[common[terms]]
        joined = (np.diff(starts) == 1) & (documents[starts[:-1]] == documents[starts[1:]])
        starts = starts[:-1][joined]
        keys = terms[:-1][joined] * 2**32 + words[starts + size]
        progress(len(texts), len(texts))
    return csr_array(hstack(blocks, format="csr")), lengths


def _number_words(texts: Sequence[str], progress: Progress) -> tuple[Indices, Indices, Vectors]:
    """Return each word but the stop words as a number, the text that it is in, and distinct words a text."""
    batches: list[Tokens] = []
    for batch in in_batches(text[:MAX_CHARACTERS] for text in texts):
        progress(sum(map(len, batches)), len(texts))
        batches.append(tokenize(batch))
    vocabulary, numbers = sorted_distinct(pa.concat_arrays([batch.words for batch in batches]))
    by_batch = np.split(numbers, np.cumsum([len(batch.words) for batch in batches])[:-1])
    words = np.concatenate([own[batch.indices] for own, batch in zip(by_batch, batches, strict=True)])
    sizes = np.concatenate([np.diff(batch.bounds) for batch in batches])
    documents = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
    lengths = np.concatenate([np.diff(Counts.of(batch).matrix.indptr) for batch in batches], dtype=np.float32)
    is_stop_word = pc.is_in(vocabulary, pa.array(ENGLISH_STOP_WORDS)).to_numpy(zero_copy_only=False)
    kept = ~is_stop_word[words]
    return words[kept], documents[kept], lengths
