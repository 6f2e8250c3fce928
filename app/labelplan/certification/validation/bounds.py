"""The limits that a design's counts give on recall and precision."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

import numpy as np

from labelplan.certification.second_look import with_sensitivity
from labelplan.certification.validation.protocol import ValidationTerms
from labelplan.kit.schemas import ResponseModel
from labelplan.stats import Count, Recall, recall_from_elusion, recall_from_samples, sequential_recall, totals
from labelplan.stats.inputs import Guarantee, as_written, tail_level
from labelplan.stats.recall import recall_of, split_level
from labelplan.stats.strata import StratifiedMethod, total


class Counts(NamedTuple):
    produced: Sequence[Count]
    discarded: Sequence[Count]


class RecallBound(ResponseModel):
    estimate: float
    low: float
    """A one-sided bound."""
    found_low: int
    missed_high: int
    """Under the method `buehler`, this limit and `found_low` each hold on their own. Under the others, `low`
    is found_low / (found_low + missed_high)."""
    missed_estimate: float
    reaches_target: bool
    method: str
    guarantee: Guarantee


class PrecisionBound(ResponseModel):
    estimate: float
    low: float
    """A one-sided bound on the share of the produced documents that is relevant. It holds on its own."""
    reaches_target: bool | None
    """Null without a `target_precision`."""


def recall_bound(terms: ValidationTerms, counts: Counts) -> RecallBound:
    apparent = _recall(terms, counts)
    reaches = apparent.proves(terms.apparent_target)
    recall = allowing_for(apparent, terms.sensitivity)
    low = max(recall.low, terms.target_recall) if reaches else recall.low
    return RecallBound(**asdict(replace(recall, low=low)), reaches_target=reaches)


def precision_bound(terms: ValidationTerms, counts: Counts) -> PrecisionBound | None:
    """Return None if the design does not measure precision."""
    if not (terms.samples_production and terms.rules > 1 and counts.produced):
        return None
    share = total(counts.produced, tail_level(terms.level), "lower").as_interval()
    reaches = None if terms.target_precision is None else share.low >= terms.target_precision
    return PrecisionBound(estimate=share.estimate, low=share.low, reaches_target=reaches)


def falls_short(*bounds: RecallBound | PrecisionBound | None) -> bool:
    return any(each and each.reaches_target is False for each in bounds)


def reaches_targets(terms: ValidationTerms, counts: Counts) -> bool:
    """Each target is tested at the full level: a review that misses either passes only if that test errs."""
    return not falls_short(recall_bound(terms, counts), precision_bound(terms, counts))


def allowing_for(recall: Recall, sensitivity: float) -> Recall:
    """Lower the recall for labels that recognise only this share of the missed documents."""
    if sensitivity == 1:
        return recall
    return replace(
        recall,
        estimate=with_sensitivity(recall.estimate, sensitivity),
        low=with_sensitivity(recall.low, sensitivity),
        missed_estimate=recall.missed_estimate / sensitivity,
        missed_high=math.ceil(recall.missed_high / as_written(sensitivity)),
    )


def _recall(terms: ValidationTerms, counts: Counts) -> Recall:
    if terms.samples_production:
        if terms.rules == 1:
            return _recall_by_first_rules(counts, tail_level(terms.level))
        return recall_from_samples(*counts, confidence=terms.level)
    found = sum(each.population for each in counts.produced)
    if terms.design == "sequential":
        recall = sequential_recall(found, counts.discarded[0], confidence=terms.level)
    else:
        recall = recall_from_elusion(found, counts.discarded, confidence=terms.level)
    if any(each.sample for each in counts.discarded):
        return recall
    # Nothing was read, so there is nothing to estimate from: the whole pile counts as missed.
    return replace(recall, estimate=recall.low, missed_estimate=recall.missed_high)


def _recall_by_first_rules(counts: Counts, a: float) -> Recall:
    """Bound each side apart, the pile by whichever bound is lowest if 2% of each sample are hits."""
    a_produced, a_discarded = split_level(*counts, a)
    method: StratifiedMethod = "auto"
    if all(each.is_partial for each in counts.discarded):
        N, n = np.array([(each.population, each.sample) for each in counts.discarded], dtype=float).T
        names: tuple[StratifiedMethod, ...] = ("pooled", "product", "summed")
        method = min(names, key=lambda name: getattr(totals, name)(N, n, 0.02 * n, a_discarded, True))
    found = total(counts.produced, a_produced, "lower")
    missed = total(counts.discarded, a_discarded, "upper", method)
    return recall_of(found, missed, None, None, method="two-sample")
