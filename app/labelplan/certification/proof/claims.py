"""From the evidence to the claim and its words. The service and `labelplan verify` both come through here."""

import numpy as np

from labelplan.certification.proof.limits import Bound, Evidence, Floats, Mask, Rows
from labelplan.certification.proof.schemas import Claim, Production, ProofTerms, ProvedRate, RecallIfMissed
from labelplan.certification.second_look import with_sensitivity
from labelplan.certification.wording import at_least, counted, documents, given


def production(
    terms: ProofTerms, evidence: Evidence, produced: Mask, rows: Rows, chances: Floats | None
) -> Production:
    """The limits among `rows`. `chances` are each document's of being relevant, for the estimates."""
    return _production(terms, evidence.bound(produced, rows), produced, rows, chances)


def _production(
    terms: ProofTerms, bound: Bound, produced: Mask, rows: Rows, chances: Floats | None
) -> Production:
    recall = ProvedRate(estimate=None, low=_allowing_for(bound.recall, terms.sensitivity))
    precision = ProvedRate(estimate=None, low=bound.precision)
    if chances is not None:
        found, relevant = chances[rows[produced[rows]]].sum(), chances[rows].sum()
        if relevant:
            recall.estimate = max(_allowing_for(min(found / relevant, 1), terms.sensitivity), recall.low)
        if bound.size:
            precision.estimate = max(float(found / bound.size), precision.low)
    return Production(
        documents=len(rows),
        produced=bound.size,
        recall=recall,
        precision=precision,
        missed_high=bound.most_missed,
    )


def claim(
    terms: ProofTerms,
    evidence: Evidence,
    *,
    in_scope: Mask,
    produced: Mask,
    final: Mask,
    drawn: Mask,
    other_tests: int,
    chances: Floats | None = None,
) -> Claim:
    rows = np.flatnonzero(in_scope)
    bound = evidence.bound(produced, rows)
    whole = _production(terms, bound, produced, rows, chances)
    if not len(rows):
        whole.recall.low = 0
    is_proved = whole.recall.low >= terms.target_recall and whole.precision.low >= (
        terms.target_precision or 0
    )
    made = Claim(
        **dict(whole),
        status="proved" if is_proved else "open",
        final_labels=int(final[rows].sum()),
        final_outside_rounds=int((final & ~drawn)[rows].sum()),
        neutral=int((final & evidence.unsettled)[rows].sum()),
        recall_if_reader_misses=[
            RecallIfMissed(share=share, low=_allowing_for(bound.recall if len(rows) else 0, 1 - share))
            for share in (0.1, 0.25)
        ],
        statement="",
    )
    made.statement = " ".join(_sentences(terms, made, other_tests))
    return made


def about_families(terms: ProofTerms, whole: Production, coded: int) -> str:
    return (
        f"With {given(terms.confidence)} confidence{_assumption(terms)}, the production of "
        f"{documents(whole.produced)}, {coded:,} coded relevant and the rest in their families, has a "
        f"recall of at least {at_least(whole.recall.low)} and a precision of at least "
        f"{at_least(whole.precision.low)}. Final labels are taken as correct."
    )


def _assumption(terms: ProofTerms) -> str:
    if terms.sensitivity == 1:
        return ""
    return f" and assuming that the final reader recognises {given(terms.sensitivity)} of the misses"


def _allowing_for(recall: float, sensitivity: float) -> float:
    # Rounded, so that a recall which just meets its target is not lost in the last bit.
    return round(with_sensitivity(float(recall), sensitivity), 12)


def _sentences(terms: ProofTerms, made: Claim, other_tests: int) -> list[str]:
    limits = f"a recall of at least {at_least(made.recall.low)}"
    targets = f"{given(terms.target_recall)} recall"
    if terms.target_precision:
        targets += f" with {given(terms.target_precision)} precision"
        limits += f" and a precision of at least {at_least(made.precision.low)}"
    tenth, quarter = (at_least(each.low) for each in made.recall_if_reader_misses)
    sentences = [
        f"With {given(terms.confidence)} confidence{_assumption(terms)}, the production of "
        f"{made.produced:,} out of {documents(made.documents)} has {limits}.",
        f"The target of {targets} is {'proved' if made.status == 'proved' else 'not proved yet'}.",
        f"Final labels are taken as correct; {made.final_outside_rounds:,} of the {made.final_labels:,} "
        "were given outside the random rounds.",
        f"If the final reader overlooked a tenth of the misses, recall would be at least {tenth}; "
        f"if a quarter, at least {quarter}.",
    ]
    if other_tests:
        sentences.append(
            f"These documents have had {counted(other_tests, 'other test')} of recall; the confidence does "
            "not allow for choosing among tests of one coding."
        )
    return sentences
