"""A corpus's ranking features, which its reviews share, at a cost in proportion to what is new."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.scores.params import CountingParams
from labelplan_worker.ml.features import Progress
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.featurizer import Block, Featurizer, Projection
from labelplan_worker.ml.ranking.shards import Shard, count_shard
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.threads import map_ahead
from labelplan_worker.pipelines.ranking_cache import Blocks, Entries, name_of
from labelplan_worker.pipelines.ranking_vectors import joined_vectors
from labelplan_worker.runtime.attempt import Attempt
from labelplan_worker.runtime.subjobs import share

SUBJOB_BLOCKS = 16


def ranking_features(job: Attempt, snapshot: Snapshot, representation: str | None) -> Store:
    """Count each block of texts once, and project it once for each fit of the featurizer."""
    blocks = Blocks(snapshot)
    shards = Shards(job, snapshot, blocks)
    shards.count_missing()
    fits = Entries(job, "fits", [name_of(snapshot.text_hashes[: blocks.fitted])])
    featurizer = fits.get(0, Featurizer, lambda: _fit(job, snapshot, blocks, shards))
    projections = Entries(job, "projections", blocks.names(snapshot.text_hashes, fits.names[0]))

    def projection(number: int) -> Projection:
        return projections.get(number, Projection, lambda: featurizer.project(shards.get(number)))

    if missing := projections.missing():
        if len(missing) > SUBJOB_BLOCKS:
            job.expect_long_work()
        for entries in (shards.entries, fits, projections):
            entries.evict_stale()
        _for_each(projection, missing, job.stage("weighing words"))
    keys, joined = joined_vectors(job, snapshot, blocks, representation)
    return Store(featurizer, keys, blocks.bounds, lambda n: Block(shards.get(n), projection(n), joined(n)))


class Shards:
    def __init__(self, job: Attempt, snapshot: Snapshot, blocks: Blocks) -> None:
        self._job, self._snapshot, self._blocks = job, snapshot, blocks
        self.entries = Entries(job, "counts", blocks.names(snapshot.text_hashes))

    def get(self, number: int, shared: bool = False) -> Shard:
        def build() -> Shard:
            batches = self._snapshot.text_batches(self._blocks.rows(number))
            return count_shard(chain.from_iterable(batches), CONFIG)

        return self.entries.get(number, Shard, build, shared)

    def count(self, numbers: list[int], shared: bool = False) -> None:
        _for_each(lambda number: self.get(number, shared), numbers, self._job.stage("counting words"))

    def count_missing(self) -> None:
        """Other workers help with a large corpus, and other machines may have counted it already."""
        if len(self.entries.missing()) > SUBJOB_BLOCKS:
            self._job.expect_long_work()
            self._job.shared(self.entries.folder)
            missing = self.entries.missing()
            subjobs = [
                CountingParams(version=self._snapshot.version, blocks=missing[start : start + SUBJOB_BLOCKS])
                for start in range(0, len(missing), SUBJOB_BLOCKS)
            ]
            share(self._job, subjobs, self._job.stage("counting words"))
            self._job.shared(self.entries.folder)
        if missing := self.entries.missing():
            self.count(missing)


def _fit(job: Attempt, snapshot: Snapshot, blocks: Blocks, shards: Shards) -> Featurizer:
    progress = job.stage("fitting the features")

    def fitted_shards() -> Iterator[Shard]:
        for number, start in enumerate(blocks.bounds[:-1]):
            progress(number, len(blocks))
            if blocks.bounds[number + 1] <= blocks.fitted:
                yield shards.get(number)
            elif start < blocks.fitted:
                yield shards.get(number).take(np.arange(blocks.fitted - start))

    return Featurizer.fit(fitted_shards(), snapshot.text_hashes[: blocks.fitted], CONFIG)


def _for_each(build: Callable[[int], object], numbers: list[int], progress: Progress) -> None:
    for done, _ in enumerate(map_ahead(build, numbers), 1):
        progress(done, len(numbers))
