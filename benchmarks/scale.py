"""One matter, from import to a validation, at two sizes: the time of each step and each process's memory.

python -m benchmarks.scale CORPUS.jsonl.gz [--sizes 100000 1000000] [--deployment embedded]

Each size gets a fresh service, over HTTP. Peaks are the kernel's high-water marks, so this needs Linux.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.mails import make_mails
from tests.support.api import Api
from tests.support.deployments import Deployment, deployed

MAX_GROWTH = 1.2
"""Times the growth in documents."""
MAX_BYTES, MAX_BYTES_TO_SELECT = 6e9, 4e9
WARM_UP_DOCUMENTS = 3_000


@dataclass(frozen=True)
class Mailbox:
    file: Path
    relevant: dict[str, bool]


def write_mailbox(corpus: Path, count: int, folder: Path) -> Mailbox:
    """Relevant means of the commonest category among the sources' `labels`."""
    labels = Counter(label for mail in make_mails(corpus, WARM_UP_DOCUMENTS) for label in mail["labels"])
    [(category, _)] = labels.most_common(1)
    mailbox = Mailbox(folder / f"mail-{count}.jsonl", {})
    with mailbox.file.open("w") as file:
        for mail in make_mails(corpus, count):
            mailbox.relevant[mail["id"]] = category in mail.pop("labels")
            file.write(json.dumps(mail) + "\n")
    return mailbox


class Matter:
    """Budgets stay the same at every size, as they do in practice; only the last overlay grows."""

    def __init__(self, api: Api, mailbox: Mailbox) -> None:
        self.api, self.mailbox = api, mailbox
        self.corpus = api.corpus()
        self.review = api.review(self.corpus)
        self.verdict = ""

    def steps(self) -> dict[str, Callable[[], None]]:
        return {
            "Import": self.load,
            "Selection of 1,000": lambda: self.label(self.api.select(self.corpus, size=1000, seed=1)),
            "Sample by custodian, estimate": lambda: self.sample("custodian", 1),
            "Sample by 20 clusters, estimate": lambda: self.sample({"clusters": 20}, 2),
            "First batch, with features": lambda: self.batches(1),
            "Nine more batches": lambda: self.batches(9),
            "Overlay that codes half": self.overlay,
            "A batch from all those labels": lambda: self.batches(1),
            "Validation and report": self.validate,
        }

    def load(self) -> None:
        with self.mailbox.file.open("rb") as file:
            self.api.run(f"/v1/corpora/{self.corpus}/imports", files={"file": ("mail.jsonl", file)})

    def label(self, ids: Iterable[str]) -> None:
        self.api.label(self.review, {each: self.mailbox.relevant[each] for each in ids})

    def sample(self, strata: object, seed: int) -> None:
        sample, ids = self.api.sample(self.corpus, size=400, stratify_by=strata, seed=seed)
        self.label(ids)
        self.api.ok("GET", f"/v1/reviews/{self.review}/estimate", params={"sample_id": sample["id"]})

    def batches(self, count: int) -> None:
        for _ in range(count):
            batch = self.api.run(f"/v1/reviews/{self.review}/batches", json={"size": 100, "seed": 1})
            self.label(self.api.ok("GET", batch["ids_url"])["ids"])

    def overlay(self) -> None:
        """Stands for the rest of the review, which finds nine in ten of the relevant documents."""
        rows = "".join(
            f"{each},{'Responsive' if relevant else 'Not Responsive'}\r\n"
            for place, (each, relevant) in enumerate(self.mailbox.relevant.items())
            if place % (10 if relevant else 2)
        )
        file = ("coding.csv", f"Control Number,Responsive\r\n{rows}".encode())
        self.api.run(f"/v1/reviews/{self.review}/labels", files={"file": file})

    def validate(self) -> None:
        drawn = self.api.run(
            f"/v1/reviews/{self.review}/validations", json={"target_recall": 0.75, "size": 2400}
        )
        ids = self.api.ok("GET", drawn["ids_url"])["ids"]
        labels = [{"id": each, "value": self.mailbox.relevant[each]} for each in ids]
        decided = self.api.ok("POST", f"/v1/validations/{drawn['id']}/labels", json={"labels": labels})
        self.api.get(decided["report_url"]).raise_for_status()
        self.verdict = f"{decided['status']}, recall at least {decided['recall']['low']:.3f}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """Of API and worker together."""
    peaks: dict[str, int]
    """Resident bytes, mapped files included."""


def measure(deployment: Deployment, step: Callable[[], None]) -> Cost:
    processes = {"API": psutil.Process(deployment.server.pid)}
    for worker in deployment.worker_processes():
        processes["short worker" if "short" in worker.cmdline() else "worker"] = worker
    folders = {name: Path(f"/proc/{process.pid}") for name, process in processes.items()}

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:4]) for process in processes.values())

    for folder in folders.values():
        (folder / "clear_refs").write_text("5")  # Resets the high-water mark.
    began, used = time.perf_counter(), cpu_seconds()
    step()
    seconds = time.perf_counter() - began
    marks = {
        name: re.findall(r"VmHWM:\s*(\d+)", (each / "status").read_text()) for name, each in folders.items()
    }
    return Cost(seconds, cpu_seconds() - used, {name: 1024 * int(mark) for name, [mark] in marks.items()})


def run(kind: str, folder: Path, warm_up: Mailbox, mailbox: Mailbox) -> dict[str, Cost]:
    costs = {}
    with deployed(kind, folder) as deployment:
        # Loading libraries costs the same at any size, and would flatter the ratios.
        small = Matter(deployment.api, warm_up)
        for step in list(small.steps().values())[:5]:
            step()
        deployment.api.ok("DELETE", f"/v1/corpora/{small.corpus}")
        matter = Matter(deployment.api, mailbox)
        print(f"{len(mailbox.relevant):,} documents, {mailbox.file.stat().st_size / 1e6:,.0f} MB, {kind}")
        for name, step in matter.steps().items():
            cost = costs[name] = measure(deployment, step)
            print(
                f"  {name}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {_peaks(cost)}", flush=True
            )
        whole, cache = (_megabytes(deployment.data_dir, pattern) for pattern in ("**/*", "*/*/cache/**/*"))
        print(f"  {matter.verdict}; data folder {whole:,.0f} MB, of which {cache:,.0f} MB is cache")
    return costs


def _megabytes(folder: Path, pattern: str) -> float:
    return sum(each.stat().st_size for each in folder.glob(pattern) if each.is_file()) / 1e6


def _peaks(cost: Cost) -> str:
    return ", ".join(f"{name} {peak / 1e9:.2f} GB" for name, peak in cost.peaks.items())


def compare(small: dict[str, Cost], large: dict[str, Cost], growth: float) -> bool:
    print("| Step | Small, s | Large, s | Ratio | CPU ratio | Peaks, large | Met |")
    print("|---|--:|--:|--:|--:|---|---|")
    all_met = True
    for place, (name, cost) in enumerate(large.items()):
        ratio, limit = cost.seconds / small[name].seconds, MAX_BYTES_TO_SELECT if place < 2 else MAX_BYTES
        met = ratio <= MAX_GROWTH * growth and max(cost.peaks.values()) <= limit
        all_met &= met
        print(
            f"| {name} | {small[name].seconds:.2f} | {cost.seconds:.1f} | {ratio:.1f} | "
            f"{cost.cpu_seconds / small[name].cpu_seconds:.1f} | {_peaks(cost)} | {'yes' if met else 'no'} |"
        )
    return all_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text`, `custodian` and `labels`")
    parser.add_argument("--sizes", type=int, nargs=2, default=[100_000, 1_000_000])
    parser.add_argument("--deployment", choices=["embedded", "scaled"], default="embedded")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), arguments.corpus
        warm_up = write_mailbox(source, WARM_UP_DOCUMENTS, folder)
        small, large = (
            run(arguments.deployment, folder / str(size), warm_up, write_mailbox(source, size, folder))
            for size in arguments.sizes
        )
    raise SystemExit(0 if compare(small, large, arguments.sizes[1] / arguments.sizes[0]) else 1)


if __name__ == "__main__":
    main()
