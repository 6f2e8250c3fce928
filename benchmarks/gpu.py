"""The encoder and every selector on a CUDA device, beside the same code on the CPU. It needs no corpus.

python -m benchmarks.gpu [--documents 200000] [--texts 2000] [--model NAME_OR_FOLDER]

`--device cpu` checks the script where there is no GPU. It fails if the device and the CPU disagree.
"""

import argparse
import csv
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.selector_speed import clustered
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS
from labelplan_worker.ml.features import Features, Task, Vectors
from labelplan_worker.ml.representations.encoder import Encoder
from labelplan_worker.ml.selectors import select

MAIL = Path(__file__).parents[1] / "examples" / "mail.csv"
LEAST_COSINE = 0.995
MOST_COVERAGE_GAP = 0.01
"""Rounding can turn one greedy pick, and with it all later ones, so picks are compared by what they cover."""


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """Every answer comes back as numpy, so the device has finished when the clock stops."""
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def least_cosine(some: Vectors, others: Vectors) -> float:
    return float((np.vecdot(some, others) / np.sqrt(np.vecdot(some, some) * np.vecdot(others, others))).min())


def encoder_agrees(model: str, device: str, count: int) -> bool:
    with MAIL.open(encoding="utf-8", newline="") as file:
        texts = list(islice(cycle([row["Text"] for row in csv.DictReader(file)]), count))
    answers = []
    for encoder in (Encoder(model, None), Encoder(model, device)):
        encoder.encode(texts[:8])
        (vectors, _), seconds = timed(encoder.encode, texts)
        print(f"encoder, {encoder.settings}: {count / seconds:,.0f} texts a second")
        answers.append(vectors)
    if device.startswith("cuda"):
        torch.cuda.empty_cache()
        allowed, total = torch.cuda.memory_reserved() + 2**26, torch.cuda.mem_get_info()[1]
        torch.cuda.set_per_process_memory_fraction(allowed / total)
        (vectors, _), seconds = timed(encoder.encode, texts)
        torch.cuda.set_per_process_memory_fraction(1.0)
        print(f"encoder, with 64 MiB to spare: {count / seconds:,.0f} texts a second")
        answers.append(vectors)
    least = min(least_cosine(answers[0], vectors) for vectors in answers[1:])
    print(f"least cosine with the CPU's vector: {least:.5f}")
    return least >= LEAST_COSINE


def selector_agrees(method: str, vectors: Vectors, size: int, device: str) -> bool:
    pool = vectors[: METHODS[method].looks_at(len(vectors), size)]
    select(method, Features(pool[:200]), Task(5, device=device))
    on_cpu, cpu_seconds = timed(select, method, Features(pool), Task(size))
    on_device, seconds = timed(select, method, Features(pool), Task(size, device=device))
    covered = [float((pool[:20_000] @ pool[picks].T).max(axis=1).mean()) for picks in (on_cpu, on_device)]
    print(
        f"{method:16} {size:,} of {len(pool):,}: numpy {cpu_seconds:.2f} s, {device} {seconds:.2f} s, "
        f"{np.isin(on_device, on_cpu).mean():.0%} of picks in common, "
        f"coverage {covered[0]:.3f} and {covered[1]:.3f}"
    )
    return abs(covered[0] - covered[1]) <= MOST_COVERAGE_GAP


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--model", default=REPRESENTATIONS["minilm"].model)
    parser.add_argument("--texts", type=int, default=2000)
    parser.add_argument("--documents", type=int, default=200_000)
    parser.add_argument("--size", type=int, default=1000)
    args = parser.parse_args()
    if args.device.startswith("cuda"):
        if not torch.cuda.is_available():
            sys.exit("Torch finds no CUDA device. To check this script without one, add --device cpu.")
        print(torch.cuda.get_device_name())
    vectors = clustered(args.documents, 384)
    agreed = [encoder_agrees(args.model, args.device, args.texts)]
    agreed += [selector_agrees(name, vectors, args.size, args.device) for name in METHODS if name != "random"]
    sys.exit(0 if all(agreed) else "The device and the CPU disagree.")


if __name__ == "__main__":
    main()
