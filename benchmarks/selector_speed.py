"""Speed of the paper's selectors, each beside its plain way of being done, in one run.

python -m benchmarks.selector_speed greedy [--documents 1000000] [--isotropic]
python -m benchmarks.selector_speed reconstruction [--vectors GRID_FOLDER/distilbert.pickle ...]
"""

import argparse
import pickle
import resource
import time
from importlib import import_module
from itertools import count, islice
from pathlib import Path

import numpy as np

from labelplan_worker.ml.features import Features, Task, Vectors
from labelplan_worker.ml.selectors.reconstruction import Problem

GREEDY = ("d_optimal", "farthest_cosine", "farthest_kl", "farthest_ks")


def clustered(documents: int, dimensions: int, seed: int = 0) -> Vectors:
    """Unit vectors like those of texts: groups of unequal size, and variance that falls along the axes."""
    rng = np.random.default_rng(seed)
    scales = (np.arange(1, dimensions + 1) ** -0.5).astype(np.float32)
    centres = rng.standard_normal((500, dimensions), np.float32)
    vectors = rng.standard_normal((documents, dimensions), np.float32)
    for block in np.array_split(vectors, 1 + documents // 10_000):
        block += centres[(len(centres) * rng.random(len(block)) ** 3).astype(int)]
        block *= scales
        block /= np.linalg.norm(block, axis=1, keepdims=True)
    return vectors


def greedy(documents: int, size: int, methods: list[str], isotropic: bool) -> None:
    if isotropic:
        vectors = np.random.default_rng(0).standard_normal((documents, 128), np.float32)
    else:
        vectors = clustered(documents, 128)
    passes = []
    for vector in vectors[:20]:
        start = time.perf_counter()
        vectors @ vector
        passes.append(time.perf_counter() - start)
    allowed = size * float(np.median(passes))
    print(f"{size:,} of {documents:,} × 128. A matrix-vector pass a pick: {allowed:.1f} s")
    for method in methods:
        start = time.perf_counter()
        import_module(f"labelplan_worker.ml.selectors.{method}").select(Features(vectors), Task(size))
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(
            f"  {method:16}{seconds:6.1f} s {allowed / seconds:6.1f}× faster, peak so far {peak / 1e6:.2f} GB"
        )


def dense_descent(vectors: Vectors, penalty: float, accelerated: bool):
    """Proximal gradient descent on the N × N matrix. Yields the objective before each step."""
    rate = np.float32(1 / np.linalg.eigvalsh(vectors.T @ vectors)[-1])
    weights = previous = np.zeros((len(vectors), len(vectors)), np.float32)
    norms, residual = np.zeros(len(vectors)), -vectors.T
    earlier = residual
    for step in count():
        yield float(np.square(residual).sum(dtype=np.float64) / 2 + penalty * norms.sum(dtype=np.float64))
        momentum = step / (step + 3) if accelerated else 0
        moved = vectors @ (-rate * (residual + momentum * (residual - earlier)))
        moved += weights + momentum * (weights - previous) if momentum else weights
        lengths = np.sqrt(np.einsum("ij,ij->i", moved, moved))
        norms = np.maximum(lengths - np.float32(rate * penalty), 0)
        moved *= (norms / lengths)[:, None]
        weights, previous = moved, weights
        residual, earlier = vectors.T @ weights - vectors.T, residual


def reconstruction(vectors: Vectors, small: int, most_steps: int) -> None:
    size = len(vectors) // 10
    start = time.perf_counter()
    solution = Problem(vectors, Task(size)).solve_for(size)
    ours = time.perf_counter() - start
    rows = np.count_nonzero(solution.norms)
    print(
        f"{size:,} of {vectors.shape}: {ours:.1f} s, {rows:,} non-zero rows, duality gap {solution.gap:.0e}"
    )

    goal = Problem(vectors[:small], Task(small // 10)).solve_for(small // 10)
    for accelerated in (False, True):
        # The dense solver is told λ, and may stop once it is as near our objective as we are to the least.
        descent = enumerate(dense_descent(vectors[:small], goal.penalty, accelerated))
        close = (
            step for step, value in islice(descent, most_steps) if value <= goal.objective * (1 + goal.gap)
        )
        steps = next(close, most_steps)
        descent = dense_descent(vectors, solution.penalty, accelerated)
        list(islice(descent, 2))
        start = time.perf_counter()
        next(descent)
        seconds, more = time.perf_counter() - start, "over " * (steps == most_steps)
        print(
            f"  dense, {'with' if accelerated else 'no'} momentum: {more}{steps:,} steps at N = {small:,}, "
            f"times {seconds:.2f} s a step at N = {len(vectors):,}: "
            f"{more}{steps * seconds / ours:,.0f}× slower"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["greedy", "reconstruction"])
    parser.add_argument("--documents", type=int)
    parser.add_argument("--size", type=int, default=1000)
    parser.add_argument("--methods", nargs="+", default=GREEDY)
    parser.add_argument("--isotropic", action="store_true", help="vectors with no structure to exploit")
    parser.add_argument("--vectors", type=Path, nargs="+", help="encoders' vectors, as the grid keeps them")
    parser.add_argument(
        "--small", type=int, default=1000, help="N at which to count the dense solver's steps"
    )
    parser.add_argument("--most-steps", type=int, default=1000)
    args = parser.parse_args()
    if args.what == "greedy":
        greedy(args.documents or 1_000_000, args.size, args.methods, args.isotropic)
        return
    documents = args.documents or 10_000
    if args.vectors:
        vectors = np.random.default_rng(0).permutation(
            np.vstack([pickle.loads(file.read_bytes())[0][0] for file in args.vectors])
        )
    else:
        vectors = clustered(documents, 768)
    reconstruction(vectors[:documents], args.small, args.most_steps)


if __name__ == "__main__":
    main()
