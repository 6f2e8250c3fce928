"""What a review will cost, before any document is read."""

from dataclasses import asdict

from labelplan import stats
from labelplan.certification import wording
from labelplan.features.calc.schemas import Claim, Money, Positive, Question, RateFields, Whole
from labelplan.kit.schemas import OpenRate, ResponseModel, example
from labelplan.stats.budget import USUAL_AUC

_CURVE_TARGETS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


class BudgetRequest(RateFields, Question):
    model_config = example(
        {"documents": 500_000, "richness": 0.03, "target_recall": 0.8, "hourly_rate": 60, "reviewers": 10}
    )

    documents: Positive
    richness: OpenRate
    """The share of the documents that is relevant."""
    richness_low: OpenRate | None = None
    richness_high: OpenRate | None = None
    target_recall: OpenRate = 0.8
    budget: Money | None = None
    """Given this, the answer also says what it buys."""
    auc: OpenRate | None = None
    """How well the documents will rank. Without it, 0.97 with a range of 0.9 to 0.995."""
    auc_low: OpenRate | None = None
    auc_high: OpenRate | None = None
    richness_margin: OpenRate | None = 0.02
    """The margin of error of the first sample; null to skip that sample."""
    training_size: Whole = 400
    power: OpenRate = 0.8
    """The chance that the validation passes."""


class CostAtTarget(ResponseModel):
    """At the expected richness, AUC and pace. `documents` and `cost` are for all stages."""

    target_recall: float
    review_to_recall: float
    review: int
    validation: int
    documents: int
    cost: float


class BudgetBuys(ResponseModel):
    provable_recall: float | None
    """The highest target that the budget reviews to and validates; null if none."""
    reachable_recall: float
    """The recall expected if nothing is spent on validation."""


class BudgetResponse(Claim):
    richness_sample: stats.Effort
    training: stats.Effort
    review: stats.Effort
    validation: stats.Effort
    total: stats.Effort
    read_everything: stats.Effort
    saving: float
    """Expected, against reading everything. Negative where reading everything is cheaper."""
    review_to_recall: float
    """Past the target, as far as makes review and validation cheapest together."""
    max_hits: int
    power: float
    auc: stats.Range
    """As assumed."""
    curve: list[CostAtTarget]
    buys: BudgetBuys | None


def budget(request: BudgetRequest) -> BudgetResponse:
    auc = stats.Range.around(request.auc) if request.auc else USUAL_AUC
    auc = stats.Range(request.auc_low or auc.low, auc.expected, request.auc_high or auc.high)
    richness = request.richness
    matter = stats.Matter(
        request.documents,
        stats.Range(request.richness_low or richness, richness, request.richness_high or richness),
        request.rates(),
        auc=auc,
        **request.model_dump(include={"richness_margin", "training_size", "confidence", "power"}),
    )
    plan, buys = matter.budget(request.target_recall), None
    total, everything, money = plan.total.cost, plan.read_everything.cost.expected, request.money
    statement = (
        f"Reviewing to {wording.given(request.target_recall)} recall and proving it is expected to take "
        f"{wording.documents(plan.total.documents.expected)} and cost {money(total.expected)} "
        f"({money(total.low)} to {money(total.high)}), against {money(everything)} for reading everything"
    )
    if request.budget:
        provable = matter.provable_recall(request.budget)
        buys = BudgetBuys(provable_recall=provable, reachable_recall=matter.reachable_recall(request.budget))
        bought = f"{wording.given(provable)} recall" if provable else "no recall target"
        statement += f"; a budget of {money(request.budget)} is expected to prove {bought}"
    return BudgetResponse(
        **asdict(plan),
        saving=round(everything - total.expected, 2),
        auc=auc,
        curve=[
            CostAtTarget(
                target_recall=target,
                review_to_recall=finish.expected_recall,
                review=finish.review,
                validation=finish.plan.size,
                documents=matter.richness_sample + matter.training + finish.review + finish.plan.size,
                cost=round(matter.setup_cost + finish.cost, 2),
            )
            for target in sorted({*_CURVE_TARGETS, request.target_recall})
            if (finish := matter.expected_finish(target))
        ],
        buys=buys,
        method="binormal",
        sides="two",
        guarantee="approximate",
        confidence=request.confidence,
        statement=f"{statement}.",
    )
