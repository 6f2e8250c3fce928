"""The batches of a large review: the first, later ones, and the one after 1% more documents.

python -m benchmarks.next_batch CORPUS.jsonl.gz LABEL [--documents 100000] [--labels 1000] [--no-peer]

The peer is scikit-learn's `TfidfVectorizer` on words and pairs, alone. It needs 30 kB of memory a mail.
"""

import argparse
import json
import random
import re
import tempfile
import time
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import psutil
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.mails import make_mails
from tests.support.deployments import Deployment, deployed

BATCH, ROUNDS = 100, 2


def import_mails(deployment: Deployment, corpus: str, mails: Iterable[dict], label: str) -> list[bool]:
    """Returns which are relevant."""
    path, relevant = deployment.folder / "mail.jsonl", []
    with path.open("w") as file:
        for mail in mails:
            file.write(json.dumps({"id": mail["id"], "text": mail["text"]}) + "\n")
            relevant.append(label in mail["labels"])
    with path.open("rb") as file:
        deployment.api.run(f"/v1/corpora/{corpus}/imports", files={"file": (path.name, file)})
    print(f"{len(relevant):,} documents, {path.stat().st_size / 1e6:,.0f} MB", flush=True)
    path.unlink()
    return relevant


def peak_megabytes(deployment: Deployment) -> float:
    """Of the API and the worker together, mapped files included."""
    processes = [deployment.server, *deployment.worker_processes()]
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) for status in statuses) * 1024 / 1e6


class Review:
    def __init__(self, deployment: Deployment, corpus: str, relevant: list[bool], labels: int) -> None:
        self._api, self._relevant = deployment.api, relevant
        self._workers = [psutil.Process(process.pid) for process in deployment.worker_processes()]
        self._url = f"/v1/reviews/{self._api.review(corpus)}"
        self._to_label = random.Random(0).sample(range(len(relevant)), labels)

    def time_batch(self, name: str, goal: str = "find") -> float:
        """Returns the seconds from the request to the IDs. The batch before is labelled first."""
        labels = [{"id": f"MAIL{row:07d}", "value": self._relevant[row]} for row in self._to_label]
        self._api.ok("POST", f"{self._url}/labels", json={"labels": labels})
        began, cpu_before = time.perf_counter(), self._cpu_seconds()
        job = self._api.ok("POST", f"{self._url}/batches", json={"size": BATCH, "goal": goal})
        ids = self._api.ok("GET", self._api.result(self._api.wait(job, minutes=60))["ids_url"])["ids"]
        seconds = time.perf_counter() - began
        self._to_label = [int(each.removeprefix("MAIL")) for each in ids]
        print(
            f"{name}: {seconds:.2f} s; the worker's CPU: {self._cpu_seconds() - cpu_before:.2f} s", flush=True
        )
        return seconds

    def _cpu_seconds(self) -> float:
        return sum(sum(worker.cpu_times()[:2]) for worker in self._workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text` and `labels`")
    parser.add_argument("label", help="the label that makes a document relevant")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=1000)
    parser.add_argument("--no-peer", action="store_true")
    arguments = parser.parse_args()
    count = arguments.documents
    mails = make_mails(arguments.corpus, count + count // 100)
    with tempfile.TemporaryDirectory() as folder, deployed("embedded", Path(folder)) as deployment:
        corpus = deployment.api.corpus()
        relevant = import_mails(deployment, corpus, islice(mails, count), arguments.label)
        review = Review(deployment, corpus, relevant, arguments.labels)
        first = review.time_batch("first batch")
        stored = sum(file.stat().st_size for file in deployment.data_dir.glob("**/ranking-*/*/*"))
        print(f"features on disk: {stored / 1e6:,.0f} MB")
        for goal in ("find", "train") * ROUNDS:
            review.time_batch(goal, goal)
        relevant += import_mails(deployment, corpus, mails, arguments.label)
        print(f"over the first: {review.time_batch('after 1% more') / first:.2f}")
        print(f"peak memory: {peak_megabytes(deployment):,.0f} MB", flush=True)
    if not arguments.no_peer:
        texts = [mail["text"] for mail in make_mails(arguments.corpus, count)]
        began = time.perf_counter()
        TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)
        seconds = time.perf_counter() - began
        print(f"TfidfVectorizer: {seconds:.1f} s, {seconds / first:.1f} times the first batch")


if __name__ == "__main__":
    main()
