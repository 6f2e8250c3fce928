"""From a simulation's runs to means, intervals, worth, the regression and overlap."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse, stats
from scipy.optimize import isotonic_regression

from labelplan.features.studies.results import (
    StudyArm,
    StudyCell,
    StudyCurvePoint,
    StudyEffect,
    StudyEstimate,
    StudyFindings,
    StudyOverlap,
    StudyRank,
    StudyReliability,
    StudyRun,
)
from labelplan_worker.pipelines.studies.metrics import Numbers
from labelplan_worker.pipelines.studies.simulation import Run, Simulation

Arm = tuple[str, str | None]
RANDOM: Arm = ("random", None)
_MEASURES = ("auc", "average_precision", "brier", "calibration_error")


def list_runs(runs: Sequence[Run]) -> list[StudyRun]:
    return [
        StudyRun(
            **_named((run.method, run.representation)),
            **{measure: getattr(run.scores, measure) for measure in _MEASURES},
            budget=run.budget,
            split=run.split,
            positives=run.positives,
            one_class=run.setting is None,
            setting=run.setting,
            seconds=run.seconds,
        )
        for run in runs
    ]


def summarise(simulation: Simulation, runs: Sequence[Run], confidence: float) -> StudyFindings:
    """`runs` are the random ones and those of every method on every representation."""
    return _Summary(simulation, runs, confidence).findings()


def estimate(
    by_split: Numbers, test_to_train: float, confidence: float, least: float = -np.inf, most: float = np.inf
) -> StudyEstimate:
    """Student's interval, widened because splits of one corpus share documents (Nadeau and Bengio 2003)."""
    mean, splits = float(by_split.mean()), len(by_split)
    if splits < 2:
        return StudyEstimate(estimate=mean, low=None, high=None)
    error = np.sqrt(by_split.var(ddof=1) * (1 / splits + test_to_train))
    margin = stats.t.ppf((1 + confidence) / 2, splits - 1) * error
    return StudyEstimate(estimate=mean, low=max(least, mean - margin), high=min(most, mean + margin))


class RandomCurve:
    """AUC against the logarithm of the number of random labels, smoothed so that it always rises."""

    def __init__(self, sizes: Sequence[int], aucs: Sequence[float]) -> None:
        self._aucs, blocks = np.unique(isotonic_regression(aucs).x, return_inverse=True)
        self._logs = np.bincount(blocks, np.log(sizes)) / np.bincount(blocks)
        self.rises = len(self._aucs) > 1

    def worth(self, budget: int, gain: float) -> tuple[float, Literal["estimate", "at_least", "at_most"]]:
        """Random labels that do `gain` better than `budget` of them, over the budget."""
        level = np.interp(np.log(budget), self._logs, self._aucs) + gain
        worth = float(np.exp(np.interp(level, self._aucs, self._logs)) / budget)
        # On a flat end of the curve, the sign of the gain still says on which side of 1 the worth lies.
        worth = max(worth, 1) if gain > 0 else min(worth, 1) if gain < 0 else 1
        if level > self._aucs[-1]:
            return worth, "at_least"
        return worth, "at_most" if level < self._aucs[0] else "estimate"


class _Summary:
    def __init__(self, simulation: Simulation, runs: Sequence[Run], confidence: float) -> None:
        self._simulation, self._confidence = simulation, confidence
        self._budgets = simulation.design.budgets
        self._runs: dict[tuple[Arm, int], list[Run]] = defaultdict(list)
        for run in runs:
            self._runs[(run.method, run.representation), run.budget].append(run)
        self._arms = list(dict.fromkeys(arm for arm, _ in self._runs))
        self._sizes = sorted(size for arm, size in self._runs if arm == RANDOM)
        self._curve = RandomCurve(self._sizes, [self._by_split(RANDOM, size).mean() for size in self._sizes])

    def findings(self) -> StudyFindings:
        cells = {arm: [self._cell(arm, budget) for budget in self._budgets] for arm in self._arms}
        ranking = sorted((self._rank(arm, cells[arm]) for arm in cells), key=lambda rank: -rank.auc.estimate)
        return StudyFindings(
            statement=_statement(ranking, self._budgets, self._confidence, self._least_gain(ranking[0])),
            ranking=ranking,
            cells=[cell for arm in cells for cell in cells[arm]],
            random_curve=[
                StudyCurvePoint(labels=size, auc=self._estimate(self._by_split(RANDOM, size), 0, 1))
                for size in self._sizes
            ],
            regression=[*self._effects("method"), *self._effects("representation")],
            overlap=self._overlap(),
            reliability=[self._reliability(arm) for arm in self._arms],
        )

    def _by_split(self, arm: Arm, budget: int, measure: str = "auc") -> Numbers:
        runs = self._runs[arm, budget]
        splits = [run.split for run in runs]
        return np.bincount(splits, [getattr(run.scores, measure) for run in runs]) / np.bincount(splits)

    def _over_budgets(self, arms: Sequence[Arm]) -> Numbers:
        return np.asarray(np.mean([self._by_split(a, b) for a in arms for b in self._budgets], axis=0))

    def _estimate(self, by_split: Numbers, least: float = -1, most: float = 1) -> StudyEstimate:
        ratio = self._simulation.test_size / self._simulation.train_size
        return estimate(by_split, ratio, self._confidence, least, most)

    def _cell(self, arm: Arm, budget: int) -> StudyCell:
        runs = self._runs[arm, budget]
        gain = self._estimate(self._by_split(arm, budget) - self._by_split(RANDOM, budget))
        worths = {key: None if g is None else self._curve.worth(budget, g)[0] for key, g in gain}
        worth = StudyEstimate.model_validate(worths) if self._curve.rises else None
        measures: dict[str, Any] = {
            name: self._estimate(self._by_split(arm, budget, name), 0, 1) for name in _MEASURES
        }
        return StudyCell(
            **_named(arm),
            **measures,
            budget=budget,
            auc_gain=gain,
            worth=worth,
            worth_is=self._curve.worth(budget, gain.estimate)[1],
            labels_saved=None if worth is None else round((worth.estimate - 1) * budget),
            positive_share=float(np.mean([run.positives for run in runs])) / budget,
            one_class_share=float(np.mean([run.setting is None for run in runs])),
            seconds=float(np.mean([run.seconds for run in runs])),
        )

    def _rank(self, arm: Arm, cells: Sequence[StudyCell]) -> StudyRank:
        aucs, worths = self._over_budgets([arm]), [cell.worth.estimate for cell in cells if cell.worth]
        bounds = {cell.worth_is for cell in cells if cell.worth} - {"estimate"}
        return StudyRank(
            **_named(arm),
            auc=self._estimate(aucs, 0, 1),
            auc_gain=self._estimate(aucs - self._over_budgets([RANDOM])),
            worth=float(stats.gmean(worths)) if worths else None,
            worth_is=bounds.pop() if len(bounds) == 1 else "estimate",
        )

    def _least_gain(self, best: StudyRank) -> float | None:
        """The best of many arms is partly lucky, so its bound shares the risk among them (Bonferroni)."""
        gains = self._over_budgets([(best.method, best.representation)]) - self._over_budgets([RANDOM])
        ratio = self._simulation.test_size / self._simulation.train_size
        return estimate(gains, ratio, 1 - (1 - self._confidence) / (len(self._arms) - 1)).low

    def _effects(self, factor: Literal["method", "representation"]) -> list[StudyEffect]:
        """The grid is balanced, so least squares gives differences of means. Splits are the replicates."""
        arms = [arm for arm in self._arms if arm != RANDOM]
        levels: dict[str, list[Arm]] = defaultdict(list)
        for arm in arms:
            levels[arm[0] if factor == "method" else str(arm[1])].append(arm)
        if factor == "representation" and len(levels) < 2:
            return []
        base = self._over_budgets([RANDOM] if factor == "method" else arms)
        return [
            StudyEffect(factor=factor, name=name, **dict(self._estimate(self._over_budgets(members) - base)))
            for name, members in levels.items()
        ]

    def _overlap(self) -> StudyOverlap:
        budget, splits = self._budgets[-1], self._simulation.design.splits
        documents = self._simulation.train_size + self._simulation.test_size
        columns = []
        for arm in self._arms:
            one_a_split = {run.split: run.picks for run in self._runs[arm, budget]}
            columns += [split * documents + picks for split, picks in one_a_split.items()]
        picked = np.concatenate(columns)
        marks = sparse.csr_array(
            (np.ones(len(picked)), picked, np.arange(0, len(picked) + 1, budget * splits))
        )
        return StudyOverlap(
            budget=budget,
            arms=[StudyArm(**_named(arm)) for arm in self._arms],
            shares=((marks @ marks.T).toarray() / (budget * splits)).round(4).tolist(),
            chance=budget / self._simulation.train_size,
        )

    def _reliability(self, arm: Arm) -> StudyReliability:
        bins = np.sum([run.scores.bins for run in self._runs[arm, self._budgets[-1]]], axis=0)
        documents, predicted, observed = bins[:, bins[0] > 0]
        return StudyReliability(
            **_named(arm),
            predicted=(predicted / documents).tolist(),
            observed=(observed / documents).tolist(),
            share=(documents / documents.sum()).tolist(),
        )


def _named(arm: Arm) -> dict[str, Any]:
    return {"method": arm[0], "representation": arm[1]}


def _statement(
    ranking: Sequence[StudyRank], budgets: Sequence[int], confidence: float, least_gain: float | None
) -> str:
    best, random = ranking[0], next(rank for rank in ranking if rank.method == "random")
    span = f"{budgets[0]:,} to {budgets[-1]:,}" if len(budgets) > 1 else f"{budgets[0]:,}"
    if best.auc.estimate <= 0.5:
        return f"With {span} labels, no method did better than guessing. Try larger budgets."
    if best.auc_gain.estimate <= 0:
        level = random.auc.estimate
        return f"With {span} labels, no method did better than random picks (mean AUC {level:.3f})."
    said = (
        f"With {span} labels, `{best.method}` on `{best.representation}` did best: "
        f"a mean AUC of {best.auc.estimate:.3f}, against {random.auc.estimate:.3f} for random picks."
    )
    if best.worth:
        worth = {
            "estimate": f"about {best.worth:.1f}",
            "at_least": f"at least {np.floor(10 * best.worth) / 10:.1f}",
            "at_most": f"at most {np.ceil(10 * best.worth) / 10:.1f}",
        }[best.worth_is]
        said += f" Each of its labels was worth {worth} random ones."
    if least_gain is None:
        return f"{said} One split cannot tell that from chance."
    if least_gain <= 0:
        return f"{said} At {100 * confidence:.6g}% confidence, the gain could be chance."
    return said
