"""The history of a validation's labels: which of them the verdict counts, and what the others show."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby

from labelplan.certification.validation.protocol import Drawn, ValidationProtocol
from labelplan.certification.validation.verdicts import (
    Labels,
    RecallBound,
    Value,
    Verdict,
    labeled_prefix,
    recall_bound,
    tally,
)
from labelplan.kit.schemas import ResponseModel


@dataclass(slots=True)
class ValidationLabel:
    id: str
    number: int
    """The document's place in the draw, from 1."""
    value: Value
    upload: int
    """The validation's uploads are numbered from 1."""
    created_at: datetime
    key_id: str


@dataclass(slots=True)
class ChangedLabel(ValidationLabel):
    previous: Value


class Hindsight(ResponseModel):
    changed_before_verdict: list[ChangedLabel]
    recall_by_first_labels: RecallBound | None
    """Had those changes not been made."""
    overturns: list[ChangedLabel]
    """Changes that came too late to count."""
    recall_by_latest_labels: RecallBound | None
    """With the overturns, and any labels that the verdict did not count."""
    also_missed: list[str]
    """Discarded documents now labelled relevant that the verdict does not list."""


def latest(history: Iterable[ValidationLabel]) -> Labels:
    return {label.id: label.value for label in history}


def counted_labels(
    protocol: ValidationProtocol,
    drawn: Sequence[Drawn],
    history: Sequence[ValidationLabel],
    upload: int | None = None,
) -> Labels:
    """Return each document's label that counts, as of `upload` or else the last one."""
    return latest(
        _counted(protocol, drawn, [each for each in history if upload is None or each.upload <= upload])
    )


def _counted(
    protocol: ValidationProtocol, drawn: Sequence[Drawn], history: Iterable[ValidationLabel]
) -> list[ValidationLabel]:
    """Leave out the labels that take back a mistake of the review once it has done its harm.

    Otherwise a user could hold back the last label, see the failure, and talk the hits away. In a sequential
    draw each hit does its harm at once: it puts off the end.
    """
    produced = {each.id for each in drawn if each.stratum == "produced"}
    labels: dict[str, Value] = {}
    kept: list[ValidationLabel] = []
    for _, group in groupby(history, lambda each: each.upload):
        given = list(group)
        safe = [each for each in given if labels.get(each.id) != _mistake(each.id in produced)]
        if len(safe) < len(given) and (protocol.design == "sequential" or _is_lost(protocol, drawn, labels)):
            given = safe
        labels |= latest(given)
        kept += given
    return kept


def _mistake(is_produced: bool) -> Value:
    return "negative" if is_produced else "positive"


def _is_lost(protocol: ValidationProtocol, drawn: Sequence[Drawn], labels: Labels) -> bool:
    """Whether the target is out of reach, whatever the unlabelled and neutral documents turn out to be."""
    hopeful = {each.id: labels.get(each.id, "neutral") for each in drawn}
    return not recall_bound(protocol, tally(protocol, drawn, hopeful), favouring=True).reaches_target


def hindsight(
    protocol: ValidationProtocol,
    drawn: Sequence[Drawn],
    history: Sequence[ValidationLabel],
    verdict: Verdict,
    verdict_upload: int,
) -> Hindsight:
    """`history` is oldest first. Of a sequential draw, the first `len(history)` are enough."""
    early = (label for label in history if label.upload <= verdict_upload)
    in_time = {(label.id, label.upload) for label in _counted(protocol, drawn, early)}
    first: dict[str, Value] = {}
    last: dict[str, Value] = {}
    changes = []
    for label in history:
        if label.id in last:
            changes.append(ChangedLabel(**asdict(label), previous=last[label.id]))
        elif label.upload <= verdict_upload:
            first[label.id] = label.value
        last[label.id] = label.value
    before = [change for change in changes if (change.id, change.upload) in in_time]
    by_first = tally(protocol, drawn[: verdict.sample], first)
    read = labeled_prefix(drawn, last) if protocol.design == "sequential" else drawn
    by_latest = tally(protocol, read, last)
    listed = {*verdict.missed, *(each.id for each in drawn if each.stratum == "produced")}
    return Hindsight(
        changed_before_verdict=before,
        recall_by_first_labels=recall_bound(protocol, by_first) if before else None,
        overturns=[change for change in changes if (change.id, change.upload) not in in_time],
        recall_by_latest_labels=recall_bound(protocol, by_latest) if by_latest != verdict.counts else None,
        also_missed=[each for each, value in last.items() if value == "positive" and each not in listed],
    )
