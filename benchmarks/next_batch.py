"""The next batch of a large review, against a bare scikit-learn fit and predict on the same features.

python -m benchmarks.next_batch CORPUS.jsonl.gz LABEL [--documents 1000000] [--labels 10000] [--folder DIR]

A folder that is given keeps the corpus and its features, so a second run measures the batches alone.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from benchmarks.mails import make_mails
from labelplan_worker.ml.ranking.store import Store
from tests.support.deployments import Deployment, deployed

BATCH, ROUNDS = 100, 3


def import_mails(deployment: Deployment, source: Path, label: str, count: int) -> dict:
    path, relevant = deployment.folder / "mail.jsonl", []
    with path.open("w") as file:
        for mail in make_mails(source, count):
            file.write(json.dumps({"id": mail["id"], "text": mail["text"]}) + "\n")
            relevant.append(label in mail["labels"])
    corpus = deployment.api.corpus()
    with path.open("rb") as file:
        deployment.api.run(f"/v1/corpora/{corpus}/imports", files={"file": (path.name, file)})
    print(f"{count:,} documents, {path.stat().st_size / 1e6:,.0f} MB, {sum(relevant):,} relevant", flush=True)
    path.unlink()
    return {"corpus": corpus, "relevant": relevant}


def peak_megabytes(deployment: Deployment) -> float:
    """Of the API and the worker together, mapped files included."""
    processes = [deployment.server, *deployment.worker_processes()]
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) * 1024 / 1e6


def time_batches(deployment: Deployment, corpus: str, relevant: list[bool], rows: list[int]) -> dict:
    """Seconds from the request until the IDs are in hand. Each batch is labelled before the next."""
    api = deployment.api
    review = "/v1/reviews/" + api.ok("POST", f"/v1/corpora/{corpus}/reviews", json={"name": "timed"})["id"]
    seconds: dict[str, list[float]] = {"first": [], "find": [], "train": []}
    for name in ("first", *("find", "train") * ROUNDS):
        labels = [{"id": f"MAIL{row:07d}", "value": relevant[row]} for row in rows]
        api.ok("POST", f"{review}/labels", json={"labels": labels})
        began = time.perf_counter()
        job = api.ok("POST", f"{review}/batches", json={"size": BATCH, "goal": name.replace("first", "find")})
        ids = api.ok("GET", api.result(api.wait(job, minutes=60))["ids_url"])["ids"]
        seconds[name].append(time.perf_counter() - began)
        rows = [int(each.removeprefix("MAIL")) for each in ids]
    return {name: statistics.median(each) for name, each in seconds.items()}


def time_bare(store: Store, relevant: np.ndarray, rows: list[int]) -> dict[str, float]:
    blocks = [hstack([csr_array(block.vectors), block.terms], format="csr") for block in store.blocks()]
    features = vstack(blocks, format="csr")
    del blocks
    print(f"features: {features.shape[1]:,} columns, {features.nnz / len(store):.0f} values a document")
    training, seconds = features[rows], {}
    for learner in (LinearSVC(class_weight="balanced"), LogisticRegression(class_weight="balanced")):
        runs = []
        for _ in range(2):
            began = time.perf_counter()
            learner.fit(training, relevant[rows])
            # Double-precision weights would make SciPy copy the whole matrix.
            learner.coef_ = learner.coef_.astype(np.float32)
            learner.decision_function(features)
            runs.append(time.perf_counter() - began)
        seconds[type(learner).__name__] = min(runs)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text` and `labels`")
    parser.add_argument("label", help="the label that makes a document relevant")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--labels", type=int, default=10_000)
    parser.add_argument("--folder", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        with deployed("embedded", folder, api_key="benchmark" * 4) as deployment:
            if not (kept := folder / "corpus.json").exists():
                made = import_mails(deployment, arguments.corpus, arguments.label, arguments.documents)
                kept.write_text(json.dumps(made))
            corpus, relevant = json.loads(kept.read_text()).values()
            rows = random.Random(0).sample(range(len(relevant)), arguments.labels)
            ours = time_batches(deployment, corpus, relevant, rows)
            print(f"first batch, with any features to build: {ours.pop('first'):.1f} s")
            print(f"peak memory: {peak_megabytes(deployment):,.0f} MB; batches: {ours}", flush=True)
        store = Store(next(deployment.data_dir.glob(f"corpora/{corpus}/cache/ranking/*")))
        for peer, bare in time_bare(store, np.array(relevant), rows).items():
            ratios = ", ".join(f"{goal} {seconds / bare:.2f} times that" for goal, seconds in ours.items())
            print(f"{peer}: {bare:.2f} s; {ratios}")


if __name__ == "__main__":
    main()
