"""One shard of another job's embedding."""

import numpy as np

from labelplan.features.selections.params import EmbeddingParams
from labelplan_worker.pipelines.embeddings import embed_shard
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(EmbeddingParams)
    snapshot, rows = job.snapshot(params.version), np.array(params.rows)
    embed_shard(job, snapshot, rows, params.model, params.folder, job.stage("embedding"))
    return lambda db: None
