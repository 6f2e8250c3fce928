"""From a scored sample to the forecast."""

from dataclasses import dataclass, replace

import numpy as np

from labelplan.features.calc.learning import LearningCurveRequest, TrainingResult, fit_curve
from labelplan.features.calc.lift import LiftBand
from labelplan.features.forecasts import statements
from labelplan.features.forecasts.history import heuristics_of
from labelplan.features.forecasts.schemas import (
    Action,
    Advice,
    FirstPass,
    ForecastCounts,
    ForecastRequest,
    ForecastResult,
    GainPoint,
    HistoryPoint,
    Proved,
    SampleUsed,
    Split,
    ToTarget,
    Training,
)
from labelplan.features.forecasts.splitting import Splitter
from labelplan.stats import CurvePoint, Effort, Range, Rates
from labelplan.stats.coding_errors import CodedDocuments, CodingErrors, draw_coding_errors
from labelplan.stats.gain_curves import GainCurves, gain_curves
from labelplan.stats.lift import weighted_lift_table
from labelplan.stats.rate_by_rank import PlacedSample, draw_queue
from labelplan.stats.totals import Floats

_GAIN_POINTS = 40
# Until so many labels have been checked, the error rates count as unmeasured.
_CHECKS_TO_MEASURE = 100
# Measuring them pays if allowing for them moves recall, or widens its range, by this much.
_MATERIAL_SHIFT = 0.1


@dataclass(frozen=True)
class Evidence:
    counts: ForecastCounts
    trained: int
    """It counts the relevant documents that the model may learn from."""
    used: SampleUsed
    sample: PlacedSample
    scores: Floats
    """They are the sample's."""
    coded: CodedDocuments
    points: list[CurvePoint]
    history: list[HistoryPoint]
    has_platform_scores: bool = False
    draws: int = 0
    """It counts the review's validations so far."""
    proved: Proved | None = None


def project(evidence: Evidence, request: ForecastRequest) -> ForecastResult:
    counts, rates = evidence.counts, request.rates()
    retraining = evidence.used.scoring != "platform" if request.retraining is None else request.retraining
    errors = draw_coding_errors(evidence.coded, request.miss_rate, request.false_hit_rate)
    curves = _curves(evidence, errors, rates, retraining)
    found = curves.found[:, 0]
    recall = _range(found / curves.relevant)
    first_pass = _first_pass(evidence, errors, rates, retraining)
    splitter = Splitter(curves, counts.documents, counts.unread, request)
    splits = {target: splitter.split(target) for target in sorted({*request.targets, request.target_recall})}
    targets = {target: _to_target(curves, target, split, rates) for target, split in splits.items()}
    split = splits[request.target_recall]
    to_next = curves.reads_until(found + 1)
    return ForecastResult(
        statement=statements.summary(
            counts, recall, targets[request.target_recall], first_pass, evidence.proved, request.money
        ),
        counts=counts,
        sample=evidence.used,
        retraining=retraining,
        relevant=_range(curves.relevant).rounded(0),
        recall=recall,
        precision=_range(found / max(counts.found, 1)),
        first_pass=first_pass,
        proved=evidence.proved,
        planning_recall=splitter.planning_recall,
        next_relevant=_effort(curves, to_next, rates) if _range(to_next).expected < np.inf else None,
        targets=list(targets.values()),
        split=split,
        advice=_advice(evidence, request, split, _check_first(evidence.coded, request, recall, first_pass)),
        gain_curve=_gain_curve(curves, max(*targets, 0.95)),
        history=evidence.history,
        lift=_lift(evidence, request),
        learning_curve=_training(evidence.points, curves, request),
        warnings=[*statements.warnings(evidence.used, evidence.trained, evidence.has_platform_scores)],
    )


def _range(values: Floats) -> Range:
    return Range(*np.quantile(values, [0.1, 0.5, 0.9], method="nearest").tolist())


def _curves(evidence: Evidence, errors: CodingErrors, rates: Rates, retraining: bool) -> GainCurves:
    counts = evidence.counts
    precision = 1 - errors.false_hits.sum(axis=1) / max(counts.found, 1)
    queue = draw_queue(
        evidence.sample, counts.unread, evidence.trained, errors, precision, retraining=retraining
    )
    curves = gain_curves(queue, counts.found, errors, rates.expert_premium)
    # Recall is undefined with no relevant document, so one of those coded relevant is taken to be so.
    found = curves.found[:, :1].clip(1)
    gains = curves.found - curves.found[:, :1]
    if evidence.proved and evidence.proved.recall:
        # No draw may leave more to find than the proof allows.
        most = found * (1 / evidence.proved.recall - 1)
        gains = np.floor(gains * np.minimum(most / gains[:, -1:].clip(1), 1))
    return replace(curves, found=found + gains)


def _first_pass(evidence: Evidence, errors: CodingErrors, rates: Rates, retraining: bool) -> FirstPass | None:
    if not (evidence.coded.first_pass >= 0).any():
        return None
    as_coded = _curves(evidence, CodingErrors.to_come(), rates, retraining)
    return FirstPass(
        checked=evidence.coded.checked.sum(),
        miss_rate=_range(errors.miss_rate).rounded(4),
        false_hit_rate=_range(errors.false_hit_rate).rounded(5),
        misses=_range(errors.misses.sum(axis=1)),
        false_hits=_range(errors.false_hits.sum(axis=1)),
        recall_as_coded=_range(as_coded.found[:, 0] / as_coded.relevant),
    )


def _check_first(
    coded: CodedDocuments, request: ForecastRequest, recall: Range, first_pass: FirstPass | None
) -> int:
    if first_pass is None or None not in (request.miss_rate, request.false_hit_rate):
        return 0
    as_coded = first_pass.recall_as_coded
    widening = (recall.high - recall.low) - (as_coded.high - as_coded.low)
    if max(abs(recall.expected - as_coded.expected), widening) < _MATERIAL_SHIFT:
        return 0
    return min(max(_CHECKS_TO_MEASURE - first_pass.checked, 0), int((coded.final < 0).sum()))


def _advice(evidence: Evidence, request: ForecastRequest, split: Split, check_first: int) -> Advice:
    heuristics = heuristics_of(evidence.history)
    if evidence.proved and evidence.proved.recall >= request.target_recall:
        return Advice(action="proved", statement=statements.stop(evidence.proved), heuristics=heuristics)
    best = split.cheapest
    action: Action = "review"
    if best and not best.review:
        action = "check" if best.check or check_first else "validate"
    statement = statements.advice(split, check_first, request.target_recall, request.money)
    statement += statements.attempts_used(evidence.draws, request.attempts)
    statement += statements.proof_under_way(evidence.proved)
    return Advice(action=action, check_first=check_first, statement=statement, heuristics=heuristics)


def _needed(curves: GainCurves, target: float) -> Floats:
    needed: Floats = np.maximum(np.ceil(target * curves.relevant - 1e-6), curves.found[:, 0])
    return needed


def _to_target(curves: GainCurves, target: float, split: Split, rates: Rates) -> ToTarget:
    needed = _needed(curves, target)
    reads = curves.reads_until(needed)
    one_more = _range(_costs(curves, curves.reads_until(needed + 1), rates) - _costs(curves, reads, rates))
    return ToTarget(
        target_recall=target,
        chance_reached=float(np.mean(reads == 0)),
        review=_effort(curves, reads, rates),
        next_relevant_cost=round(one_more.expected, 2) if one_more.expected < np.inf else None,
        finish=split.cheapest,
    )


def _costs(curves: GainCurves, reads: Floats, rates: Rates) -> Floats:
    """Price each draw's own `reads`, its checks at the experts' rate."""
    checks = curves.after(reads[:, None]).checks[:, 0]
    return (reads - checks) * rates.price() + checks * rates.price(expert=True)


def _effort(curves: GainCurves, reads: Floats, rates: Rates) -> Effort:
    reads = np.ceil(np.minimum(reads, curves.reads[:, -1]) - 1e-6).clip(0)
    return rates.effort_costing(_range(reads), _range(_costs(curves, reads, rates)))


def _gain_curve(curves: GainCurves, target: float) -> list[GainPoint]:
    """Trace it as far as the target takes at worst."""
    worst = _range(curves.reads_until(_needed(curves, target))).high
    end = min(max(worst, 100), round(curves.reads[:, -1].max()))
    reads = np.unique(np.ceil(end * np.linspace(0, 1, _GAIN_POINTS) ** 2))
    return [
        GainPoint(
            documents=int(count), found=_range(found).rounded(0), recall=_range(found / curves.relevant)
        )
        for count, found in zip(reads, curves.after(reads).found.T, strict=True)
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
    wasted = float(np.median(curves.reads_until(needed) - (needed - found)))
    saved = round(wasted * min(curve.gain_next_100.estimate / max(1 - curve.score, 1e-4), 1))
    rates = request.rates()
    pays = saved * rates.price() > 100 * rates.price(expert=True)
    return Training(**dict(curve), points=points, reads_saved=saved, pays=pays)
