"""A validation in words. Bounds are rounded down, so a sentence never claims too much."""

from collections.abc import Iterator

from labelplan.certification.removals import with_removals
from labelplan.certification.restores import restore_cautions
from labelplan.certification.scopes import with_scope
from labelplan.certification.validation.bounds import PrecisionBound, RecallBound, falls_short
from labelplan.certification.validation.protocol import ValidationProtocol
from labelplan.certification.validation.schemas import ValidationFindings
from labelplan.certification.validation.verdicts import Verdict
from labelplan.certification.wording import about, at_least, counted, documents, given

# Two reviews whose produced sets overlap this much may well ask the same question.
_SIMILAR = 0.5
LABELS_ARE_TRUSTED = "The sample's labels are taken as correct."


def statement(validation: ValidationFindings) -> str:
    """It is what gets quoted, so it carries whatever takes away from the claim itself."""
    sentences = [_claim(validation, validation.verdict)]
    has_bound = validation.verdict and validation.outcome != "abandoned" and validation.confidence > 0
    if has_bound and validation.precision:
        sentences.append(_about_precision(validation, validation.precision))
    if members := validation.circumstances.family_members:
        sentences.append(
            f"This is the production with its families: {members:,} of the {validation.found:,} count "
            "as coded relevant because a member of their family is."
        )
    if validation.status == "passed":
        sentences += [*_doubts(validation), *_about_repeats(validation)]
    if has_bound:
        sentences += _about_validators(validation)
    return with_removals(
        with_scope(" ".join(sentences), validation.scope), validation.removals, validation.review_id
    )


def _about_precision(protocol: ValidationProtocol, precision: PrecisionBound) -> str:
    claim = (
        f"With the same confidence, taken on its own, precision is at least "
        f"{low_in_words(precision, protocol.target_precision)} among the {documents(protocol.found)} "
        "coded relevant"
    )
    if protocol.target_precision is None:
        return f"{claim}."
    reach = "reaches" if precision.reaches_target else "does not prove"
    return f"{claim}, which {reach} the precision target of {given(protocol.target_precision)}."


def _about_validators(protocol: ValidationProtocol) -> Iterator[str]:
    if protocol.second_look:
        yield "Each label that showed a mistake of the review was read again, and the second label counts."
    if protocol.sensitivity == 1:
        yield LABELS_ARE_TRUSTED
    else:
        yield (
            f"{LABELS_ARE_TRUSTED[:-1]}, except that they are assumed to recognise as few as "
            f"{given(protocol.sensitivity)} of the missed documents."
        )


def _doubts(validation: ValidationFindings) -> Iterator[str]:
    if not validation.samples_production:
        yield "It assumes that every document coded relevant is relevant."
    if validation.stale:
        yield "The result is stale: it does not describe the review as it now stands."
    if later := validation.hindsight:
        if falls_short(later.recall_by_first_labels, later.precision_by_first_labels):
            yield "It passes only through labels that were changed before the verdict."
        if later.overturns and falls_short(later.recall_by_latest_labels, later.precision_by_latest_labels):
            yield "With the labels that have been overturned, it would not pass."
    if validation.contradicted:
        yield (
            f"It counts as not relevant {documents(len(validation.contradicted))} that the review, or "
            "another of its validations, has coded relevant."
        )
    if validation.disputed:
        yield (
            f"It counts as found {documents(len(validation.disputed))} that a blind validation of this "
            "review labelled not relevant, and a sample shows only some of such errors."
        )


def _claim(protocol: ValidationProtocol, verdict: Verdict | None) -> str:
    target = f"the target of {given(protocol.target_recall)}"
    if verdict is None:
        return f"No claim can be made yet: the sample that tests {target} awaits its labels."
    if verdict.outcome == "abandoned":
        return f"The validation was abandoned before it was complete, so {target} is not proved."
    if protocol.confidence == 0:
        return f"So many samples have been drawn that no confidence is left, and {target} is not proved."
    claim = (
        f"With {confidence_in_words(protocol.confidence)} confidence, the review found at least "
        f"{low_in_words(verdict.recall, protocol.target_recall)} of the relevant documents among these "
        f"{protocol.found + protocol.discarded:,}"
    )
    if verdict.outcome == "proved":
        return f"{claim}, which meets {target}."
    if verdict.outcome == "not_proved" and verdict.recall.reaches_target:
        return f"{claim}, which reaches {target}; but the validation fails on precision."
    if verdict.outcome == "not_proved":
        return f"{claim}, which does not prove {target}."
    return (
        f"{claim}; but this was {_which_draw(protocol)}, so {target} is not proved at the declared "
        f"{given(protocol.declared_confidence)} confidence."
    )


def _which_draw(protocol: ValidationProtocol) -> str:
    own = f"draw {protocol.attempt} of {protocol.attempts} declared"
    if not protocol.inherited:
        return own
    return f"{own}, after {len(protocol.inherited):,} failed on nearly the same production in another review"


def confidence_in_words(rate: float) -> str:
    """With every digit, unless a third of an error has left endless ones."""
    return given(rate) if round(rate, 9) == rate else at_least(rate)


def low_in_words(bound: RecallBound | PrecisionBound, target: float | None) -> str:
    """Rounding down must not carry a bound under the target that it reaches."""
    shown = at_least(bound.low)
    if target and bound.reaches_target and float(shown[:-1]) < float(given(target)[:-1]):
        return given(target)
    return shown


def cautions(validation: ValidationFindings, late_changes: int) -> Iterator[str]:
    yield from restore_cautions(validation.restores)
    yield from validation.stale_reasons
    yield from _about_attempts(validation)
    yield from _about_labels(validation)
    yield from _about_sets(validation)
    if late_changes:
        reason = "the earlier labels had already ruled out a pass"
        if validation.design == "sequential":
            reason = "a hit in a sequential draw cannot be taken back"
        yield f"The change to the label of {documents(late_changes)} will not count: {reason}."


def _about_attempts(validation: ValidationFindings) -> Iterator[str]:
    if not validation.is_declared:
        yield (
            f"This is {_which_draw(validation)}. It cannot pass, and its bound holds with only "
            f"{confidence_in_words(validation.confidence)} confidence."
        )
    elif not validation.plan.can_pass and validation.plan.best_low >= validation.target_recall:
        yield "The sample is too small to pass: it cannot prove the precision target."
    elif not validation.plan.can_pass:
        yield (
            f"The sample is too small to pass: at best it proves {at_least(validation.plan.best_low)} recall."
        )
    own = [each for each in validation.other_validations if each.review_id == validation.review_id]
    earlier = {each.target_recall for each in own if each.attempt < validation.attempt}
    if earlier and max(earlier) > validation.target_recall:
        yield f"The target was lowered: an earlier attempt of this review aimed at {given(max(earlier))}."
    if validation.status != "passed":
        yield from _about_repeats(validation)


def _about_repeats(validation: ValidationFindings) -> Iterator[str]:
    """Draws that the confidence does not allow for, though they may have been chances at the same claim."""
    inherited = {each.id for each in validation.inherited}
    others = [each for each in validation.other_validations if each.review_id != validation.review_id]
    if similar := [each for each in others if each.overlap >= _SIMILAR and each.id not in inherited]:
        passed = sum(each.status == "passed" for each in similar)
        left = max(float(1 - validation.total_error - sum(each.error for each in similar)), 0.0)
        yield (
            f"Other reviews that coded largely the same documents relevant have drawn "
            f"{counted(len(similar), 'sample')} of their own, of which {passed:,} passed; if they ask "
            f"the same question, the confidence is only {confidence_in_words(left)}."
        )
    if validation.proof_rounds:
        yield "The confidence does not allow for the review's running proof, another chance at the claim."
    if validation.draws_on_copies:
        yield (
            f"The confidence does not allow for {counted(validation.draws_on_copies, 'sample')} drawn from "
            "other uploads of the same document IDs."
        )


def _about_labels(validation: ValidationFindings) -> Iterator[str]:
    verdict, later = validation.verdict, validation.hindsight
    if verdict is None or later is None:
        return

    def would_be(recall: RecallBound | None) -> str:
        recall = recall or verdict.recall
        reach = "reaches" if recall.reaches_target else "falls short of"
        return (
            f"the bound would be {low_in_words(recall, validation.target_recall)}, which {reach} the target."
        )

    if verdict.undecided:
        yield (
            f"{documents(len(verdict.undecided))} coded neutral counted against the claim. Counted for it, "
            f"{would_be(verdict.recall_favouring_neutrals)}"
        )
    if later.recall_before_second_looks:
        overturned = sum(look.value != look.previous for look in later.second_looks)
        yield (
            f"The second look overturned {overturned:,} of {counted(len(later.second_looks), 'label')}. "
            f"Without it, {would_be(later.recall_before_second_looks)}"
        )
    if changes := later.changed_before_verdict:
        yield (
            f"The label of {documents(len({change.id for change in changes}))} was changed before the "
            f"verdict. By the first labels, {would_be(later.recall_by_first_labels)}"
        )
    if later.overturns:
        yield (
            f"The label of {documents(len({change.id for change in later.overturns}))} was overturned too "
            f"late to count. By the latest labels, {would_be(later.recall_by_latest_labels)}"
        )
    elif later.recall_by_latest_labels:
        yield f"Some labels came after the verdict's. With them, {would_be(later.recall_by_latest_labels)}"


def _about_sets(validation: ValidationFindings) -> Iterator[str]:
    facts = validation.circumstances
    if facts.found_without_text or facts.found_copies:
        share = (facts.found_without_text + facts.found_copies) / validation.found
        yield (
            f"Of the documents coded relevant, {facts.found_copies:,} repeat the text of another and "
            f"{facts.found_without_text:,} have no text ({about(share)} together). Each counts as found."
        )
    if facts.discarded_without_text:
        yield f"The discard pile holds {documents(facts.discarded_without_text)} without text."
    if facts.replaced_documents:
        yield f"Before the draw, imports had replaced {documents(facts.replaced_documents)}."
