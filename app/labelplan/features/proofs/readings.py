"""What the ledger says of each round's documents. Nothing is stored, so a label counts however it came."""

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
    events: dict[str, list[tuple[int, Value | None]]] = defaultdict(list)
    for number, each in zip(numbers.tolist(), lines.ids.take(numbers).to_pylist(), strict=True):
        events[each].append((number, words[lines.after[number]] if lines.final[number] else None))

    read = []
    for drawn in rounds:
        readings, rows = [], []
        for each, text_hash in zip(drawn.ids, drawn.text_hashes, strict=True):
            labels = [value for number, value in events[each] if number >= drawn.ledger_position]
            row = row_of[each]
            if row >= 0 and snapshot.text_hashes[row] == int(text_hash, 16):
                readings.append([value or "neutral" for value in labels])
                rows.append(row)
            else:
                readings.append(_before_it_went(drawn, labels, is_replaced=row >= 0))
                rows.append(-1)
        read.append(ReadRound(drawn, readings, np.array(rows, np.int64), drawn is rounds[-1]))
    return read


def _before_it_went(drawn: Round, labels: list[Value | None], *, is_replaced: bool) -> list[Value]:
    """The readings of a document that is gone. None in `labels` is a line that took a final label away.

    A new text does that, so without such a line the labels were of the new text. What was never read is paid
    for, or a hit could be removed or overwritten before its label.
    """
    end = labels.index(None) if None in labels else 0 if is_replaced else len(labels)
    readings: list[Value] = [value for value in labels[:end] if value] or ["neutral"]
    # No second look can come now, so the first stands.
    return readings * 2 if drawn.protocol.second_look and len(readings) == 1 else readings


def record_losses(db: Session, corpus_id: str, ids: pa.Array) -> None:
    """Call it with the corpus locked, before these documents lose their texts and their final labels."""
    rounds = select(Round, Review.ledger_position).join(Review).where(Round.corpus_id == corpus_id)
    for drawn, position in db.execute(rounds).all():
        own = pa.array(drawn.ids, pa.string())
        drawn.lost = dict.fromkeys(own.filter(is_among(own, ids)).to_pylist(), position) | drawn.lost
