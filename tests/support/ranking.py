"""Ranking features in memory, with no corpus or job."""

import numpy as np

from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.featurizer import Block, Featurizer
from labelplan_worker.ml.ranking.shards import count_shard, hashes_of
from labelplan_worker.ml.ranking.store import Store


def store_of(texts, config=CONFIG, block_rows=4096):
    keys = hashes_of(texts)
    bounds = [*range(0, len(texts), block_rows), len(texts)]
    shards = [count_shard(texts[start : start + block_rows], config) for start in bounds[:-1]]
    featurizer = Featurizer.fit(shards, keys, config)
    blocks = [Block(each, featurizer.project(each), np.empty((len(each), 0), np.float16)) for each in shards]
    return Store(featurizer, keys, bounds, blocks.__getitem__, config)
