"""Each calculator's time from request to answer, beside plain bisection over scipy.stats.hypergeom.

python -m benchmarks.calculators

Requests are random: 10,000 to 1e9 documents, samples of 100 to 100,000, and 50 strata or score bands.
Then come the hardest requests known within each calculator's limits, timed from JSON to JSON.
Last comes `labelplan calc` without a service.
Times are CPU times. The peer runs on the first few requests only, and stops after `--peer-seconds`.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from statistics import median
from typing import get_type_hints

import numpy as np
from pydantic import TypeAdapter
from scipy.stats import hypergeom

from labelplan.features.calc import budget, design, learning, lift, prevalence, recall, stopping

REQUESTS = 41


class OutOfTime(Exception):
    pass


class Peer:
    """The definitions, transcribed."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.process_time() + seconds

    def last(self, holds: Callable[[int], bool], low: int, high: int) -> int:
        while low < high:
            if time.process_time() > self.deadline:
                raise OutOfTime
            middle = (low + high + 1) // 2
            low, high = (middle, high) if holds(middle) else (low, middle - 1)
        return low

    def upper(self, x: int, n: int, N: int, a: float) -> int:
        return self.last(lambda K: hypergeom.cdf(x, N, K, n) >= a, x, N - n + x)

    def width(self, x: int, n: int, N: int) -> int:
        return self.upper(x, n, N, 0.025) + self.upper(n - x, n, N, 0.025) - N

    def interval(self, r) -> int:
        return self.width(r.hits, r.sample, r.population)

    def stratified(self, r) -> list[int]:
        return [self.interval(stratum) for stratum in r.strata]

    def recall(self, r) -> int:
        [pile] = r.discarded
        return self.upper(pile.hits, pile.sample, pile.population, 0.05)

    def sample_size(self, r) -> int:
        N = r.population
        return 1 + self.last(lambda n: self.width(n // 2, n, N) > 2 * r.margin * N, 0, min(N, 200_000))

    def recall_plan(self, r) -> int:
        N, t = r.discarded, Fraction(str(r.target))
        K0, K1 = math.floor(r.found * (1 - t) / t) + 1, round(r.found * (1 / r.expected_recall - 1))
        for c in range(K0):
            n = 1 + self.last(lambda n, c=c: hypergeom.cdf(c, N, K0, n) >= 0.05, c, min(N, 10**6))
            if hypergeom.cdf(c, N, K1, n) >= r.power:
                break
        return n


def requests(rng: np.random.Generator) -> dict[str, tuple[Callable, object, Callable | None]]:
    """One random question for each calculator: (ours, the request, the peer's method)."""
    N = round(10 ** rng.uniform(4, 9))
    n, rate = min(round(10 ** rng.uniform(2, 5)), N // 2), 10 ** rng.uniform(-2.5, -0.7)
    pile = {"population": N, "sample": n, "hits": int(rng.binomial(n, rate))}
    each = max(n // 50, 20)
    rates = np.minimum(rate * 8 * np.exp(-np.arange(50) / 6), 0.9) + 0.001
    strata = [
        {
            "name": str(h),
            "population": int(N / 50 * rng.uniform(0.6, 1.4)) + 20,
            "sample": each,
            "hits": int(x),
        }
        for h, x in enumerate(rng.binomial(each, rates))
    ]
    strata[0]["hits"] = max(strata[0]["hits"], 1)
    guesses = [
        {"name": s["name"], "population": s["population"], "prevalence": p}
        for s, p in zip(strata, rates, strict=True)
    ]
    tiers = [
        {"name": "senior", "hourly_rate": 400, "catch_rate": 0.97, "capacity": N // 10},
        {"name": "associate", "hourly_rate": 150, "catch_rate": 0.9, "capacity": N // 4},
        {"name": "contract", "hourly_rate": 50, "catch_rate": 0.8},
    ]
    found, margin = round(N * rate), 1 / math.sqrt(n)
    points = [
        {"size": size, "score": 0.95 - 1.5 / math.sqrt(size) + rng.normal(0, 0.004)}
        for size in range(50, 2550, 50)
    ]
    scored = {
        "scores": rng.random(n).tolist(),
        "relevant": [True, *(rng.random(n - 1) < rate).tolist()],
        "bins": 50,
    }
    plan = {"found": found, "discarded": N, "target": 0.75, "expected_recall": rng.uniform(0.8, 0.95)}
    return {
        "sample-size": (
            design.sample_size,
            design.SampleSizeRequest(margin=margin, population=N),
            Peer.sample_size,
        ),
        "interval": (prevalence.interval, prevalence.IntervalRequest(**pile), Peer.interval),
        "allocation": (
            design.allocation,
            design.AllocationRequest(strata=guesses, margin=margin, method="neyman"),
            None,
        ),
        "stratified": (prevalence.stratified, prevalence.StratifiedRequest(strata=strata), Peer.stratified),
        "recall": (
            recall.recall,
            recall.ElusionRecall(design="elusion", found=found, discarded=pile),
            Peer.recall,
        ),
        "recall-plan": (recall.recall_plan, recall.RecallPlanRequest(**plan), Peer.recall_plan),
        "stopping": (
            stopping.stopping,
            stopping.SequentialStopping(method="sequential", target=0.75, found=found, discarded=pile),
            None,
        ),
        "lift, scored": (lift.lift, lift.LiftRequest(scored=scored), None),
        "lift, strata": (lift.lift, lift.LiftRequest(bins=strata), None),
        "lift, 3 tiers": (lift.lift, lift.LiftRequest(bins=strata, tiers=tiers, target_recall=0.8), None),
        "learning-curve": (
            learning.learning_curve,
            learning.LearningCurveRequest(points=points, target=0.93),
            None,
        ),
        "budget": (budget.budget, budget.BudgetRequest(documents=N, richness=rate, budget=N / 5), None),
    }


def hardest(rng: np.random.Generator) -> list[tuple[str, Callable, dict]]:
    halves = [{"population": 5 * 10**6, "sample": 2_500, "hits": 1_250}] * 2_000
    bins = [{"population": 10**8 - h, "sample": 50_000, "hits": 25_000 - 240 * h} for h in range(100)]
    tiers = [
        {"name": str(t), "hourly_rate": 50 + 40 * t, "catch_rate": 0.8 + t / 50, "capacity": 95 * 10**7}
        for t in range(10)
    ]
    pair = [{"name": name, "population": 5 * 10**9} for name in "ab"]
    scored = {"scores": rng.random(200_000).tolist(), "relevant": [True, False] * 100_000, "bins": 100}
    near = {"found": 521_115, "discarded": 1_042_233, "target": 0.5, "expected_recall": 0.500298}
    near |= {"confidence": 0.8, "power": 0.5}
    points = [{"size": size, "score": rng.random()} for size in range(1, 5_001)]
    huge = {"documents": 10**10, "richness": 0.5, "richness_margin": 0.0005, "budget": 10**10}
    return [
        ("sample-size", design.sample_size, {"margin": 0.0005, "population": 10**10}),
        ("interval", prevalence.interval, {"population": 10**10, "sample": 5 * 10**9, "hits": 25 * 10**8}),
        ("allocation", design.allocation, {"strata": pair, "size": 5 * 10**9}),
        ("stratified", prevalence.stratified, {"strata": halves, "method": "summed"}),
        ("recall", recall.recall, {"design": "sampled", "produced": halves, "discarded": halves}),
        ("recall-plan", recall.recall_plan, near),
        ("lift, scored", lift.lift, {"scored": scored}),
        ("lift, 10 tiers", lift.lift, {"bins": bins, "tiers": tiers, "target_recall": 0.85}),
        ("learning-curve", learning.learning_curve, {"points": points, "target": 0.9}),
        ("budget", budget.budget, huge),
    ]


def answer(calculator: Callable, body: str) -> str:
    request = TypeAdapter(get_type_hints(calculator)["request"]).validate_python(json.loads(body))
    return calculator(request).model_dump_json()


def seconds(function: Callable, *arguments) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def command_seconds(*command: str) -> float:
    """Return the least CPU time of five runs."""
    times = []
    for _ in range(5):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


def time_the_command() -> None:
    program = str(Path(sys.executable).with_name("labelplan"))
    usage = command_seconds(program, "--help")
    scipy = command_seconds(sys.executable, "-c", "import scipy.special")
    print(f"Commands, ms: --help {usage * 1e3:.0f}, importing scipy.special {scipy * 1e3:.0f}")
    for name, body in [("sample-size", {"margin": 0.02}), ("budget", {"documents": 10**5, "richness": 0.03})]:
        own = command_seconds(program, "calc", name, json.dumps(body))
        print(f"calc {name:11}{own * 1e3:10.0f}  {own / (2 * usage + scipy):.2f} of twice --help plus SciPy")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-requests", type=int, default=7)
    parser.add_argument("--peer-seconds", type=float, default=2)
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    rounds = [requests(rng) for _ in range(REQUESTS)]
    print(f"{'':16}{'median ms':>10}{'worst ms':>10}  peer's time over ours, median")
    for name, (ours, first, peer) in rounds[0].items():
        ours(first)
        times = [seconds(ours, each[name][1]) for each in rounds]
        ratios, cut = [], 0
        for each, own in zip(rounds[: options.peer_requests] if peer else [], times, strict=False):
            try:
                ratios.append(seconds(peer, Peer(options.peer_seconds), each[name][1]) / own)
            except OutOfTime:
                ratios.append(options.peer_seconds / own)
                cut += 1
        versus = (
            f"{median(ratios):,.0f}" + (f" or more (peer cut off {cut} times)" if cut else "")
            if ratios
            else ""
        )
        print(f"{name:16}{median(times) * 1e3:10.2f}{max(times) * 1e3:10.1f}  {versus}", flush=True)
    print("Hardest requests, ms")
    for name, calculator, body in hardest(rng):
        sent = json.dumps({"confidence": 0.999999999} | body)
        print(f"{name:16}{seconds(answer, calculator, sent) * 1e3:10.0f}")
    time_the_command()


if __name__ == "__main__":
    main()
