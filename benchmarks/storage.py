"""A batch from an S3 bucket against one from a local folder, and the size and speed of an archive.

python -m benchmarks.storage CORPUS.jsonl.gz LABEL [--documents 100000] [--labels 2000] [--rounds 15]

Both deployments have Postgres, Redis and one Celery worker, and take turns, so that they meet the same load.
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from benchmarks.mails import make_mails
from benchmarks.next_batch import BATCH, import_mails
from labelplan.client import Client
from tests.support.deployments import Deployment, deployed


def timed_batches(
    deployment: Deployment, corpus: str, relevant: list[bool], rows: list[int]
) -> Iterator[float]:
    """Seconds from each request until the IDs are in hand. Each batch is labelled before the next."""
    api = deployment.api
    review = api.review(corpus)
    while True:
        api.label(review, {f"MAIL{row:07d}": relevant[row] for row in rows})
        began = time.perf_counter()
        batch = api.run(f"/v1/reviews/{review}/batches", json={"size": BATCH, "seed": 1})
        ids = api.ok("GET", batch["ids_url"])["ids"]
        yield time.perf_counter() - began
        rows = [int(each.removeprefix("MAIL")) for each in ids]


def time_archive(deployment: Deployment, corpus: str) -> str:
    file = deployment.folder / "matter.zip"
    with Client(deployment.url, deployment.key) as client:
        began = time.perf_counter()
        size = client.export(corpus, file).size_bytes
        exported = time.perf_counter()
        client.restore(file)
        restored = time.perf_counter()
    return f"{size / 1e6:,.0f} MB, export {exported - began:.1f} s, restore {restored - exported:.1f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text` and `labels`")
    parser.add_argument("label", help="the label that makes a document relevant")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=2_000)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    rows = random.Random(0).sample(range(arguments.documents), arguments.labels)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        deployments, corpora, batches = {}, {}, {}
        for kind in ("scaled", "bucket"):
            deployments[kind] = running.enter_context(deployed(kind, Path(scratch) / kind))
            corpora[kind] = deployments[kind].api.corpus()
            mails = make_mails(arguments.corpus, arguments.documents)
            relevant = import_mails(deployments[kind], corpora[kind], mails, arguments.label)
            batches[kind] = timed_batches(deployments[kind], corpora[kind], relevant, rows)
            print(f"{kind}: first batch {next(batches[kind]):.1f} s", flush=True)
        turns = [[next(each) for each in batches.values()] for _ in range(arguments.rounds)]
        folder, bucket = map(statistics.median, zip(*turns, strict=True))
        print(
            f"warm batch: folder {folder:.2f} s, bucket {bucket:.2f} s, {bucket / folder:.2f} times as long"
        )
        for copies in Path(scratch).glob("bucket/*/copies/*"):
            shutil.rmtree(copies)
        print(f"batch on a machine with no copy: {next(batches['bucket']):.1f} s")
        for kind, deployment in deployments.items():
            print(f"{kind}: archive of {time_archive(deployment, corpora[kind])}")


if __name__ == "__main__":
    main()
