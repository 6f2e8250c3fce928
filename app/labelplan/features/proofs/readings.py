"""What the ledger says of each round's documents. A label counts however it came."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.proof.rounds import RoundStratum, Value
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.labels.lines import Lines
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review

Events = list[tuple[int, Value | None]]
"""A document's final labels, with their lines' numbers. None is a line that took one away."""


@dataclass(frozen=True)
class ReadRound:
    round: Round
    readings: list[list[Value]]
    rows: Rows
    """Both of each drawn document. The row is -1 for one that is gone."""
    is_last: bool

    @cached_property
    def awaiting(self) -> list[int]:
        """The places in the draw that lack a final label, or a second look."""
        if not self.is_last:
            return []
        drawn = enumerate(zip(self.round.strata, self.readings, strict=True))
        return [place for place, each in drawn if not self.round.protocol.is_answered(*each)]

    @property
    def counted(self) -> bool:
        return not self.awaiting

    @cached_property
    def errors(self) -> list[RoundStratum]:
        """The stratum of each that is paid for. An open round has none yet."""
        drawn = zip(self.round.strata, self.readings, strict=True)
        return self.round.protocol.errors_among(drawn) if self.counted else []

    @property
    def penalty(self) -> float:
        return sum(each.penalty for each in self.errors)


def read_rounds(rounds: Sequence[Round], lines: Lines, snapshot: Snapshot) -> list[ReadRound]:
    """`lines` are the whole ledger."""
    ids = list(dict.fromkeys(each for drawn in rounds for each in drawn.ids))
    row_of = dict(zip(ids, snapshot.find(ids).tolist(), strict=True))
    numbers = np.flatnonzero(lines.final | lines.was_final)
    numbers = numbers[is_among(lines.ids.take(numbers), pa.array(ids, pa.string()))]
    words = [Code(code).word for code in range(len(Code))]
    events: dict[str, Events] = defaultdict(list)
    for number, each in zip(numbers.tolist(), lines.ids.take(numbers).to_pylist(), strict=True):
        events[each].append((number, words[lines.after[number]] if lines.final[number] else None))

    read = []
    for drawn in rounds:
        readings, rows = [], []
        for each, text_hash in zip(drawn.ids, drawn.text_hashes, strict=True):
            row = row_of[each]
            is_there = row >= 0 and snapshot.text_hashes[row] == int(text_hash, 16)
            readings.append(_readings(drawn, events[each], drawn.lost.get(each), is_there))
            rows.append(row if is_there else -1)
        read.append(ReadRound(drawn, readings, np.array(rows, np.int64), drawn is rounds[-1]))
    return read


def _readings(drawn: Round, events: Events, lost_at: int | None, is_there: bool) -> list[Value]:
    """What was lost unread is paid for, or a hit could be removed or overwritten before its label."""
    end = math.inf if lost_at is None else lost_at
    readings: list[Value] = [
        value or "neutral" for number, value in events if drawn.ledger_position <= number < end
    ]
    if lost_at is None:
        return readings
    readings = readings or ["neutral"]
    if drawn.protocol.second_look and len(readings) == 1:
        # No second look can come now, so the first stands.
        readings *= 2
    # A text that has come back has lost its finality on the way, so a final label now is its own.
    return readings + [value for number, value in events[-1:] if is_there and value and number >= end]


def record_losses(db: Session, corpus_id: str, ids: pa.Array) -> None:
    """Call it with the corpus locked, before these documents lose their texts and their final labels."""
    rounds = select(Round, Review.ledger_position).join(Review).where(Round.corpus_id == corpus_id)
    for drawn, position in db.execute(rounds).all():
        own = pa.array(drawn.ids, pa.string())
        drawn.lost = dict.fromkeys(own.filter(is_among(own, ids)).to_pylist(), position) | drawn.lost
