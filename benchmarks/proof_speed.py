"""A round of a running proof, and `GET /proof`, against a `find` batch on the same large review.

python -m benchmarks.proof_speed CORPUS.jsonl.gz LABEL [--documents 1000000] [--labels 10000]

The first pass has found 95% of the relevant documents.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.mails import make_mails
from benchmarks.next_batch import import_mails
from tests.support.api import Api
from tests.support.deployments import deployed

ROUNDS = 4


def time_proof(api: Api, corpus: str, relevant: np.ndarray, labels: int) -> dict[str, float]:
    """Returns median seconds. A batch is timed from the request until its IDs are in hand."""
    review, rng = api.review(corpus), np.random.default_rng(0)
    url, seconds = f"/v1/reviews/{review}", defaultdict(list)

    def label(rows: np.ndarray, final: bool) -> None:
        for part in np.array_split(rows, 1 + len(rows) // 10_000):
            api.label(review, {f"MAIL{row:07d}": bool(relevant[row]) for row in part}, final=final)

    def batch(**body: object) -> None:
        began = time.perf_counter()
        made = api.result(api.wait(api.ok("POST", f"{url}/batches", json=body), minutes=60))
        ids = api.ok("GET", made["ids_url"])["ids"]
        seconds[made["parameters"].get("step", "find")].append(time.perf_counter() - began)
        label(np.array([int(each.removeprefix("MAIL")) for each in ids]), made["needs_final"])

    chances = np.where(relevant, 0.95, labels / len(relevant))
    label(np.flatnonzero(rng.random(len(relevant)) < chances), final=False)
    api.ok("PUT", f"{url}/proof", json={"target_recall": 0.8})
    while len(seconds["round"]) < ROUNDS:
        began = time.perf_counter()
        proof = api.ok("GET", f"{url}/proof")
        if seconds["round"]:
            seconds["GET /proof"].append(time.perf_counter() - began)
            batch(size=100)
        if proof["status"] == "proved":
            break
        batch(goal="prove")
    return {name: statistics.median(each) for name, each in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text` and `labels`")
    parser.add_argument("label", help="the label that makes a document relevant")
    parser.add_argument("--documents", type=int, default=1_000_000)
    parser.add_argument("--labels", type=int, default=10_000, help="on documents that are not relevant")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, deployed("embedded", Path(scratch)) as deployment:
        corpus = deployment.api.corpus()
        mails = make_mails(arguments.corpus, arguments.documents)
        relevant = import_mails(deployment, corpus, mails, arguments.label)
        seconds = time_proof(deployment.api, corpus, np.array(relevant), arguments.labels)
    for name, each in seconds.items():
        print(f"{name}: {each:.2f} s, {each / seconds['find']:.2f} times a find batch")


if __name__ == "__main__":
    main()
