"""A batch's time on an idle service and during a study, for the study's tenant and for another.

python -m benchmarks.short_jobs CORPUS.jsonl.gz [--documents 15000] [--batches 15] [--kinds embedded scaled]

The target is a median within 3 times the idle one.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.mails import make_mails
from tests.support.api import Api
from tests.support.deployments import Deployment, deployed
from tests.support.servers import eventually

MAX_RATIO = 3
STUDY = {"label_field": "code", "positive_values": ["yes"], "splits": 30, "seed": 1}


class Review:
    def __init__(self, api: Api, mails: list[dict[str, Any]]) -> None:
        self.api = api
        self.codes = {each["id"]: each["code"] for each in mails}
        self.id = api.review(api.corpus(mails))
        self.to_label = list(self.codes)[:200]

    def time_batch(self) -> float:
        """Returns the seconds from the request to the IDs. The batch before is labelled first."""
        self.api.label(self.id, {each: self.codes[each] for each in self.to_label})
        began = time.perf_counter()
        batch = self.api.run(f"/v1/reviews/{self.id}/batches", json={"size": 20})
        self.to_label = self.api.ok("GET", batch["ids_url"])["ids"]
        return time.perf_counter() - began


def measure(service: Deployment, kind: str, mails: list[dict[str, Any]], batches: int) -> bool:
    api = service.api
    studied = api.corpus(mails)
    reviews = {"The study's": Review(api, mails), "Another": Review(service.new_tenant("other"), mails)}
    for review in reviews.values():
        review.time_batch()
    idle = {name: [review.time_batch() for _ in range(batches)] for name, review in reviews.items()}

    study = f"/v1/jobs/{api.ok('POST', f'/v1/corpora/{studied}/studies', json=STUDY)['id']}"
    eventually(lambda: api.ok("GET", study)["status"] != "queued")
    busy = {name: [review.time_batch() for _ in range(batches)] for name, review in reviews.items()}
    assert api.ok("GET", study)["status"] == "running", "The study ended too soon: use more documents."

    ratios = []
    for name in reviews:
        alone, beside = statistics.median(idle[name]), statistics.median(busy[name])
        ratios.append(beside / alone)
        slowest = max(busy[name]) / alone
        print(f"| {kind} | {name} | {alone:.2f} s | {beside:.2f} s | {ratios[-1]:.1f} | {slowest:.1f} |")
    (short,) = [each for each in service.worker_processes() if "short" in each.cmdline()]
    print(f"The worker for short jobs holds {short.memory_info().rss / 1e6:.0f} MB.", flush=True)
    return max(ratios) <= MAX_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text`, from which the mails are made")
    parser.add_argument("--documents", type=int, default=15_000)
    parser.add_argument("--batches", type=int, default=15)
    parser.add_argument("--kinds", nargs="+", default=["embedded", "scaled"])
    arguments = parser.parse_args()
    # Only the time is measured, so any coding will do.
    mails = [
        {"id": each["id"], "text": each["text"], "code": "no" if number % 5 else "yes"}
        for number, each in enumerate(make_mails(arguments.corpus, arguments.documents))
    ]
    print("| Deployment | Tenant | Idle | During a study | Times idle | Slowest, times idle |")
    met = []
    for kind in arguments.kinds:
        with tempfile.TemporaryDirectory() as folder, deployed(kind, Path(folder)) as service:
            met.append(measure(service, kind, mails, arguments.batches))
    sys.exit(0 if all(met) else f"A batch took over {MAX_RATIO} times its idle time.")


if __name__ == "__main__":
    main()
