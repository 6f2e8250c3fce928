"""One MiniLM embedding job on one Celery worker and on two, at one thread each.

python -m benchmarks.sharing CORPUS.jsonl.gz [--shards 8]
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.mails import make_mails
from labelplan_worker.pipelines.embeddings import SHARD_SIZE
from tests.support.deployments import deployed

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# This method needs every document's vector, and takes no time of its own.
REQUEST = {"size": 5, "method": "farthest_cosine", "representation": "minilm", "seed": 1}


def measure(source: Path, shards: int, workers: int) -> tuple[float, list[str]]:
    with (
        tempfile.TemporaryDirectory() as folder,
        deployed("scaled", folder, workers, environment=ONE_THREAD | {"CUDA_VISIBLE_DEVICES": ""}) as service,
    ):
        api = service.api
        # Jobs enough at once that every worker loads the model before the clock starts.
        warm_ups = [api.corpus(list(make_mails(source, 20, seed))) for seed in range(2 * workers)]
        for job in [api.ok("POST", f"/v1/corpora/{each}/selections", json=REQUEST) for each in warm_ups]:
            api.result(job)
        corpus = api.corpus(list(make_mails(source, shards * SHARD_SIZE)))
        began = time.perf_counter()
        ids = api.select(corpus, **REQUEST)
        seconds = time.perf_counter() - began
        lines = [json.loads(line) for line in service.log.read_text().splitlines() if line.startswith("{")]
    starts = Counter(
        line["job"] for line in lines if line["message"] == "job started" and line["kind"] == "embedding"
    )
    print(f"{workers} worker(s): {seconds:.1f} s, {len(starts)} shards, {starts.total()} started")
    assert len(starts) == starts.total() == shards
    return seconds, ids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--shards", type=int, default=8)
    arguments = parser.parse_args()
    (alone, ids), (shared, shared_ids) = (measure(arguments.corpus, arguments.shards, n) for n in (1, 2))
    print(f"speed-up {alone / shared:.2f}; same IDs: {ids == shared_ids}")


if __name__ == "__main__":
    main()
