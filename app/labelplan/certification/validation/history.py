"""The history of a validation's labels: which of them the verdict counts, and what the others show."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import groupby

from pydantic import Field

from labelplan.certification.second_look import awaits_second_look
from labelplan.certification.validation.bounds import (
    PrecisionBound,
    RecallBound,
    precision_bound,
    reaches_targets,
    recall_bound,
)
from labelplan.certification.validation.protocol import Drawn, ValidationProtocol
from labelplan.certification.validation.verdicts import (
    Labels,
    Value,
    Verdict,
    counts_of,
    judge,
    labeled_prefix,
    mistake,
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
    second_looks: list[ChangedLabel] = Field(default_factory=list)
    """Under `second_look`: each second label, whether or not it agrees with the first."""
    recall_before_second_looks: RecallBound | None = None
    changed_before_verdict: list[ChangedLabel]
    recall_by_first_labels: RecallBound | None
    """Had those changes not been made."""
    precision_by_first_labels: PrecisionBound | None = None
    overturns: list[ChangedLabel]
    """Changes that came too late to count."""
    recall_by_latest_labels: RecallBound | None
    """With the overturns, and any labels that the verdict did not count."""
    precision_by_latest_labels: PrecisionBound | None = None
    also_missed: list[str]
    """Discarded documents now labelled relevant that the verdict does not list."""


def latest(history: Iterable[ValidationLabel]) -> Labels:
    return {label.id: label.value for label in history}


class Replay:
    """The labels that count as of an upload, by default the last.

    A label that takes back a mistake of the review does not count once the mistake has done its harm.
    Otherwise a user could hold back the last label, see the failure, and talk the hits away. In a sequential
    draw each hit does its harm at once: it puts off the end. A declared second look always counts.
    """

    def __init__(
        self,
        protocol: ValidationProtocol,
        drawn: Sequence[Drawn],
        history: Iterable[ValidationLabel],
        upload: int | None = None,
    ) -> None:
        """`history` is oldest first. Of a sequential draw, the first `len(history)` are enough."""
        self.protocol, self.drawn = protocol, drawn
        self.labels: dict[str, Value] = {}
        self.counted: list[ValidationLabel] = []
        self.second_looks: list[ChangedLabel] = []
        self.awaiting: dict[str, int] = {}
        """The documents that await a second look, with their numbers in the draw."""
        self._produced = {each.id for each in drawn if each.is_produced}
        self._readings: defaultdict[str, list[bool]] = defaultdict(list)
        for number, given in groupby(history, lambda each: each.upload):
            if upload is None or number <= upload:
                self._add(list(given))

    @property
    def settled(self) -> Labels:
        return {each: value for each, value in self.labels.items() if each not in self.awaiting}

    def verdict(self, *, abandoned: bool = False) -> Verdict | None:
        verdict = judge(self.protocol, self.drawn, self.settled)
        if verdict is None and abandoned:
            return judge(self.protocol, self.drawn, self.labels, abandoned=True)
        return verdict

    def _add(self, given: list[ValidationLabel]) -> None:
        safe = [each for each in given if each.id in self.awaiting or not self._shows_mistake(each.id)]
        if len(safe) < len(given) and (self.protocol.design == "sequential" or self._is_lost()):
            given = safe
        self.counted += given
        for label in given:
            if self.awaiting.pop(label.id, None):
                self.second_looks.append(ChangedLabel(**asdict(label), previous=self.labels[label.id]))
            self.labels[label.id] = label.value
            if self.protocol.second_look:
                self._readings[label.id].append(self._shows_mistake(label.id))
                if awaits_second_look(self._readings[label.id]):
                    self.awaiting[label.id] = label.number

    def _shows_mistake(self, document: str) -> bool:
        return self.labels.get(document) == mistake(document in self._produced)

    def _is_lost(self) -> bool:
        """Whether a pass is out of reach, whatever the open and neutral documents turn out to be."""
        settled = self.settled
        hopeful = {each.id: settled.get(each.id, "neutral") for each in self.drawn}
        counts = counts_of(tally(self.protocol, self.drawn, hopeful), favouring=True)
        return not reaches_targets(self.protocol, counts)


def hindsight(replay: Replay, history: Sequence[ValidationLabel], verdict: Verdict, upload: int) -> Hindsight:
    """Compare the verdict, which `replay` and `upload` are of, with the first labels and the latest."""
    protocol, drawn = replay.protocol, replay.drawn
    in_time = {(label.id, label.upload) for label in replay.counted}
    looks = {(label.id, label.upload) for label in replay.second_looks}
    first: dict[str, Value] = {}
    last: dict[str, Value] = {}
    changes = []
    for label in history:
        if label.id in last and (label.id, label.upload) not in looks:
            changes.append(ChangedLabel(**asdict(label), previous=last[label.id]))
        elif label.upload <= upload:
            first[label.id] = label.value
        last[label.id] = label.value
    before = [change for change in changes if (change.id, change.upload) in in_time]
    overturned = {look.id: look.previous for look in replay.second_looks if look.value != look.previous}
    by_one_look = counts_of(tally(protocol, drawn[: verdict.sample], replay.labels | overturned))
    by_first = counts_of(tally(protocol, drawn[: verdict.sample], first))
    read = labeled_prefix(drawn, last) if protocol.design == "sequential" else drawn
    now = tally(protocol, read, last)
    has_moved = now != verdict.counts
    listed = {*verdict.missed, *(each.id for each in drawn if each.is_produced)}
    return Hindsight(
        second_looks=replay.second_looks,
        recall_before_second_looks=recall_bound(protocol, by_one_look) if overturned else None,
        changed_before_verdict=before,
        recall_by_first_labels=recall_bound(protocol, by_first) if before else None,
        precision_by_first_labels=precision_bound(protocol, by_first) if before else None,
        overturns=[change for change in changes if (change.id, change.upload) not in in_time],
        recall_by_latest_labels=recall_bound(protocol, counts_of(now)) if has_moved else None,
        precision_by_latest_labels=precision_bound(protocol, counts_of(now)) if has_moved else None,
        also_missed=[each for each, value in last.items() if value == "positive" and each not in listed],
    )
