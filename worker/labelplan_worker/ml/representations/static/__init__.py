"""Static word embeddings: what an encoder knows of English words, as a table that needs no torch.

`benchmarks/distil.py` makes the table, and the NOTICE beside it gives its source and licence.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Vectors
from labelplan_worker.ml.text.weighting import TfIdf, document_frequencies

TABLE = Path(__file__).with_name("words.npz")


def word_vectors(words: Sequence[str] | pa.Array) -> Vectors:
    """len(words) × 128, for words in lower case. The mean known word is zero, and so is an unknown one."""
    known, vectors, step = _load()
    indices = pc.index_in(pa.array(words, pa.large_string()), known).fill_null(-1).to_numpy()
    return np.asarray(vectors[indices] * (step * (indices >= 0))[:, None], np.float32)


def term_vectors(tfidf: TfIdf, terms: csr_array) -> Vectors | None:
    """What to multiply TF-IDF rows by, so that each word's vector weighs (1 + log tf) √idf.

    None unless the table has most of the words in `terms`. In another language, the rest would be noise.
    """
    vectors = word_vectors(tfidf.words)
    if 2 * document_frequencies(terms)[vectors.any(1)].sum() <= terms.nnz:
        return None
    return np.asarray(vectors / np.sqrt(tfidf.idf)[:, None])


@cache
def _load() -> tuple[pa.Array, NDArray[np.int8], np.float32]:
    with np.load(TABLE) as table:
        words = table["words"].tobytes().decode().split()
        return pa.array(words, pa.large_string()), table["vectors"], np.float32(table["step"])
