"""Split, select, train and score, for every arm at every budget. No selector ever sees a label."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan.features.selections.catalog import METHODS
from labelplan.features.studies.splits import RANDOM_DRAWS, curve_sizes, held_out
from labelplan_worker.ml import selectors
from labelplan_worker.ml.features import Features, Progress, Rows, Task, ignore_progress
from labelplan_worker.pipelines.studies.classifiers import CLASSIFIERS
from labelplan_worker.pipelines.studies.metrics import Scores, Truth, score


@dataclass(frozen=True)
class Design:
    budgets: Sequence[int]
    """Ascending."""
    splits: int
    seed: int
    test_share: float = 0.2
    classifier: str = "naive_bayes"


@dataclass(frozen=True)
class Run:
    method: str
    representation: str | None
    budget: int
    split: int
    picks: Rows
    positives: int
    setting: float | None
    scores: Scores
    seconds: float


class Simulation:
    """Holds the splits, so that every arm meets the same ones. Each keeps the corpus's share of positives."""

    def __init__(
        self, counts: csr_array, truth: Truth, text_hashes: NDArray[np.uint64], design: Design
    ) -> None:
        self.design = design
        self._classifier = CLASSIFIERS[design.classifier]
        self._terms, self._truth, self._hashes = self._classifier.prepare(counts), truth, text_hashes
        self.splits = [self._split(split) for split in range(design.splits)]
        self.train_size, self.test_size = map(len, self.splits[0])

    def random_runs(self, progress: Progress = ignore_progress) -> Iterator[Run]:
        """At the budgets, and from a few labels to all of them, for reading off what other arms are worth."""
        sizes = curve_sizes(self.design.budgets, self.train_size)
        for split, (train, _) in enumerate(self.splits):
            for draw in range(RANDOM_DRAWS):
                order = self._rng(split, 1 + draw).permutation(train)
                # All the labels are the same set in every draw.
                for size in (size for size in sizes if draw == 0 or size < len(train)):
                    progress(split * RANDOM_DRAWS + draw, len(self.splits) * RANDOM_DRAWS)
                    yield self._run("random", None, split, order[:size], 0)

    def runs(
        self,
        method: str,
        representation: str,
        features: Features,
        device: str | None = None,
        progress: Progress = ignore_progress,
    ) -> Iterator[Run]:
        for split, (train, _) in enumerate(self.splits):

            def alive(done: int, total: int, split: int = split) -> None:
                progress(split, len(self.splits))

            seed = int(self._rng(split, 0).integers(2**31))
            task = Task(self.design.budgets[-1], seed, device=device, progress=alive)
            for picks, seconds in _select(method, features, train, self._hashes, task, self.design.budgets):
                alive(0, 0)
                yield self._run(method, representation, split, picks, seconds)

    def _rng(self, split: int, stream: int) -> np.random.Generator:
        return np.random.default_rng([self.design.seed, split, stream])

    def _split(self, split: int) -> tuple[Rows, Rows]:
        """Training rows in random order, and test rows."""
        rng = self._rng(split, 1 + RANDOM_DRAWS)
        classes = np.flatnonzero(self._truth), np.flatnonzero(~self._truth)
        drawn = [rng.permutation(rows)[: held_out(len(rows), self.design.test_share)] for rows in classes]
        test = np.sort(np.concatenate(drawn))
        return rng.permutation(np.setdiff1d(np.arange(len(self._truth)), test)), test

    def _run(self, method: str, representation: str | None, split: int, picks: Rows, seconds: float) -> Run:
        test = self.splits[split][1]
        log_odds, setting = self._classifier.predict(self._terms, self._truth, picks, test)
        positives, scores = int(self._truth[picks].sum()), score(log_odds, self._truth[test])
        return Run(method, representation, len(picks), split, picks, positives, setting, scores, seconds)


def _select(
    method: str,
    features: Features,
    rows: Rows,
    hashes: NDArray[np.uint64],
    task: Task,
    budgets: Sequence[int],
) -> list[tuple[Rows, float]]:
    """Picks and seconds by budget. As in a selection: a pool of the shuffled `rows`, and copies at need."""
    fresh = np.zeros(len(rows), bool)
    fresh[np.unique(hashes[rows], return_index=True)[1]] = True
    candidates, copies = rows[fresh], rows[~fresh]
    sizes = [min(budget, len(candidates)) for budget in budgets]
    timed: list[tuple[Rows, float]] = []
    for count, group in groupby(sizes, lambda size: METHODS[method].looks_at(len(candidates), size)):
        alike = list(group)
        timed += _timed(method, features.take(candidates[:count]), replace(task, size=alike[-1]), alike)
    return [
        (np.concatenate([candidates[chosen], copies])[:budget], seconds)
        for budget, (chosen, seconds) in zip(budgets, timed, strict=True)
    ]


def _timed(method: str, pool: Features, task: Task, sizes: Sequence[int]) -> Iterator[tuple[Rows, float]]:
    """Where one run serves several sizes, a size's time is that at which its picks were known."""
    kernel, start = import_module(f"{selectors.__name__}.{method}"), time.perf_counter()
    if METHODS[method].nested:
        times: dict[int, float] = {}

        def clock(done: int, total: int) -> None:
            times.setdefault(done, time.perf_counter() - start)
            task.progress(done, total)

        chosen = selectors.select(method, pool, replace(task, progress=clock))
        whole = time.perf_counter() - start
        yield from ((chosen[:size], times.get(size, whole)) for size in sizes)
    elif hasattr(kernel, "select_each"):
        for chosen in kernel.select_each(pool, task, sizes):
            yield chosen, time.perf_counter() - start
    else:
        for size in sizes:
            start = time.perf_counter()
            yield selectors.select(method, pool, replace(task, size=size)), time.perf_counter() - start
