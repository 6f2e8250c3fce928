"""What a review will cost, before any document is read."""

from dataclasses import asdict
from functools import partial

import numpy as np

from labelplan import stats
from labelplan.certification import wording
from labelplan.certification.proof.cost import audit_labels
from labelplan.features.calc.schemas import Claim, Money, Positive, Question, RateFields, Whole
from labelplan.kit.schemas import OpenRate, Rate, ResponseModel, example
from labelplan.stats.budget import USUAL_AUC
from labelplan.stats.finishing import StoppingPoints
from labelplan.stats.totals import Floats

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
    miss_rate: Rate = 0
    """The share of the relevant documents that first-pass reviewers reject, up to 0.6."""
    false_hit_rate: Rate = 0
    """The share of the other documents that they code relevant, up to 0.3."""
    auc: OpenRate | None = None
    """How well the documents will rank. Without it, 0.97 with a range of 0.9 to 0.995."""
    auc_low: OpenRate | None = None
    auc_high: OpenRate | None = None
    richness_margin: OpenRate | None = 0.02
    """The margin of error of the first sample; null to skip that sample. A running proof needs none."""
    training_size: Whole = 400
    power: OpenRate = 0.8
    """The chance that the validation passes."""

    @property
    def has_errors(self) -> bool:
        return bool(self.miss_rate or self.false_hit_rate)


class CostAtTarget(ResponseModel):
    """The plan at the expected richness, AUC and pace. `documents` and `cost` are for all stages."""

    target_recall: float
    review_to_recall: float
    review: int
    checks: int
    validation: int
    documents: int
    cost: float
    running_proof_cost: float


class BudgetBuys(ResponseModel):
    provable_recall: float | None
    """The highest target that the budget reviews to and validates: 1 if it reads everything, null if none."""
    running_proof_recall: float | None
    """The same with a running proof."""
    reachable_recall: float
    """The recall expected if nothing is spent on proof."""


class Route(ResponseModel):
    training: stats.Effort
    review: stats.Effort
    checks: stats.Effort
    """The final reader's checks of rejected documents, where they find more for the money than reading."""
    total: stats.Effort
    review_to_recall: float
    """The review goes as far as makes it and the proof cheapest together."""
    reads_everything: bool
    """Whether it is cheapest to read every document, by the final reader if reviewers err. No sample then."""


class RunningProofRoute(Route):
    rounds: stats.Effort
    """The random rounds, which the final reader reads."""


class BudgetResponse(Route, Claim):
    """The stages are those of a review that ends in the default validation."""

    richness_sample: stats.Effort
    validation: stats.Effort
    power: float
    """The chance of passing."""
    running_proof: RunningProofRoute
    """The same target by a running proof, which cannot fail."""
    read_everything: stats.Effort
    """One first pass over every document."""
    saving: float
    """What `total` is expected to save against `read_everything`. It is negative only if reviewers err."""
    auc: stats.Range
    """The ranking quality assumed."""
    curve: list[CostAtTarget]
    buys: BudgetBuys | None


def budget(request: BudgetRequest) -> BudgetResponse:
    auc = stats.Range.around(request.auc) if request.auc else USUAL_AUC
    auc = stats.Range(request.auc_low or auc.low, auc.expected, request.auc_high or auc.high)
    richness = request.richness
    matter = partial(
        stats.Matter,
        request.documents,
        stats.Range(request.richness_low or richness, richness, request.richness_high or richness),
        request.rates(),
        auc=auc,
        **request.model_dump(include={"training_size", "confidence", "power", "miss_rate", "false_hit_rate"}),
    )
    fixed = matter(richness_margin=request.richness_margin)
    running = matter(richness_margin=None, proof_sizes=partial(_round_sizes, request))
    plan = fixed.budget(request.target_recall)
    proof = running.budget(request.target_recall)
    buys = _buys(fixed, running, request.budget) if request.budget else None
    return BudgetResponse(
        **asdict(plan),
        power=1 if plan.reads_everything else request.power,
        running_proof=RunningProofRoute(**asdict(proof), rounds=proof.validation),
        saving=round(plan.read_everything.cost.expected - plan.total.cost.expected, 2),
        auc=auc,
        curve=[
            _cost_at(fixed, running, target) for target in sorted({*_CURVE_TARGETS, request.target_recall})
        ],
        buys=buys,
        method="binormal",
        sides="two",
        guarantee="approximate",
        confidence=request.confidence,
        statement=_statement(request, plan, proof, buys),
    )


def _round_sizes(request: BudgetRequest, points: StoppingPoints, target: float) -> Floats:
    """Rounds draw only documents with no final label. Reviewers who do not err give final ones."""
    found = points.produced * points.precision
    training = min(request.training_size, request.documents)
    open_documents = request.documents - training - (points.checks if request.has_errors else points.review)
    return np.ceil(audit_labels(open_documents.clip(0), found, found[-1] - found, target, request.confidence))


def _cost_at(fixed: stats.Matter, running: stats.Matter, target: float) -> CostAtTarget:
    plan = fixed.expected_plan(target)
    return CostAtTarget(
        **asdict(plan),
        target_recall=target,
        documents=plan.documents,
        running_proof_cost=running.expected_plan(target).cost,
    )


def _buys(fixed: stats.Matter, running: stats.Matter, money: float) -> BudgetBuys:
    provable = running.provable_recall(money)
    return BudgetBuys(
        provable_recall=fixed.provable_recall(money),
        running_proof_recall=provable,
        # A running proof's rounds find documents too.
        reachable_recall=max(fixed.reachable_recall(money), running.reachable_recall(money), provable or 0),
    )


def _statement(
    request: BudgetRequest, plan: stats.Budget, proof: stats.Budget, buys: BudgetBuys | None
) -> str:
    money, target = request.money, wording.given(request.target_recall)
    everything = "a final reading of everything" if request.has_errors else "reading everything"
    linear = money(plan.read_everything.cost.expected)

    def price(route: stats.Budget) -> str:
        cost = route.total.cost
        return (
            f"take {wording.documents(route.total.documents.expected)} and cost {money(cost.expected)} "
            f"({money(cost.low)} to {money(cost.high)})"
        )

    fixed = f"Reviewing to {target} recall and validating it is expected to {price(plan)}"
    if plan.reads_everything:
        fixed = (
            f"No review that validates {target} recall beats {everything}, which needs no sample and is "
            f"expected to {price(plan)}"
        )
    if request.has_errors:
        fixed += f", against {linear} for one pass that finds about {wording.about(1 - request.miss_rate)}"
    elif not plan.reads_everything:
        fixed += f", against {linear} for reading everything"
    clauses = [fixed, f"with a running proof it would {price(proof)}"]
    if proof.reads_everything:
        clauses[1] = f"a running proof would not beat {everything}"
    if buys and request.budget:
        validated, proved = (
            f"{wording.given(recall)} recall" if recall else "no target"
            for recall in (buys.provable_recall, buys.running_proof_recall)
        )
        bought = f"is expected to prove {validated} by a validation, or {proved} by a running proof"
        if buys.provable_recall == 1:
            bought = f"pays for {everything}"
        clauses.append(f"a budget of {money(request.budget)} {bought}")
    return f"{'; '.join(clauses)}."
