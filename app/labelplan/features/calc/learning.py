"""Whether to label more for training."""

from dataclasses import asdict
from itertools import pairwise
from typing import Annotated

from pydantic import Field

from labelplan import stats
from labelplan.errors import InvalidInput
from labelplan.features.calc.schemas import Claim, Positive, Question
from labelplan.kit.schemas import Body, OpenRate, Rate, example
from labelplan.stats.learning import SizeNeeded, Verdict
from labelplan.stats.lift import Estimate

_CLEAR_FALL = 0.02


class TrainingResult(Body):
    size: Positive
    """Training labels."""
    score: Rate
    """On documents not trained on: AUC, F1 or 1 − the error rate. Higher is better."""
    training_score: Rate | None = None
    """On the training documents. Needed to detect high bias."""


class LearningCurveRequest(Question):
    model_config = example(
        {
            "points": [
                {"size": size, "score": score}
                for size, score in [(50, 0.71), (100, 0.782), (200, 0.829), (400, 0.866), (800, 0.889)]
            ],
            "target": 0.91,
        }
    )

    points: Annotated[list[TrainingResult], Field(min_length=3, max_length=5_000)]
    target: Rate | None = None
    min_gain: OpenRate = 0.01
    """More labels help if doubling them would add at least this to the score."""


class LearningCurveResponse(Claim):
    """score(n) = ceiling − scale × n^(−exponent). Ranges span the curves that fit nearly as well."""

    verdict: Verdict
    size: int
    """The largest size given."""
    score: float
    """The fitted score at that size."""
    ceiling: Estimate
    scale: float
    exponent: float
    gain_next_100: Estimate
    gain_from_doubling: Estimate
    size_needed: SizeNeeded | None
    """Labels in all to reach `target`. A null member means out of reach."""


def learning_curve(request: LearningCurveRequest) -> LearningCurveResponse:
    # Error rates given as scores would otherwise be fitted as a flat curve.
    scores = [point.score for point in sorted(request.points, key=lambda point: point.size)]
    if scores[0] - scores[-1] > _CLEAR_FALL and all(first > then for first, then in pairwise(scores)):
        raise InvalidInput(
            "points: score falls at every step as size grows, but higher must be better. "
            "If these are error rates, give 1 minus each, and the same for `target`."
        )
    return fit_curve(request)


def fit_curve(request: LearningCurveRequest) -> LearningCurveResponse:
    points = [stats.CurvePoint(each.size, each.score, each.training_score) for each in request.points]
    curve = stats.learning_curve(
        points, request.target, min_gain=request.min_gain, confidence=request.confidence
    )
    gain = curve.gain_from_doubling.estimate
    added = f"about {gain:.3f}" if gain >= 0.001 else "less than 0.001"
    doubling = f"doubling the {curve.size:,} would add {added} to the score"
    statement = {
        "more_labels_help": f"More training labels help: {doubling}",
        "plateau": f"The curve has levelled off: {doubling}",
        "high_bias": "Training and validation scores meet below the target, so the model must change",
    }[curve.verdict]
    if curve.size_needed and curve.verdict != "high_bias":
        needed = curve.size_needed.estimate
        outlook = f"takes about {needed:,} labels in all" if needed else "looks out of reach"
        if request.target is not None and curve.score >= request.target:
            outlook = "is already reached"
        statement += f", and a score of {request.target:g} {outlook}"
    return LearningCurveResponse(
        **asdict(curve),
        method="inverse-power-law",
        sides="two",
        guarantee="approximate",
        confidence=request.confidence,
        statement=f"{statement}.",
    )
