"""Some blocks of another job's ranking features."""

from labelplan.features.scores.params import CountingParams
from labelplan_worker.pipelines.ranking_cache import Blocks
from labelplan_worker.pipelines.ranking_features import Shards
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(CountingParams)
    snapshot = job.snapshot(params.version)
    Shards(job, snapshot, Blocks(snapshot)).count(params.blocks, shared=True)
    return lambda db: None
