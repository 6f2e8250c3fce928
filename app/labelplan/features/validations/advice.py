"""A plan in words: what its chance of passing rests on, and what to weigh before drawing."""

from collections.abc import Iterator

from labelplan.certification.wording import about, at_least, counted, documents
from labelplan.features.validations.schemas import Evidence, SizedValidation, ValidationRequest


def statement(draw: SizedValidation) -> str:
    plan = draw.plan
    if not draw.size:
        return "No document needs reading: the discard pile is too small to put recall under the target."
    size = f"The draw has {documents(draw.size)}"
    if plan.fewest_labels is not None:
        size = f"The draw takes from {plan.fewest_labels:,} to {counted(draw.size, 'label')}"
    if not plan.can_pass:
        return f"{size}, and cannot pass."
    if plan.expected_recall_from == "halfway":
        return f"{size}. Its chance of passing is unknown: nothing has measured the recall."
    source = "as you expect" if plan.expected_recall_from == "request" else f"by {_named(draw.evidence)}"
    if plan.power is None:
        return f"{size}. Recall is about {about(plan.expected_recall)}, {source}."
    precision = f", and precision is {about(plan.expected_precision)}" if plan.expected_precision else ""
    return (
        f"{size}. It passes with a chance of {at_least(min(plan.power, 0.999))} if recall is "
        f"{about(plan.expected_recall)}, {source}{precision}."
    )


def warnings(
    draw: SizedValidation, request: ValidationRequest, open_documents: int, open_draws: int
) -> Iterator[str]:
    plan, known = draw.plan, draw.evidence
    if not draw.is_declared:
        yield "The declared attempts are used up, so this draw cannot pass."
    elif not plan.can_pass:
        yield "The sample is too small to pass, even without an error. Raise `size`, or leave it out."
    if draw.size and plan.expected_recall_from == "halfway":
        yield (
            f"A recall of {about(plan.expected_recall)} is only assumed, and a failure spends an attempt. "
            "Make a forecast first, or give `expected_recall`."
        )
    if known and known.recall_now <= draw.apparent_target:
        yield f"By {_named(known)}, recall is about {about(known.recall_now)}. Review further first."
    if known and known.stale:
        yield (
            f"The labels or the corpus have changed since the {known.source}, which gave a recall of "
            f"{about(known.recall)}. Carried forward, that is about {about(known.recall_now)}."
        )
    if draw.target_precision and plan.expected_precision and not request.expected_precision:
        yield f"Precision is assumed to be {about(plan.expected_precision)}; `expected_precision` sets it."
    if open_documents:
        yield (
            f"Open batches hold {documents(open_documents)} without a label, which the draw counts as "
            "discarded. Send their labels first."
        )
    if open_draws:
        yield f"The review has {counted(open_draws, 'open draw')}. This one would be a further attempt."


def _named(known: Evidence | None) -> str:
    return f"the review's {'stale' if known.stale else 'latest'} {known.source}" if known else "an assumption"
