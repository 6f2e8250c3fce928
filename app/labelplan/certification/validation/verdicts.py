"""From a draw and its labels to a verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from itertools import takewhile
from typing import Literal, get_args

from labelplan.certification.validation.protocol import (
    Drawn,
    StratumName,
    ValidationProtocol,
    ValidationTerms,
)
from labelplan.kit.schemas import ResponseModel
from labelplan.stats import (
    Count,
    Recall,
    failing_missed,
    first_proof,
    recall_from_elusion,
    recall_from_samples,
    sequential_recall,
)
from labelplan.stats.inputs import Guarantee

Value = Literal["positive", "negative", "neutral"]
Labels = Mapping[str, Value]
Outcome = Literal["proved", "not_proved", "past_declared_attempts", "abandoned"]


class StratumTally(ResponseModel):
    name: StratumName
    population: int
    sample: int
    positive: int
    negative: int
    neutral: int
    unlabeled: int

    def count(self, *, favouring: bool = False) -> Count:
        """A neutral code counts against the claim unless `favouring`. A missing label always does."""
        if self.name == "produced":
            return Count(self.population, self.sample, self.positive + self.neutral * favouring)
        return Count(self.population, self.sample, self.sample - self.negative - self.neutral * favouring)


class RecallBound(ResponseModel):
    estimate: float
    low: float
    """found_low / (found_low + missed_high), a one-sided bound."""
    found_low: int
    missed_high: int
    missed_estimate: float
    reaches_target: bool
    method: str
    guarantee: Guarantee


class Verdict(ResponseModel):
    status: Literal["passed", "failed"]
    outcome: Outcome
    """Only `proved` passes. `past_declared_attempts` is a bound that reached the target too late."""
    counts: list[StratumTally]
    recall: RecallBound
    recall_favouring_neutrals: RecallBound | None
    """The other reading, in which neutral codes count for the claim. It decides nothing."""
    missed: list[str]
    """The discarded documents that the sample showed to be relevant."""
    wrongly_produced: list[str]
    """Blind: the produced documents that it showed not to be."""
    undecided: list[str]
    """Coded neutral."""

    @property
    def sample(self) -> int:
        """It rests on this many documents, the first of the draw."""
        return sum(stratum.sample for stratum in self.counts)


def judge(
    protocol: ValidationProtocol, drawn: Sequence[Drawn], labels: Labels, *, abandoned: bool = False
) -> Verdict | None:
    """Return None while labels are awaited. Of a sequential draw, the first `len(labels)` are enough."""
    if protocol.design == "sequential":
        drawn = labeled_prefix(drawn, labels)
        stop = _sequential_stop(protocol, [labels[each.id] != "negative" for each in drawn])
        drawn, ended = drawn[:stop], stop is not None
    else:
        ended = all(each.id in labels for each in drawn)
    if not (ended or abandoned):
        return None
    counts = tally(protocol, drawn, labels)
    recall = recall_bound(protocol, counts)
    outcome: Outcome = "proved" if protocol.is_declared else "past_declared_attempts"
    if not (ended and recall.reaches_target):
        outcome = "not_proved" if ended else "abandoned"
    undecided = [each.id for each in drawn if labels.get(each.id) == "neutral"]
    return Verdict(
        status="passed" if outcome == "proved" else "failed",
        outcome=outcome,
        counts=counts,
        recall=recall,
        recall_favouring_neutrals=recall_bound(protocol, counts, favouring=True) if undecided else None,
        missed=[
            each.id for each in drawn if each.stratum != "produced" and labels.get(each.id) == "positive"
        ],
        wrongly_produced=[
            each.id for each in drawn if each.stratum == "produced" and labels.get(each.id) == "negative"
        ],
        undecided=undecided,
    )


def labeled_prefix(drawn: Sequence[Drawn], labels: Labels) -> list[Drawn]:
    return list(takewhile(lambda each: each.id in labels, drawn))


def _sequential_stop(protocol: ValidationProtocol, hits: list[bool]) -> int | None:
    """The first length that settles it, so that it does not matter how labels are parted into uploads."""
    found, target = protocol.found, protocol.target_recall
    if proof := first_proof(found, protocol.discarded, hits, target, confidence=protocol.level):
        return proof.sample
    lengths = [length for length, hit in enumerate(hits, 1) if hit]
    too_many = failing_missed(found, target)
    if len(lengths) >= too_many:
        return lengths[too_many - 1]
    return len(hits) if len(hits) == protocol.size else None


def tally(protocol: ValidationProtocol, drawn: Sequence[Drawn], labels: Labels) -> list[StratumTally]:
    counted = Counter((each.stratum, labels.get(each.id, "unlabeled")) for each in drawn)
    tallies = []
    for stratum in protocol.strata:
        codes = {code: counted[stratum.name, code] for code in (*get_args(Value), "unlabeled")}
        tallies.append(StratumTally(**dict(stratum), sample=sum(codes.values()), **codes))
    return tallies


def recall_bound(
    terms: ValidationTerms, counts: Sequence[StratumTally], *, favouring: bool = False
) -> RecallBound:
    recall = bound(terms, [stratum.count(favouring=favouring) for stratum in counts])
    return RecallBound(**asdict(recall), reaches_target=recall.proves(terms.target_recall))


def bound(terms: ValidationTerms, counts: Sequence[Count]) -> Recall:
    """The design's bound, from a count for each stratum; `produced` comes first."""
    produced, *discarded = counts
    if terms.design == "blind":
        return recall_from_samples([produced], discarded, confidence=terms.level)
    method = sequential_recall if terms.design == "sequential" else recall_from_elusion
    recall = method(produced.population, discarded[0], confidence=terms.level)
    if discarded[0].sample:
        return recall
    # Nothing was read, so there is nothing to estimate from: the whole pile counts as missed.
    return replace(recall, estimate=recall.low, missed_estimate=recall.missed_high)
