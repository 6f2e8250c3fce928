"""From a scored sample to the forecast."""

from dataclasses import dataclass

import numpy as np

from labelplan.features.calc.learning import LearningCurveRequest, TrainingResult, fit_curve
from labelplan.features.calc.lift import LiftBand
from labelplan.features.forecasts import statements
from labelplan.features.forecasts.history import heuristics_of
from labelplan.features.forecasts.schemas import (
    Advice,
    ForecastRequest,
    ForecastResult,
    GainPoint,
    HistoryPoint,
    ReviewCounts,
    SampleUsed,
    ToTarget,
    Training,
)
from labelplan.features.forecasts.splitting import Splitter
from labelplan.stats import CurvePoint, Effort, Range, Rates
from labelplan.stats.gain_curves import GainCurves, PlacedSample, draw_gain_curves
from labelplan.stats.lift import weighted_lift_table
from labelplan.stats.totals import Floats

_GAIN_POINTS = 40


@dataclass(frozen=True)
class Evidence:
    counts: ReviewCounts
    trained: int
    """The relevant documents that the model may learn from."""
    used: SampleUsed
    sample: PlacedSample
    scores: Floats
    """Of the sample."""
    points: list[CurvePoint]
    history: list[HistoryPoint]
    has_platform_scores: bool = False
    draws: int = 0
    """The review's validations so far."""


def project(evidence: Evidence, request: ForecastRequest) -> ForecastResult:
    counts, rates = evidence.counts, request.rates()
    retraining = evidence.used.scoring != "platform" if request.retraining is None else request.retraining
    curves = draw_gain_curves(
        evidence.sample, counts.unread, counts.found, evidence.trained, retraining=retraining
    )
    splitter = Splitter(curves, counts.documents, counts.unread, request)
    targets = {
        target: _to_target(curves, splitter, target, rates)
        for target in sorted({*request.targets, request.target_recall})
    }
    recall, split = _range(counts.found / curves.relevant), splitter.split(request.target_recall)
    return ForecastResult(
        statement=statements.summary(counts, recall, targets[request.target_recall], request.money),
        counts=counts,
        sample=evidence.used,
        retraining=retraining,
        relevant=_range(curves.relevant).rounded(0),
        recall=recall,
        planning_recall=splitter.planning_recall,
        next_relevant=_next_relevant(curves, counts.unread, rates),
        targets=list(targets.values()),
        split=split,
        advice=Advice(
            action="validate" if split.cheapest and not split.cheapest.review else "review",
            statement=statements.advice(split, request.target_recall, request.money)
            + statements.attempts_used(evidence.draws, request.attempts),
            heuristics=heuristics_of(evidence.history),
        ),
        gain_curve=_gain_curve(curves, max(*targets, 0.95), counts.unread),
        history=evidence.history,
        lift=_lift(evidence, request),
        learning_curve=_training(evidence.points, curves, request),
        warnings=[*statements.warnings(evidence.used, evidence.trained, evidence.has_platform_scores)],
    )


def _range(values: Floats) -> Range:
    return Range(*np.quantile(values, [0.1, 0.5, 0.9], method="nearest").tolist())


def _needed(curves: GainCurves, target: float) -> Floats:
    needed: Floats = np.ceil(target * curves.relevant - 1e-6)
    return needed


def _to_target(curves: GainCurves, splitter: Splitter, target: float, rates: Rates) -> ToTarget:
    needed = np.maximum(_needed(curves, target), curves.found[:, 0])
    reads = curves.reads_until(needed)
    one_more = _range(curves.reads_until(needed + 1) - reads).expected
    return ToTarget(
        target_recall=target,
        chance_reached=float(np.mean(reads == 0)),
        review=rates.effort(_range(np.ceil(reads))),
        next_relevant_cost=round(one_more * rates.price(), 2) if one_more < np.inf else None,
        finish=splitter.cheapest(target),
    )


def _next_relevant(curves: GainCurves, unread: int, rates: Rates) -> Effort | None:
    reads = np.ceil(curves.reads_until(curves.found[:, 0] + 1))
    return rates.effort(_range(np.minimum(reads, unread))) if _range(reads).expected < np.inf else None


def _gain_curve(curves: GainCurves, target: float, unread: int) -> list[GainPoint]:
    """As far as the target takes at worst."""
    end = min(max(_range(curves.reads_until(_needed(curves, target))).high, 100), unread)
    reads = np.unique(np.ceil(end * np.linspace(0, 1, _GAIN_POINTS) ** 2))
    return [
        GainPoint(
            documents=int(count), found=_range(found).rounded(0), recall=_range(found / curves.relevant)
        )
        for count, found in zip(reads, curves.found_after(reads).T, strict=True)
    ]


def _lift(evidence: Evidence, request: ForecastRequest) -> list[LiftBand]:
    sample = evidence.sample
    if not sample.relevant.any():
        return []
    rows = weighted_lift_table(
        evidence.scores, sample.relevant, sample.weights, request.bins, request.confidence
    )
    return [LiftBand.of(row, str(number)) for number, row in enumerate(rows, 1)]


def _training(points: list[CurvePoint], curves: GainCurves, request: ForecastRequest) -> Training | None:
    if len({point.size for point in points}) < 3:
        return None
    # 1 - AUC is the share of other documents that outrank a relevant one, so wasted reads fall in step with
    # it. Near 1, a gain far under the customary 0.01 therefore matters.
    curve = fit_curve(
        LearningCurveRequest(
            points=[
                TrainingResult(size=p.size, score=p.score, training_score=p.training_score) for p in points
            ],
            target=request.target_auc,
            min_gain=min(max((1 - points[-1].score) / 10, 0.001), 0.01),
            confidence=request.confidence,
        )
    )
    needed, found = _needed(curves, request.target_recall), curves.found[:, 0]
    wasted = float(np.median(curves.reads_until(needed) - np.maximum(needed - found, 0)))
    saved = round(wasted * min(curve.gain_next_100.estimate / max(1 - curve.score, 1e-4), 1))
    rates = request.rates()
    pays = saved * rates.price() > 100 * rates.price(expert=True)
    return Training(**dict(curve), points=points, reads_saved=saved, pays=pays)
