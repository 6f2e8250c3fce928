"""Turns shards into the features that a review's model learns from: terms, topics, embeddings, layouts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from labelplan_worker.ml.features import Features, Rows, Vectors
from labelplan_worker.ml.linalg import Axes, principal_axes, unit_rows
from labelplan_worker.ml.ranking.config import Config
from labelplan_worker.ml.ranking.layout import UNIT
from labelplan_worker.ml.ranking.shards import Keys, Shard, lowest_distinct
from labelplan_worker.ml.ranking.vocabulary import Vocabulary
from labelplan_worker.ml.representations.static import word_vectors
from labelplan_worker.ml.text.counts import Counts
from labelplan_worker.ml.text.tokens import Indices
from labelplan_worker.ml.text.weighting import commonest, document_frequencies, row_norms, scaled

FIT_DOCUMENTS = 10_000
"""Topics are learnt from a sample of this many."""

Halves = NDArray[np.float16]

_STATIC_DIMENSIONS = 64
_TOPICS = 50
_TOPIC_WORDS = 30_000
# Topics learnt from little text are mostly noise. They get half their share at so many counted words.
_HALF_TRUSTED_AT = 100_000


@dataclass(frozen=True)
class Projection:
    """What a featurizer adds to a shard of N texts."""

    columns: Indices
    """Each word of the shard has one in the corpus's vocabulary."""
    word_scales: Vectors
    """N factors, which bring the weighted words to unit length."""
    pair_scales: Vectors
    vectors: Halves
    """N × d: the topics, the mean word embedding and the layout."""


@dataclass(frozen=True)
class Block:
    shard: Shard
    projection: Projection
    joined: Halves
    """N × any number of further dimensions: supplied vectors, or an encoder's."""

    def take(self, rows: Rows) -> "Block":
        own = self.projection
        projection = Projection(own.columns, own.word_scales[rows], own.pair_scales[rows], own.vectors[rows])
        return Block(self.shard.take(rows), projection, self.joined[rows])


@dataclass(frozen=True)
class Featurizer:
    vocabulary: Vocabulary
    topic_columns: Rows
    topics: Axes
    static_centre: Vectors
    layout_centre: Vectors
    scales: Vectors
    """The square roots of the shares of words, subwords, pairs, topics, embeddings and layouts."""

    @classmethod
    def fit(cls, shards: Iterable[Shard], keys: Keys, config: Config) -> "Featurizer":
        """Make one pass over the shards, whose texts have the `keys`. One is held at a time."""
        sampled = lowest_distinct(keys, FIT_DOCUMENTS)
        parts: list[Counts] = []
        layouts = []

        def sampling() -> Iterator[Shard]:
            rows = np.sort(sampled)
            for shard in shards:
                parts.append(shard.word_counts(rows[rows < len(shard)]))
                layouts.append(shard.layouts[rows[rows < len(shard)]])
                rows = rows[rows >= len(shard)] - len(shard)
                yield shard

        vocabulary = Vocabulary.fit(sampling(), len(keys), config)
        sample = Counts.stack(parts)
        columns = vocabulary.columns_of(sample.words)
        # The rows go in the order of their keys, so that the corpus's own makes no difference.
        words, _ = _unit_rows(
            sample.matrix[np.argsort(np.argsort(sampled))], vocabulary.word_weights[columns]
        )
        common = commonest(document_frequencies(words) * (columns < len(vocabulary.words)), _TOPIC_WORDS)
        topics = principal_axes(words[:, common], _TOPICS)
        embedded, coverage = _embed(sample.words, words)
        centre = coverage @ embedded / max(coverage.sum(), 1)
        topic_share = config.topic_share * words.nnz / (words.nnz + _HALF_TRUSTED_AT)
        shares = [config.word_share, config.subword_share, config.pair_share]
        shares += [topic_share, config.static_share, config.layout_share]
        usual_layout = (np.vstack(layouts).sum(0) / max(len(sampled), 1)).astype(np.float32)
        scales = np.sqrt(shares, dtype=np.float32)
        return cls(vocabulary, columns[common].astype(np.int64), topics, centre, usual_layout, scales)

    def project(self, shard: Shard) -> Projection:
        columns = self.vocabulary.columns_of(shard.vocabulary)
        words, word_scales = _unit_rows(shard.word_matrix(), self.vocabulary.word_weights[columns])
        pair_weights = self.vocabulary.pair_weights
        pair_scales = np.reciprocal(
            row_norms(scaled(shard.pair_matrix(len(pair_weights)), None, pair_weights))
        )
        shape = (len(shard), len(self.vocabulary.word_weights))
        in_corpus = csr_array((words.data, columns[words.indices], words.indptr), shape)
        topics = unit_rows(self.topics.project(in_corpus[:, self.topic_columns]))
        embedded, coverage = _embed(shard.vocabulary, words)
        embedded = unit_rows(embedded - self.static_centre) * coverage[:, None]
        layouts = (shard.layouts - self.layout_centre) / UNIT * (np.diff(words.indptr) > 0)[:, None]
        views = zip((topics, embedded, layouts), self.scales[3:], strict=True)
        vectors = np.hstack([view * scale for view, scale in views], dtype=np.float16)
        return Projection(columns, word_scales, pair_scales, vectors)

    def words_and_pairs(self, block: Block) -> tuple[csr_array, csr_array]:
        """Return N × W and N × P weighted rows of unit length."""
        shard, projection, vocabulary = block.shard, block.projection, self.vocabulary
        words = shard.words.matrix(projection.columns[shard.words.columns], len(vocabulary.word_weights))
        pairs = shard.pair_matrix(len(vocabulary.pair_weights))
        return (
            scaled(words, projection.word_scales, vocabulary.word_weights),
            scaled(pairs, projection.pair_scales, vocabulary.pair_weights),
        )

    def features(self, vectors: Vectors, words: csr_array, pairs: csr_array) -> Features:
        """The terms take over the given rows."""
        views = [words, words @ self.vocabulary.subwords, pairs]
        for view, scale in zip(views, self.scales[:3], strict=True):
            view.data *= scale
        return Features(vectors, hstack(views, format="csr"))

    def fold(self, term_weights: Vectors) -> tuple[Vectors, Vectors]:
        """Return the weights on stored levels, of words and of pairs, that give the same products."""
        vocabulary = self.vocabulary
        of_words, of_subwords, of_pairs = np.split(term_weights, np.cumsum(vocabulary.subwords.shape))
        word_scale, subword_scale, pair_scale = self.scales[:3]
        of_words = of_words * word_scale + vocabulary.subwords @ of_subwords * subword_scale
        return of_words * vocabulary.word_weights, of_pairs * (pair_scale * vocabulary.pair_weights)


def _unit_rows(levels: csr_array, weights: Vectors) -> tuple[csr_array, Vectors]:
    words = scaled(levels, columns=weights)
    scales = np.reciprocal(row_norms(words))
    return scaled(words, scales), scales


def _embed(vocabulary: pa.Array, words: csr_array) -> tuple[Vectors, Vectors]:
    """Return each text's direction, and the share of its words that the table knows. They are English."""
    table = np.ascontiguousarray(word_vectors(vocabulary)[:, :_STATIC_DIMENSIONS])
    known = table.any(axis=1).astype(np.float32)
    squares = csr_array((np.square(words.data), words.indices, words.indptr), words.shape)
    return unit_rows(words @ table), squares @ known
