"""Tunes `coverage` on some corpora, and scores it and each of its parts on others.

python -m benchmarks.selector_tuning --tune CORPUS.jsonl.gz ... --score OTHER.jsonl.gz ...

Corpora and worth are as in `benchmarks.worth`. One run's worth is too noisy to compare two settings by. So
tuning is a factorial experiment: every trial sets each constant low or high at random, and least squares
reads each one's effect from all the trials. Move a constant only where its effect passes two standard errors.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.worth import Corpus, Split, figures
from labelplan_worker.ml.features import Task
from labelplan_worker.ml.selectors import coverage
from labelplan_worker.ml.selectors.coverage.config import CONFIG, Config

LEVELS = {
    "block": (2500, 5000),
    "static_share": (0.25, 0.55),
    "facility_power": (1.1, 2.2),
    "facility_fade": (0.08, 0.2),
    "facility_neighbours": (64, 256),
    "topics": (32, 96),
    "ridge": (0.2, 0.7),
    "kinship": (0.5, 1.3),
    "specificity": (0.7, 1.8),
    "short_text": (20, 40),
    "term_coherence": (0.4, 1.1),
    "length_power": (0.6, 1.2),
}
ABLATIONS = {
    "nothing": {},
    "facility location": {"facility_power": 0},
    "error reduction": {"error_power": 0},
    "kinship": {"kinship": 0},
    "specificity": {"specificity": 0},
    "static embeddings": {"static_share": 0},
    "term coverage": {"term_power": 0},
    "length": {"length_power": 0},
}


def run(splits: list[Split], config: Config) -> np.ndarray:
    picked = [coverage.select(split.features, Task(max(split.budgets)), config) for split in splits]
    return figures(splits, [split.starts(rows) for split, rows in zip(splits, picked, strict=True)])


def tune(corpora: list[Path], splits: int, trials: int, documents: int) -> None:
    rng, designs, results = np.random.default_rng(0), [], []
    for path in corpora:
        corpus, highs, logs = Corpus(path, documents), [], []
        for split in (Split(corpus, seed) for seed in range(splits)):
            design = rng.permuted(np.tile(np.arange(trials) % 2, (len(LEVELS), 1)), axis=1).T
            settings = (
                {name: LEVELS[name][high] for name, high in zip(LEVELS, row, strict=True)} for row in design
            )
            worths = np.log([run([split], replace(CONFIG, **each))[:2] for each in settings])
            highs.append(design - design.mean(0))
            logs.append(worths - worths.mean(0))
            print(corpus.name, np.exp(worths.mean(0)).round(2), flush=True)
        designs.append(np.vstack(highs))
        results.append(np.vstack(logs))

    for column, title in enumerate(("50 to 400", "a quarter")):
        # A corpus with one rare label is far noisier than one with many, and counts for less.
        scales = [result[:, column].std() for result in results]
        x = np.vstack([design / scale for design, scale in zip(designs, scales, strict=True)])
        y = np.hstack([result[:, column] / scale for result, scale in zip(results, scales, strict=True)])
        effects = np.linalg.lstsq(x, y)[0]
        variance = ((y - x @ effects) ** 2).sum() / max(len(y) - len(LEVELS) - splits * len(corpora), 1)
        errors = np.sqrt(variance * np.linalg.pinv(x.T @ x).diagonal())
        print(f"Change in worth at {title}")
        for (name, (low, high)), effect, error in zip(LEVELS.items(), effects, errors, strict=True):
            print(f"  {name:20}{low:6} to {high:<6}{effect:+7.1%} ± {error:.1%}")


def score(corpora: list[Path], splits: int, documents: int) -> None:
    results: dict[str, list[np.ndarray]] = {part: [] for part in ABLATIONS}

    def show(corpus: str, part: str, values: np.ndarray) -> None:
        print(f"{corpus:20}without {part:20}" + "".join(f"{value:10.2f}" for value in values[:3]), flush=True)

    print(" " * 48 + "".join(f"{title:>10}" for title in ("50 to 400", "a quarter", "length")))
    for path in corpora:
        corpus = Corpus(path, documents)
        made = [Split(corpus, seed) for seed in range(splits)]
        for part, changes in ABLATIONS.items():
            results[part].append(run(made, replace(CONFIG, **changes)))
            show(corpus.name, part, results[part][-1])
    for part, values in results.items():
        show("geometric mean", part, np.exp(np.log(values).mean(0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tune", nargs="+", type=Path, default=[])
    parser.add_argument("--score", nargs="+", type=Path, default=[])
    parser.add_argument("--splits", type=int, default=8)
    parser.add_argument("--trials", type=int, default=14, help="for each corpus and split")
    parser.add_argument("--documents", type=int, default=7600, help="how many to read of each corpus")
    arguments = parser.parse_args()
    if {path.resolve() for path in arguments.tune} & {path.resolve() for path in arguments.score}:
        parser.error("a corpus cannot serve both to tune and to score")
    if arguments.tune:
        tune(arguments.tune, arguments.splits, arguments.trials, arguments.documents)
    if arguments.score:
        score(arguments.score, arguments.splits, arguments.documents)


if __name__ == "__main__":
    main()
