"""A forecast in sentences."""

from collections.abc import Callable, Iterator

from labelplan.certification.wording import at_least, counted, documents, given
from labelplan.features.forecasts.schemas import (
    FirstPass,
    ForecastCounts,
    Proved,
    SampleUsed,
    Split,
    ToTarget,
)
from labelplan.stats import Range

_FEW_HITS, _FEW_TRAINED = 15, 20


def summary(
    counts: ForecastCounts,
    recall: Range,
    goal: ToTarget,
    first_pass: FirstPass | None,
    proved: Proved | None,
    money: Callable[[float], str],
) -> str:
    target, review = given(goal.target_recall), goal.review
    lead = (
        f"With {documents(counts.found)} coded relevant, recall is about {_share(recall.expected)} "
        f"({_share(recall.low)} to {_share(recall.high)})"
    )
    if first_pass and (first_pass.misses.expected or first_pass.false_hits.expected):
        lead += (
            f", allowing for a first pass that has wrongly rejected about {first_pass.misses.expected:,.0f} "
            f"and wrongly marked about {first_pass.false_hits.expected:,.0f}"
        )
    if proved and proved.recall >= goal.target_recall:
        return f"{lead}; {target} is already proved."
    if not review.documents.expected:
        return f"{lead}, so {target} has probably been reached, but is not yet proved."
    return (
        f"{lead}; reaching {target} is expected to take {documents(review.documents.expected)} more "
        f"({review.documents.low:,.0f} to {review.documents.high:,.0f}) and cost "
        f"{money(review.cost.expected)}."
    )


def stop(proved: Proved) -> str:
    source = "The running proof" if proved.by == "proof" else "A passed validation"
    return (
        f"Stop: no more labels are needed. {source} shows with {given(proved.confidence)} confidence that "
        f"recall is at least {at_least(proved.recall)}, taking its labels as correct."
    )


def advice(split: Split, check_first: int, target: float, money: Callable[[float], str]) -> str:
    best = split.cheapest
    if best is None:
        return f"No sample within the limit could prove {given(target)}: lower the target or the confidence."
    proof = (
        f"a validation of about {documents(best.validation)} would prove {given(target)} with a "
        f"chance of about {_share(best.chance_of_passing)}"
    )
    steps = [
        *([f"review about {documents(best.review)} more"] if best.review else []),
        *([f"check about {counted(best.check, 'first-pass label')}"] if best.check else []),
    ]
    plan = f"validate now: {proof}."
    if steps:
        now = split.options[0]
        instead = "" if now.review or now.check else f", against {money(now.cost)} for validating now"
        plan = (
            f"{', '.join(steps)} and forecast again: by then {proof}, "
            f"at a cost of {money(best.cost)} in all{instead}."
        )
    if not check_first:
        return plan[0].upper() + plan[1:]
    return (
        f"First check {counted(check_first, 'label')} and forecast again, since much depends on reviewers' "
        f"errors that nothing has measured. Until then, the best plan is to {plan}"
    )


def attempts_used(draws: int, attempts: int) -> str:
    if draws < attempts:
        return ""
    return " But the declared attempts are used up: a further draw states less confidence, and cannot pass."


def proof_under_way(proved: Proved | None) -> str:
    if proved is None or proved.by != "proof":
        return ""
    return " The running proof needs no validation, and says itself what is left by that route."


def warnings(sample: SampleUsed, trained: int, has_platform_scores: bool) -> Iterator[str]:
    if sample.hits < _FEW_HITS:
        yield (
            f"The sample holds only {documents(sample.hits)} coded relevant, so the forecast leans on its "
            "assumptions. A larger sample would tell more."
        )
    if 2 * sample.labeled_before > sample.size:
        yield (
            "Most of the sample had labels when it was drawn, and only the rest tells what is left to find. "
            "A sample of the unread documents would tell more."
        )
    if sample.uncovered:
        yield (
            f"The sample's population lacks {documents(sample.uncovered)} of those unread. The forecast "
            "takes them to be like the rest."
        )
    if sample.scoring == "platform":
        yield "If the platform's model trained on the control set, this forecast is too hopeful."
        return
    if trained < _FEW_TRAINED:
        yield (
            f"The model has learnt from only {trained} relevant documents, so the ranking will change much. "
            "Forecast again after a few batches."
        )
    if has_platform_scores:
        yield (
            "Batches follow the platform's scores, but this forecast is of labelplan's own ranking. To "
            "forecast the platform's, make a sample that it did not train on a control set."
        )


def _share(rate: float) -> str:
    """A whole percentage that never rounds to certainty."""
    return f"{min(max(round(100 * rate), 1), 99 if rate < 1 else 100)}%"
