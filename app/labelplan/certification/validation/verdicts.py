"""From a draw and its labels to a verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Literal, get_args

from pydantic import Field

from labelplan.certification.validation.bounds import (
    Counts,
    PrecisionBound,
    RecallBound,
    falls_short,
    precision_bound,
    recall_bound,
)
from labelplan.certification.validation.protocol import Drawn, NamedStratum, ValidationProtocol
from labelplan.kit.schemas import ResponseModel
from labelplan.stats import Count, failing_missed, first_proof

Value = Literal["positive", "negative", "neutral"]
Labels = Mapping[str, Value]
Outcome = Literal["proved", "not_proved", "past_declared_attempts", "abandoned"]


class StratumTally(NamedStratum):
    sample: int
    positive: int
    negative: int
    neutral: int
    unlabeled: int

    def count(self, *, favouring: bool = False) -> Count:
        """A neutral code counts against the claim unless `favouring`. A missing label always does."""
        if self.is_produced:
            return Count(self.population, self.sample, self.positive + self.neutral * favouring)
        return Count(self.population, self.sample, self.sample - self.negative - self.neutral * favouring)


class GroupBounds(ResponseModel):
    """The limits for one value of `stratify_by`. Each holds on its own, and none decides anything."""

    group: str | None
    population: int
    sample: int
    recall: RecallBound | None
    """Null if no document of the group is known to be relevant."""
    precision: PrecisionBound | None


class Verdict(ResponseModel):
    status: Literal["passed", "failed"]
    outcome: Outcome
    """Only `proved` passes. `past_declared_attempts` is a bound that reached the target too late."""
    counts: list[StratumTally]
    recall: RecallBound
    precision: PrecisionBound | None = None
    """Null unless the design samples the production."""
    groups: list[GroupBounds] = Field(default_factory=list)
    recall_favouring_neutrals: RecallBound | None
    """The other reading, in which neutral codes count for the claim. It decides nothing."""
    missed: list[str]
    """The discarded documents that the sample showed to be relevant."""
    wrongly_produced: list[str]
    """The produced documents that it showed not to be."""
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
    tallies = tally(protocol, drawn, labels)
    recall = recall_bound(protocol, counts_of(tallies))
    precision = precision_bound(protocol, counts_of(tallies))
    outcome: Outcome = "proved" if protocol.is_declared else "past_declared_attempts"
    if abandoned or falls_short(recall, precision):
        outcome = "abandoned" if abandoned else "not_proved"
    undecided = [each.id for each in drawn if labels.get(each.id) == "neutral"]
    mistaken = [each for each in drawn if labels.get(each.id) == mistake(each.is_produced)]
    favouring = recall_bound(protocol, counts_of(tallies, favouring=True)) if undecided else None
    return Verdict(
        status="passed" if outcome == "proved" else "failed",
        outcome=outcome,
        counts=tallies,
        recall=recall,
        precision=precision,
        groups=list(_by_group(protocol, tallies)),
        recall_favouring_neutrals=favouring,
        missed=[each.id for each in mistaken if not each.is_produced],
        wrongly_produced=[each.id for each in mistaken if each.is_produced],
        undecided=undecided,
    )


def mistake(is_produced: bool) -> Value:
    """Return the label that shows a mistake of the review."""
    return "negative" if is_produced else "positive"


def _by_group(protocol: ValidationProtocol, tallies: Sequence[StratumTally]) -> Iterator[GroupBounds]:
    for number in sorted({each.group_number for each in tallies} - {0}):
        own = [each for each in tallies if each.group_number == number]
        recall = recall_bound(protocol, counts_of(own))
        is_known = recall.found_low or any(each.positive for each in own)
        yield GroupBounds(
            group=own[0].group,
            population=sum(each.population for each in own),
            sample=sum(each.sample for each in own),
            recall=recall if is_known else None,
            precision=precision_bound(protocol, counts_of(own)),
        )


def labeled_prefix(drawn: Sequence[Drawn], labels: Labels) -> list[Drawn]:
    return list(takewhile(lambda each: each.id in labels, drawn))


def _sequential_stop(protocol: ValidationProtocol, hits: list[bool]) -> int | None:
    """The first length that settles it, so that it does not matter how labels are parted into uploads."""
    found, target = protocol.found, protocol.apparent_target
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
        tallies.append(StratumTally.model_validate(dict(stratum, sample=sum(codes.values())) | codes))
    return tallies


def counts_of(tallies: Sequence[StratumTally], *, favouring: bool = False) -> Counts:
    return Counts(
        produced=[each.count(favouring=favouring) for each in tallies if each.is_produced],
        discarded=[each.count(favouring=favouring) for each in tallies if not each.is_produced],
    )
