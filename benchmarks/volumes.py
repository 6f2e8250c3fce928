"""The same documents in many volumes and in one file: what a profile and a further import then cost.

python -m benchmarks.volumes CORPUS.jsonl.gz [--documents 6000] [--volumes 300] [--fields 30 300]
"""

import argparse
import csv
import io
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.mails import make_mails
from tests.support.deployments import Deployment, deployed
from tests.support.imports import send


def as_csv(mails: list[dict[str, str]], first: int, fields: int) -> str:
    """Field n has about 5n distinct values."""
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(["id", "text", *(f"Field {n}" for n in range(fields))])
    for number, mail in enumerate(mails, first):
        cells = (f"value {number * 7919 % (5 * n + 3)}" for n in range(fields))
        writer.writerow([f"D{number}", mail["text"].replace("\0", ""), *cells])
    return file.getvalue()


def cost(deployment: Deployment, action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of the service's processes."""
    processes = [psutil.Process(deployment.server.pid), *deployment.worker_processes()]

    def read() -> tuple[float, float]:
        return time.perf_counter(), sum(sum(each.cpu_times()[:2]) for each in processes)

    before = read()
    action()
    after = read()
    return after[0] - before[0], after[1] - before[1]


def measure(
    deployment: Deployment, mails: list[dict[str, str]], volumes: int, fields: int, repeats: int
) -> dict[str, list[tuple[float, float]]]:
    """Each profile follows an import, so none is cached. The means include the imports that compact."""
    api, corpus = deployment.api, deployment.api.corpus()
    size = -(-len(mails) // volumes)
    for first in range(0, len(mails), size):
        send(api, corpus, as_csv(mails[first : first + size], first, fields))
    costs: dict[str, list[tuple[float, float]]] = {"profile": [], "one-document import": []}
    for number in range(len(mails), len(mails) + repeats):
        file = as_csv(mails[:1], number, fields)
        costs["profile"].append(cost(deployment, lambda: api.ok("GET", f"/v1/corpora/{corpus}/profile")))
        costs["one-document import"].append(cost(deployment, lambda file=file: send(api, corpus, file)))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with `text`, from which the mails are made")
    parser.add_argument("--documents", type=int, default=6000)
    parser.add_argument("--volumes", type=int, default=300)
    parser.add_argument("--fields", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    mails = list(make_mails(arguments.corpus, arguments.documents))
    with tempfile.TemporaryDirectory() as folder, deployed("embedded", Path(folder)) as deployment:
        measure(deployment, mails[:50], 5, 3, 1)
        for fields in arguments.fields:
            one, many = (
                measure(deployment, mails, volumes, fields, arguments.repeats)
                for volumes in (1, arguments.volumes)
            )
            for name in one:
                for index, clock in enumerate(("clock", "CPU")):
                    few, lots = (statistics.mean(each[index] for each in side[name]) for side in (one, many))
                    print(
                        f"{fields} fields, {name}, {clock}: {few:.3f} s in one file, {lots:.3f} s in "
                        f"{arguments.volumes} volumes, {lots / few:.2f} times",
                        flush=True,
                    )


if __name__ == "__main__":
    main()
