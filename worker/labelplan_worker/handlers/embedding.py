"""One shard of another job's embedding."""

from labelplan.features.selections.params import EmbeddingParams
from labelplan_worker.pipelines.embeddings import embed_shard
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(EmbeddingParams)
    embed_shard(job, job.snapshot(params.version), params, job.stage("embedding"))
    return lambda db: None
