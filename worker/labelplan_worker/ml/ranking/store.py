"""A corpus's ranking features, of which only a few blocks are in memory at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import vstack

from labelplan_worker.ml.features import Features, Progress, Rows, Vectors, ignore_progress
from labelplan_worker.ml.ranking.config import CONFIG, Config
from labelplan_worker.ml.ranking.featurizer import Block, Featurizer
from labelplan_worker.ml.ranking.shards import Keys
from labelplan_worker.ml.threads import map_ahead


@dataclass(frozen=True)
class Store:
    featurizer: Featurizer
    keys: Keys
    bounds: Sequence[int]
    """Each block's first row, and then the number of rows."""
    block: Callable[[int], Block]
    config: Config = CONFIG

    def __len__(self) -> int:
        return len(self.keys)

    def blocks(self) -> Iterator[Block]:
        return map(self.block, range(len(self.bounds) - 1))

    def take(self, rows: Rows) -> Features:
        """Return the features of one or more rows, in their order."""
        wanted, indices = np.unique(rows, return_inverse=True)
        vectors, words, pairs = [], [], []
        for number, inside in enumerate(np.split(wanted, np.searchsorted(wanted, self.bounds[1:-1]))):
            if len(inside):
                block = self.block(number).take(inside - self.bounds[number])
                vectors.append(_vectors(block))
                block_words, block_pairs = self.featurizer.words_and_pairs(block)
                words.append(block_words)
                pairs.append(block_pairs)
        terms = (vstack(each, format="csr")[indices] for each in (words, pairs))
        return self.featurizer.features(np.vstack(vectors)[indices], *terms)

    def products(
        self, vector_weights: Vectors, term_weights: Vectors, progress: Progress = ignore_progress
    ) -> Vectors:
        """Multiply every row's features by the weights, without forming the features."""
        of_words, of_pairs = self.featurizer.fold(term_weights)

        def multiply(block: Block) -> Vectors:
            shard, projection = block.shard, block.projection
            # Unlike BLAS, einsum rounds a row the same way wherever it stands.
            products: Vectors = np.einsum("ij,j->i", _vectors(block), vector_weights)
            products += shard.word_matrix() @ of_words[projection.columns] * projection.word_scales
            products += shard.pair_matrix(len(of_pairs)) @ of_pairs * projection.pair_scales
            return products

        done = []
        for start, products in zip(self.bounds, map_ahead(multiply, self.blocks()), strict=False):
            progress(start, len(self))
            done.append(products)
        return np.concatenate(done)


def _vectors(block: Block) -> Vectors:
    return np.hstack([block.projection.vectors, block.joined], dtype=np.float32)
