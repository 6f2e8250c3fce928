from typing import Annotated, Any, get_args

from fastapi import Body

from labelplan.features.calc import budget, design, learning, lift, prevalence, recall, stopping
from labelplan.http.routing import api_router

router = api_router("Calculators")


def _one_of(request: Any, tag: str) -> Any:
    """Show each alternative's example at the route, since a union has none of its own."""
    bodies = [
        each.model_config["json_schema_extra"]["examples"][0] for each in get_args(get_args(request)[0])
    ]
    return Body(discriminator=tag, examples=bodies)


@router.post("/calc/sample-size")
def calculate_sample_size(body: design.SampleSizeRequest) -> design.SampleSizeResponse:
    """How many documents to sample for a margin of error, by five methods; or the margin that a size buys."""
    return design.sample_size(body)


@router.post("/calc/interval")
def calculate_interval(body: prevalence.IntervalRequest) -> prevalence.IntervalResponse:
    """Limits on a prevalence or an error rate, from one random sample."""
    return prevalence.interval(body)


@router.post("/calc/allocation")
def calculate_allocation(body: design.AllocationRequest) -> design.AllocationResponse:
    """How to split a sample over strata, for a size, a budget or a margin."""
    return design.allocation(body)


@router.post("/calc/stratified")
def calculate_stratified(body: prevalence.StratifiedRequest) -> prevalence.StratifiedResponse:
    """Prevalence from a stratified sample, overall and by stratum."""
    return prevalence.stratified(body)


@router.post("/calc/recall")
def calculate_recall(
    body: Annotated[recall.RecallRequest, _one_of(recall.RecallRequest, "design")],
) -> recall.RecallResponse:
    """The recall that can be claimed, from a sample of the discard pile, of the corpus, or of both sides."""
    return recall.recall(body)


@router.post("/calc/recall-plan")
def calculate_recall_plan(body: recall.RecallPlanRequest) -> recall.RecallPlanResponse:
    """The sample that can prove a recall target, the most hits it may hold, and the chance of passing."""
    return recall.recall_plan(body)


@router.post("/calc/stopping")
def calculate_stopping(
    body: Annotated[stopping.StoppingRequest, _one_of(stopping.StoppingRequest, "method")],
) -> stopping.StoppingResponse:
    """Whether the target is proved yet, by a rule that allows asking after every label."""
    return stopping.stopping(body)


@router.post("/calc/lift")
def calculate_lift(body: lift.LiftRequest) -> lift.LiftResponse:
    """Rate, lift and gain by score band, and the cheapest assignment of bands to reviewer tiers."""
    return lift.lift(body)


@router.post("/calc/learning-curve")
def calculate_learning_curve(body: learning.LearningCurveRequest) -> learning.LearningCurveResponse:
    """Whether more training labels pay, and how many a target score needs."""
    return learning.learning_curve(body)


@router.post("/calc/budget")
def calculate_budget(body: budget.BudgetRequest) -> budget.BudgetResponse:
    """Documents, hours, days and money for each stage of a review; and what a fixed budget buys."""
    return budget.budget(body)
