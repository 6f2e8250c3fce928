"""The lowest true coverage of each nominal 95% bound, by summing over every outcome. Nothing is simulated.

python -m benchmarks.coverage
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, reduce
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom

from labelplan.stats import Count, interval, recall_from_samples, sequential_upper, stratified

Design = Sequence[tuple[int, int]]  # (population, sample) of each stratum
Covers = Callable[[tuple[int, ...], tuple[int, ...]], bool]  # (hits, relevant) of each stratum


@cache
def outcomes(population: int, relevant: int, sample: int) -> tuple[list[int], NDArray[np.float64]]:
    """Hit counts and their chances. Those too rare to list count as misses."""
    hits = np.arange(min(sample, relevant) + 1)
    chances = np.exp(hypergeom.logpmf(hits, population, relevant, sample))
    return hits[chances > 1e-9].tolist(), chances[chances > 1e-9]


def lowest_coverage(design: Design, truths: Iterable[tuple[int, ...]], covers: Covers) -> float:
    def coverage(truth: tuple[int, ...]) -> float:
        hits, chances = zip(
            *(outcomes(N, K, n) for (N, n), K in zip(design, truth, strict=True)), strict=True
        )
        joint = reduce(np.multiply.outer, chances).ravel()
        return float(joint @ [covers(outcome, truth) for outcome in product(*hits)])

    return min(map(coverage, truths))


def counts(design: Design, hits: Sequence[int]) -> list[Count]:
    return [Count(N, n, x) for (N, n), x in zip(design, hits, strict=True)]


def interval_covers(design: Design, **options) -> Covers:
    [(population, sample)] = design
    limits = cache(lambda x: interval(x, sample, population, **options))
    return lambda hits, truth: limits(*hits).low <= truth[0] / population <= limits(*hits).high


def stratified_covers(design: Design, **options) -> Covers:
    limits = cache(lambda hits: stratified(counts(design, hits), **options))
    return lambda hits, truth: limits(hits).count_low <= sum(truth) <= limits(hits).count_high


def recall_covers(design: Design, produced: int = 1, **options) -> Covers:
    """The first `produced` strata make up the production."""
    bound = cache(lambda hits: recall_from_samples(*np.split(counts(design, hits), [produced]), **options))

    def covers(hits: tuple[int, ...], truth: tuple[int, ...]) -> bool:
        limits = bound(hits)
        return not any(truth) or limits.low <= sum(truth[:produced]) / sum(truth) <= limits.high + 1e-12

    return covers


def false_stop_chance(population: int, relevant: int, upper: Callable[[Count], int], draws: int) -> float:
    """The chance that `upper`, looked at after every one of `draws` labels, ever falls under the truth."""
    alive, stopped, refuted = np.ones(1), 0.0, 0
    for n in range(1, draws + 1):
        hit = np.maximum(relevant - np.arange(n), 0) / (population - n + 1)
        alive = np.append(alive * (1 - hit), 0) + np.append(0, alive * hit)
        while refuted <= n and upper(Count(population, n, refuted)) < relevant:
            refuted += 1
        stopped += float(alive[:refuted].sum())
        alive[:refuted] = 0
    return stopped


def print_widths() -> None:
    print("Recall from samples of 500, 500 and 2,000: lower limits")
    for populations, hits in [
        ((30_000, 30_000, 200_000), (425, 40, 20)),
        ((20_000, 25_000, 155_000), (400, 40, 6)),
        ((50_000, 150_000, 800_000), (450, 20, 4)),
        ((10_000, 15_000, 475_000), (450, 20, 3)),
    ]:
        produced, *discarded = map(Count, populations, (500, 500, 2_000), hits)
        lows = {
            m: recall_from_samples([produced], discarded, method=m).low for m in ("exact", "webber", "wald")
        }
        print(" ", populations, hits, "  ".join(f"{method} {low:.1%}" for method, low in lows.items()))

    def width(hits: int, method: str) -> float:
        strata = [Count(N, 300, hits) for N in (200_000, 100_000, 50_000, 30_000, 20_000)]
        limits = stratified(strata, method=method)
        return limits.high - limits.low

    ratios = [width(hits, "auto") / width(hits, "wald") for hits in range(6, 295)]
    print(f"Five strata at 2% to 98%: {min(ratios):.2f} to {max(ratios):.2f} times Wald's width")


def print_recall_coverage() -> None:
    cases = [
        ([(50_000, 40), (950_000, 800)], [(30_000, 45_000, 50_000), range(0, 20_000, 250)]),
        ([(10_000, 10), (15_000, 40), (475_000, 400)], [(9_500,), (0, 300), range(0, 5_000, 100)]),
        ([(10_000, 5), *[(100_000, 100)] * 3], [(9_500,), (0,), (0, 500), range(0, 4_000, 100)]),
    ]
    print("Recall from two sides, one-sided")
    for design, relevant in cases:
        truths = list(product(*relevant))
        worst = {
            m: lowest_coverage(design, truths, recall_covers(design, method=m)) for m in ("exact", "wald")
        }
        cells = "  ".join(f"{method} {coverage:.1%}" for method, coverage in worst.items())
        print(f"  {len(design)} strata, {len(truths)} populations: {cells}", flush=True)


def main() -> None:
    print_widths()
    rates = np.geomspace(0.001, 0.1, 120)
    print("One proportion, 1,000,000 documents, two-sided")
    for method in ("exact", "wilson", "bayesian", "wald"):
        cells = []
        for sample in (400, 1500, 2400):
            design = [(10**6, sample)]
            truths = [(round(rate * 10**6),) for rate in rates]
            cells.append(
                f"n={sample}: {lowest_coverage(design, truths, interval_covers(design, method=method)):.1%}"
            )
        print(f"  {method:9}", "  ".join(cells))

    designs = [
        [(10_000, 100), (40_000, 400)],
        [(20_000, 300), (200_000, 100)],
        [(5_000, 50), (10_000, 100), (15_000, 150)],
        [(5_000, 100), (20_000, 100), (100_000, 100)],
    ]

    def truths_of(design: Design) -> list[tuple[int, ...]]:
        steps = np.geomspace(0.001, 0.1, 12 if len(design) == 2 else 5)
        return list(product(*([round(rate * N) for rate in steps] for N, _ in design)))

    print(f"Stratified, {sum(len(truths_of(design)) for design in designs)} populations, two-sided")
    for method in ("auto", "pooled", "betting", "product", "summed", "gamma", "wald"):
        worst = min(lowest_coverage(d, truths_of(d), stratified_covers(d, method=method)) for d in designs)
        print(f"  {method:9} {worst:.1%}")

    print_recall_coverage()

    print("Looking after each of 10,000 labels from 900,000, one-sided")
    for name, upper in [
        ("sequential", sequential_upper),
        ("exact", lambda c: interval(c.hits, c.sample, c.population, sides="upper").count_high),
    ]:
        worst = max(
            false_stop_chance(900_000, math.ceil(900_000 * rate), upper, 10_000)
            for rate in (0.001, 0.01, 0.1)
        )
        print(f"  {name:10} {1 - worst:.1%}")


if __name__ == "__main__":
    main()
