"""Fifty clients poll and calculate, on an idle service and then during heavy requests and large jobs.

python -m benchmarks.load [CORPUS.jsonl.gz] [--rows 1000000] [--deployment embedded scaled] [--pause 0.25]

Without a corpus it runs only the heavy requests. The service is started here, on loopback, and then stopped.
"""

import argparse
import asyncio
import gzip
import json
import random
import re
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

from benchmarks.imports import timed_import, write_dat
from tests.support.deployments import Deployment, deployed
from tests.support.documents import documents

CLIENTS, LONG_POLLS, SELECTION = 50, 500, {"size": 1000, "seed": 1}
Timings = list[tuple[int, float]]
"""Status and seconds."""


class Connection:
    """The least HTTP that will do: httpx would take more of the machine than the service under test."""

    def __init__(self, deployment: Deployment) -> None:
        self._port, self._key = deployment.port, deployment.key

    async def __aenter__(self) -> Self:
        self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._writer.close()

    async def ask(self, path: str, body: dict[str, Any] | None = None) -> tuple[int, bytes]:
        content = "" if body is None else json.dumps(body)
        self._writer.write(
            f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {self._key}\r\nContent-Length: {len(content)}\r\n\r\n{content}".encode()
        )
        head = await self._reader.readuntil(b"\r\n\r\n")
        length = int(re.findall(rb"content-length: (\d+)", head)[0])
        return int(head[9:12]), await self._reader.readexactly(length)


def next_request(rng: random.Random, job: str) -> tuple[str, dict[str, Any] | None]:
    """Half are polls. The numbers vary, so that no cache answers a calculation."""
    population = rng.randrange(10_000, 5_000_000)
    count = {"population": population, "sample": 2400, "hits": rng.randrange(100)}
    calculations = [
        ("/v1/calc/sample-size", {"margin": rng.uniform(0.01, 0.05), "population": population}),
        ("/v1/calc/interval", count),
        ("/v1/calc/recall", {"design": "elusion", "found": population // 10, "discarded": count}),
    ]
    return rng.choice(calculations) if rng.random() < 0.5 else (f"/v1/jobs/{job}", None)


async def under_clients(deployment: Deployment, job: str, pause: float, work: Awaitable[Any]) -> Timings:
    """What the clients see while `work` goes on. Each waits `pause` seconds, on average, between requests."""
    timings: Timings = []
    working = asyncio.ensure_future(work)

    async def client(rng: random.Random) -> None:
        async with Connection(deployment) as connection:
            while not working.done():
                await asyncio.sleep(rng.uniform(0, 2 * pause))
                request, began = next_request(rng, job), time.perf_counter()
                status, _ = await connection.ask(*request)
                timings.append((status, time.perf_counter() - began))

    await asyncio.gather(working, *(client(random.Random()) for _ in range(CLIENTS)))
    return timings


def heavy_requests(deployment: Deployment, seconds: float) -> dict[str, Callable[[], object]]:
    """Each is inside the limits, is refused in the end, and is sent again and again for `seconds`."""
    api, mail = deployment.api, documents(200)
    corpus = api.corpus(mail)
    review = api.review(corpus)
    api.label(review, {each["id"]: each["topic"] == "pricing" for each in mail[:60]})
    validation = api.run(f"/v1/reviews/{review}/validations", json={"target_recall": 0.3, "size": 30})["id"]

    def repeated(path: str, status: int, **request: Any) -> Callable[[], None]:
        def send() -> None:
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                api.refused("POST", path, status, **request)

        return send

    def encoded(value: object) -> bytes:
        return json.dumps(value, separators=(",", ":")).encode()

    labels = encoded({"labels": [{"id": f"UNKNOWN{n:07}", "value": "positive"} for n in range(575_000)]})
    keys = encoded({f"key{n}": 0 for n in range(1_000_000)})
    nested = b'{"size":1,"already_labeled":[' + (b"[" * 100 + b"]" * 100 + b",") * 100_000 + b"0]}"
    overlay = {"file": ("coding.csv.gz", gzip.compress(b"id,value\n" + b"x,No\n" * 2_000_001))}
    selections = f"/v1/corpora/{corpus}/selections"
    return {
        "24 MB of unknown labels": repeated(f"/v1/reviews/{review}/labels", 422, content=labels),
        "a million keys": repeated(selections, 422, content=keys),
        "20 MB of nested lists": repeated(selections, 422, content=nested),
        "30 million levels": repeated(selections, 400, content=b"[" * 30_000_000),
        "two million bad rows": repeated(f"/v1/validations/{validation}/labels", 413, files=overlay),
    }


def large_jobs(deployment: Deployment, corpus: str, dat: Path) -> dict[str, Callable[[], object]]:
    return {
        "import": lambda: timed_import(deployment, corpus, dat),
        "selection": lambda: deployment.api.run(f"/v1/corpora/{corpus}/selections", json=SELECTION),
    }


async def compare(deployment: Deployment, phases: dict[str, Callable[[], object]], pause: float) -> None:
    """The first phase is the idle one."""
    job = deployment.api.ok("GET", "/v1/jobs")["items"][0]["id"]
    await under_clients(deployment, job, pause, asyncio.sleep(1))
    idle = 0.0
    for name, work in phases.items():
        began = time.perf_counter()
        statuses, seconds = zip(
            *await under_clients(deployment, job, pause, asyncio.to_thread(work)), strict=True
        )
        took, (median, p99) = time.perf_counter() - began, np.quantile(seconds, [0.5, 0.99]) * 1000
        idle = idle or p99
        print(
            f"  pause {pause} s, {name}: {took:.0f} s, {len(seconds) / took:.0f} requests a second, median "
            f"{median:.1f} ms, p99 {p99:.1f} ms ({p99 / idle:.1f} times idle), "
            f"{sum(status != 200 for status in statuses)} not 200",
            flush=True,
        )


def database_connections(deployment: Deployment, server: psutil.Process) -> int:
    if deployment.postgres:
        ports = [each.raddr.port for each in server.net_connections("tcp") if each.raddr]
        return ports.count(deployment.postgres.port)
    return sum(file.path.endswith(".db") for file in server.open_files())


async def long_polls(deployment: Deployment, corpus: str) -> None:
    api, server = deployment.api, psutil.Process(deployment.server.pid)
    # Another number of dimensions, so that no cached representation ends the job early.
    job = api.ok("POST", f"/v1/corpora/{corpus}/selections", json=SELECTION | {"dimensions": 300})["id"]
    async with AsyncExitStack() as stack:
        other, *waiting = [
            await stack.enter_async_context(Connection(deployment)) for _ in range(LONG_POLLS + 1)
        ]
        polls = [asyncio.create_task(each.ask(f"/v1/jobs/{job}?wait=60")) for each in waiting]
        await asyncio.sleep(2)
        waits = []
        for _ in range(50):
            began = time.perf_counter()
            assert (await other.ask(f"/v1/corpora/{corpus}"))[0] == 200
            waits.append(time.perf_counter() - began)
        held = sum(not poll.done() for poll in polls)
        threads, connections = server.num_threads(), database_connections(deployment, server)
        began = time.perf_counter()
        await other.ask(f"/v1/jobs/{job}/cancel", {})
        told = sum(json.loads(body)["status"] == "cancelled" for _, body in await asyncio.gather(*polls))
    print(
        f"  {held} long polls held by {threads} threads and {connections} database connections; another "
        f"request's median {np.median(waits) * 1000:.1f} ms; {told} told of the job's end within "
        f"{time.perf_counter() - began:.2f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", nargs="?", type=Path, help="JSON Lines with `text`, from which the mails are made"
    )
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument(
        "--deployment", nargs="+", choices=["embedded", "scaled"], default=["embedded", "scaled"]
    )
    parser.add_argument("--pause", nargs="+", type=float, default=[0.25], help="0 is a tight loop")
    parser.add_argument("--idle-seconds", type=float, default=10)
    parser.add_argument("--dat", type=Path, help="where to keep the DAT between runs")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dat = arguments.dat or Path(folder) / "mail.dat"
        if arguments.corpus and not dat.exists():
            write_dat(arguments.corpus, arguments.rows, dat)
        for kind in arguments.deployment:
            print(kind)
            with deployed(kind, Path(folder) / kind) as deployment:
                phases = {"idle": lambda: time.sleep(arguments.idle_seconds)}
                phases |= heavy_requests(deployment, arguments.idle_seconds)
                for pause in arguments.pause:
                    corpus = deployment.api.corpus()
                    jobs = large_jobs(deployment, corpus, dat) if arguments.corpus else {}
                    asyncio.run(compare(deployment, phases | jobs, pause))
                if arguments.corpus:
                    asyncio.run(long_polls(deployment, corpus))


if __name__ == "__main__":
    main()
