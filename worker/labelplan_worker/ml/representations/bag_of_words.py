"""The paper's bag of words: counts of 1- to 3-grams, without stop words or punctuation."""

import itertools
import math
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from labelplan_worker.ml.features import Features, Fit, Progress, Vectors, ignore_progress

MAX_CHARACTERS = 20_000
"""Read from each text."""

DIMENSIONS = 16

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word.
_WORD = re.compile(rf"[^\W{_UNSPACED}]{{2,}}|[{_UNSPACED}]")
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
        ones = np.ones(len(terms), np.float32)
        counts = csr_array((ones, (documents[starts], terms.astype(np.int32))), (len(texts), len(distinct)))
        common = np.bincount(counts.indices, minlength=len(distinct)) >= least
        blocks.append(counts[:, common])
        starts, terms = starts[common[terms]], terms[common[terms]]
        joined = (np.diff(starts) == 1) & (documents[starts[:-1]] == documents[starts[1:]])
        starts = starts[:-1][joined]
        keys = terms[:-1][joined] << 32 | words[starts + size]
        progress(len(texts), len(texts))
    return csr_array(hstack(blocks, format="csr")), lengths


def _number_words(
    texts: Sequence[str], progress: Progress
) -> tuple[NDArray[np.int32], NDArray[np.int32], Vectors]:
    """Every word but the stop words as a number, the text that each came from, and distinct words a text."""
    numbers: dict[str, int] = defaultdict(itertools.count().__next__, dict.fromkeys(ENGLISH_STOP_WORDS, -1))
    stream, sizes, lengths = array("i"), [], []
    for row, text in enumerate(texts):
        found = _WORD.findall(text[:MAX_CHARACTERS].lower())
        stream.extend(map(numbers.__getitem__, found))
        sizes.append(len(found))
        lengths.append(len(set(found)))
        if row % 1024 == 0:
            progress(row, len(texts))
    words = np.asarray(stream, np.int32)
    documents = np.repeat(np.arange(len(texts), dtype=np.int32), sizes)
    return words[words >= 0], documents[words >= 0], np.array(lengths, np.float32)
