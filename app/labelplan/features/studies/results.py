"""What a study finds."""

from typing import Literal

from labelplan.kit.schemas import ResponseModel


class StudyEstimate(ResponseModel):
    """A mean over splits, with a two-sided interval. One split gives no interval."""

    estimate: float
    low: float | None
    high: float | None


class StudyArm(ResponseModel):
    """A way to pick: a method on a representation. `random` has no representation."""

    method: str
    representation: str | None

    @property
    def name(self) -> str:
        return f"{self.method} on {self.representation}" if self.representation else self.method


class StudyRun(StudyArm):
    """One training set, scored on its split's test documents."""

    budget: int
    split: int
    positives: int
    one_class: bool
    """The picks were all of one class, so the classifier gives every document the same score."""
    setting: float | None
    """What cross-validation chose: the smoothing of naive Bayes, or the C of logistic regression."""
    auc: float
    average_precision: float
    brier: float
    calibration_error: float
    seconds: float


class StudyCell(StudyArm):
    """One arm at one budget, over all splits."""

    budget: int
    auc: StudyEstimate
    average_precision: StudyEstimate
    brier: StudyEstimate
    calibration_error: StudyEstimate
    """The mean gap between predicted and observed rates, over ten equal bins of probability."""
    auc_gain: StudyEstimate
    """AUC less that of random picks on the same split."""
    worth: StudyEstimate | None
    """Random labels that reach the same AUC, over the budget. Null if more labels do not help at all."""
    worth_is: Literal["estimate", "at_least", "at_most"]
    """A bound, where the AUC is beyond either end of the random curve."""
    labels_saved: int | None
    """Those random labels less the budget; negative if the arm is worse than random."""
    positive_share: float
    one_class_share: float
    seconds: float
    """To select, the representation apart."""


class StudyRank(StudyArm):
    """One arm over all budgets."""

    auc: StudyEstimate
    auc_gain: StudyEstimate
    worth: float | None
    """The geometric mean."""
    worth_is: Literal["estimate", "at_least", "at_most"] = "estimate"
    """It is a bound if a budget's worth is one, and none is a bound the other way."""


class StudyEffect(StudyEstimate):
    """A coefficient in the regression of AUC on method and representation, given budget and split.

    A method's is against random picks; a representation's is against the mean representation.
    """

    factor: Literal["method", "representation"]
    name: str


class StudyOverlap(ResponseModel):
    budget: int
    arms: list[StudyArm]
    shares: list[list[float]]
    """The mean share of picks that two arms have in common."""
    chance: float


class StudyReliability(StudyArm):
    """At the largest budget, for each bin of probability that holds test documents."""

    predicted: list[float]
    observed: list[float]
    share: list[float]


class StudyCurvePoint(ResponseModel):
    labels: int
    auc: StudyEstimate


class StudyFindings(ResponseModel):
    statement: str
    ranking: list[StudyRank]
    """Best first."""
    cells: list[StudyCell]
    random_curve: list[StudyCurvePoint]
    regression: list[StudyEffect]
    overlap: StudyOverlap
    reliability: list[StudyReliability]
