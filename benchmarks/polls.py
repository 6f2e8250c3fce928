"""What a job poll costs in CPU time, beside another revision of labelplan in the same run.

python -m benchmarks.polls [--against 84afafb] [--deployment embedded scaled] [--processes 1]

Twenty clients poll one job in tight loops. The services are started here, on loopback, and then stopped.
"""

import argparse
import asyncio
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.load import Connection
from tests.support.deployments import Deployment, deployed
from tests.support.documents import documents

CLIENTS, POLLS_EACH, ROUNDS = 20, 20, 3


def cpu_seconds(deployment: Deployment) -> float:
    """Of the API's processes and of Postgres."""
    server = psutil.Process(deployment.server.pid)
    processes = [
        server,
        *(each for each in server.children() if "labelplan.server.sibling" in each.cmdline()),
    ]
    if deployment.postgres:
        postgres = psutil.Process(deployment.postgres.process.pid)
        processes += [postgres, *postgres.children()]
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            # With the children that have ended, since the pool closes connections.
            total += sum(process.cpu_times()[:4])
    return total


async def poll(deployment: Deployment, job: str) -> tuple[float, float]:
    """Milliseconds of CPU a poll, and polls a second."""

    async def client() -> None:
        async with Connection(deployment) as connection:
            for _ in range(POLLS_EACH):
                assert (await connection.ask(f"/v1/jobs/{job}"))[0] == 200

    used, began = cpu_seconds(deployment), time.perf_counter()
    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    took, polls = time.perf_counter() - began, CLIENTS * POLLS_EACH
    return 1000 * (cpu_seconds(deployment) - used) / polls, polls / took


def ended_job(deployment: Deployment) -> str:
    """It costs what a running one does. With no worker, only a cancellation ends it."""
    api = deployment.api
    job = api.ok("POST", f"/v1/corpora/{api.corpus()}/imports", json={"documents": documents(2)})
    return (api.ok("POST", f"/v1/jobs/{job['id']}/cancel") if deployment.redis else api.wait(job))["id"]


def compare(kind: str, folder: Path, sides: dict[str, dict[str, str]]) -> None:
    with ExitStack() as running:
        services = {
            name: running.enter_context(deployed(kind, folder / name, workers=0, environment=environment))
            for name, environment in sides.items()
        }
        jobs = {name: ended_job(service) for name, service in services.items()}
        # The sides take turns, and the first round only warms them up.
        rounds = [
            {name: asyncio.run(poll(services[name], jobs[name])) for name in sides} for _ in range(ROUNDS + 1)
        ]
    costs = {name: median(each[name][0] for each in rounds[1:]) for name in sides}
    for name, cost in costs.items():
        rate, ratio = median(each[name][1] for each in rounds[1:]), cost / next(iter(costs.values()))
        print(f"| {kind} | {name} | {cost:.2f} | {ratio:.2f} | {rate:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default="84afafb", help="a git revision; the default is 1.0.0")
    parser.add_argument(
        "--deployment", nargs="+", choices=["embedded", "scaled"], default=["embedded", "scaled"]
    )
    parser.add_argument("--processes", default="1", help="of this revision's API")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        packages = ["app", "worker", "alembic"]
        source = subprocess.check_output(["git", "archive", arguments.against, *packages])
        subprocess.run(["tar", "-x", "-C", folder], input=source, check=True)
        sides = {
            arguments.against: {"PYTHONPATH": os.pathsep.join(f"{folder}/{each}" for each in packages)},
            "this": {"LABELPLAN_PROCESSES": arguments.processes},
        }
        print("| Deployment | Revision | CPU ms a poll | Ratio | Polls a second |\n|---|---|--:|--:|--:|")
        for kind in arguments.deployment:
            compare(kind, Path(folder) / kind, sides)


if __name__ == "__main__":
    main()
