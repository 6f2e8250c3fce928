"""The paper's whole grid, every method on every representation, through the code that runs a study.

python -m benchmarks.grid CORPUS.jsonl.gz LABEL FOLDER

The corpus is shuffled JSON Lines with `text` and a list of `labels`. FOLDER keeps each representation and
each arm, so a second run computes only what is missing; it also gets the cells as CSV, and the plots.
"""

import argparse
import gzip
import json
import pickle
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, get_args

import numpy as np
import xxhash

from labelplan.errors import Unavailable
from labelplan.features.selections.catalog import METHODS, REPRESENTATIONS
from labelplan.features.studies import export, plots
from labelplan.features.studies.results import StudyEstimate, StudyFindings
from labelplan.features.studies.schemas import PlotName
from labelplan_worker.ml.features import Features, Fit
from labelplan_worker.ml.representations import hybrid
from labelplan_worker.ml.representations.bag_of_words import count_grams
from labelplan_worker.ml.representations.encoder import Encoder
from labelplan_worker.pipelines.studies.findings import estimate, summarise
from labelplan_worker.pipelines.studies.simulation import Design, Run, Simulation

DESIGN = Design([100, 250, 500, 1000], splits=3, seed=0)
DEFAULT = ("coverage", "lsa")


class Grid:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        with gzip.open(args.corpus, "rt", encoding="utf-8") as lines:
            documents = [json.loads(line) for line in islice(lines, args.documents)]
        self.texts = [document["text"] for document in documents]
        truth = np.array([args.label in document["labels"] for document in documents])
        hashes = np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in self.texts], np.uint64)
        self.simulation = Simulation(count_grams(self.texts)[0], truth, hashes, DESIGN)
        print(f"{len(truth):,} documents, {truth.sum():,} positive")

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        file = self.args.folder / f"{name}.pickle"
        if not file.exists():
            start = time.process_time()
            file.write_bytes(pickle.dumps((compute(), seconds := time.process_time() - start)))
            print(f"  {name}: {seconds:.0f} s", flush=True)
        return pickle.loads(file.read_bytes())[0]

    def features(self, name: str) -> Features:
        if name == "hybrid":
            return hybrid.join(self.features("lsa"), self.features("minilm").vectors)
        if model := REPRESENTATIONS[name].model:
            options = None, self.args.tokens, self.args.precision
            return Features(self.kept(name, lambda: Encoder(model, *options).encode(self.texts))[0])
        kernel = import_module(f"labelplan_worker.ml.representations.{name}")
        return self.kept(name, lambda: kernel.represent(self.texts, Fit()))

    def runs(self, name: str) -> list[Run]:
        features = cache(lambda: self.features(name))

        def arm(method: str) -> list[Run]:
            return self.kept(f"{name}-{method}", lambda: [*self.simulation.runs(method, name, features())])

        return [run for method in self.args.methods for run in arm(method)]


def print_tables(findings: StudyFindings) -> None:
    def shown(value: StudyEstimate) -> str:
        return f"{value.estimate:+.3f} ({value.low:+.3f} to {value.high:+.3f})"

    ranks = {(rank.method, rank.representation): rank for rank in findings.ranking}
    arms = [arm for arm in findings.overlap.arms if arm.representation]
    methods = list(dict.fromkeys(arm.method for arm in arms))
    print(f"\n{findings.statement}\n\n| | " + " | ".join(methods) + " |\n|---" + "|--:" * len(methods) + "|")
    for name in dict.fromkeys(arm.representation for arm in arms):
        print(f"| {name} | " + " | ".join(f"{ranks[m, name].auc.estimate:.3f}" for m in methods) + " |")
    print(f"\nrandom: {ranks['random', None].auc.estimate:.3f}\n\nRegression")
    for effect in findings.regression:
        print(f"  {effect.name:16} {shown(effect)}")
    print("\nRanking: gain over random, and worth")
    for place, rank in enumerate(findings.ranking, 1):
        print(f"  {place:2} {rank.name:30} {shown(rank.auc_gain)} {rank.worth or 0:.2f}")


def print_challengers(runs: list[Run], simulation: Simulation) -> None:
    """The arms nearest the default or above it, split by split."""
    aucs: dict[tuple[str, str | None], np.ndarray] = {}
    for run in (run for run in runs if run.representation):
        by_split = aucs.setdefault((run.method, run.representation), np.zeros(DESIGN.splits))
        by_split[run.split] += run.scores.auc / len(DESIGN.budgets)
    if DEFAULT in aucs:
        print("\nAUC less that of coverage on lsa")
        for arm in sorted(aucs, key=lambda arm: -aucs[arm].mean()):
            gap = estimate(aucs[arm] - aucs[DEFAULT], simulation.test_size / simulation.train_size, 0.95)
            if arm != DEFAULT and gap.estimate > -0.005:
                print(f"  {arm[0]} on {arm[1]}: {gap.estimate:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("label")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=6000)
    parser.add_argument("--methods", nargs="+", default=[name for name in METHODS if name != "random"])
    parser.add_argument(
        "--representations", nargs="+", default=[n for n in REPRESENTATIONS if n != "supplied"]
    )
    parser.add_argument("--tokens", type=int, default=126, help="one window of the paper's encoders")
    parser.add_argument("--precision", default="float32", help="bfloat16 is quicker on some processors")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    grid = Grid(args)
    runs = grid.kept("random", lambda: [*grid.simulation.random_runs()])
    for name in args.representations:
        try:
            runs += grid.runs(name)
        except Unavailable as error:
            print(f"  {name} is left out: {error.detail}")
    findings = summarise(grid.simulation, runs, 0.95)
    print_tables(findings)
    print_challengers(runs, grid.simulation)
    cells = export.rows_of("cells", findings.model_dump(exclude={"cells": {"__all__": {"seconds"}}}))
    rounded = [{key: round(v, 4) if isinstance(v, float) else v for key, v in row.items()} for row in cells]
    (args.folder / "cells.csv").write_text(export.to_csv(rounded))
    for plot in get_args(PlotName):
        (args.folder / f"{plot}.png").write_bytes(plots.draw(plot, findings, "png"))


if __name__ == "__main__":
    main()
