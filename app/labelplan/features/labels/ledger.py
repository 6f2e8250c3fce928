"""A review's append-only ledger. A position is a number of lines, and names the labels as they were then."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.labels.codes import UNKNOWN, Code, Codes, Labels, tally
from labelplan.features.labels.reading import Received
from labelplan.features.labels.schemas import EntrySummary, LabelCounts
from labelplan.tables.base import lock
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.reviews import Review


@dataclass(frozen=True)
class Lines:
    """A stretch of a ledger, oldest first."""

    ids: pa.Array
    before: Codes
    after: Codes

    def first_and_last(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each document's first line and last line, in the order of the first."""
        lines = np.arange(len(self.ids))
        # A document's second line follows a label or a withdrawal, so without either all are distinct.
        if not self.before.any() and self.after.all():
            return lines, lines
        documents = self.ids.dictionary_encode().indices.to_numpy()
        first, last = np.full(documents.max() + 1, len(lines)), np.zeros(documents.max() + 1, np.int64)
        np.minimum.at(first, documents, lines)
        np.maximum.at(last, documents, lines)
        return first, last

    def outcome(self) -> Labels:
        """Where each document ends up, withdrawn ones included."""
        first, last = self.first_and_last()
        return Labels(self.ids.take(first), self.after[last])


def read_lines(db: Session, review: Review, since: int = 0, position: int | None = None) -> Lines:
    """The lines between two positions that the review has had."""
    end = review.ledger_position if position is None else position
    entries = db.execute(
        select(LedgerEntry.ids, LedgerEntry.before, LedgerEntry.after)
        .where(LedgerEntry.review_id == review.id, LedgerEntry.position > since, LedgerEntry.position <= end)
        .order_by(LedgerEntry.position)
    ).all()
    ids, before, after = (b"".join(entry[column] for entry in entries) for column in range(3))
    split = pc.split_pattern(pa.array([ids], pa.binary()), b"\0").flatten()[:-1]
    return Lines(split.cast(pa.string()), np.frombuffer(before, np.int8), np.frombuffer(after, np.int8))


def current_labels(db: Session, review: Review, position: int | None = None) -> Labels:
    """Each labelled document's code at `position` (by default now), in the order of first labelling."""
    labels = read_lines(db, review, 0, position).outcome()
    return labels.keep(labels.codes != Code.UNCODED)


def labels_at_time(db: Session, review: Review, time: datetime) -> Labels:
    earlier = (LedgerEntry.review_id == review.id) & (LedgerEntry.created_at <= time)
    return current_labels(db, review, db.scalar(select(func.max(LedgerEntry.position)).where(earlier)) or 0)


def position_at(db: Session, review: Review, asked: int | None) -> int:
    """A request's `ledger_position`, checked, or the review's own."""
    if asked is None:
        return review.ledger_position
    ends_there = select(LedgerEntry.id).where(
        LedgerEntry.review_id == review.id, LedgerEntry.position == asked
    )
    if asked and not (0 < asked <= review.ledger_position and db.scalar(ends_there.limit(1))):
        raise InvalidInput(f"ledger_position: no ledger entry ends there. See GET {review.url}/ledger.")
    return asked


def overturned_since(db: Session, review: Review, position: int) -> Labels:
    """Documents whose label at `position` has been changed or withdrawn, with the code they had then."""
    lines = read_lines(db, review, position)
    first, last = lines.first_and_last()
    then = Labels(lines.ids.take(first), lines.before[first])
    return then.keep((then.codes != Code.UNCODED) & (then.codes != lines.after[last]))


@dataclass(frozen=True)
class Comparison:
    """What a request's documents were coded at one position. The slow part of a write, done before it."""

    received: Received
    before: Codes
    position: int


def compare(db: Session, review: Review, received: Received) -> Comparison:
    return Comparison(
        received, current_labels(db, review).codes_of(received.labels.ids), review.ledger_position
    )


def append(db: Session, review: Review, comparison: Comparison, key_id: str) -> LedgerEntry:
    received, before = comparison.received, comparison.before
    lock(db, review)
    if review.ledger_position > comparison.position:
        later = read_lines(db, review, comparison.position).outcome().codes_of(received.labels.ids, UNKNOWN)
        before = np.where(later == UNKNOWN, before, later)
    differs = before != received.labels.codes
    lines, before = received.labels.keep(differs), before[differs]
    gained = tally(lines.codes) - tally(before)
    review.positive += int(gained[Code.POSITIVE])
    review.negative += int(gained[Code.NEGATIVE])
    review.neutral += int(gained[Code.NEUTRAL])
    review.ledger_position += len(lines)
    added, cleared = int((before == Code.UNCODED).sum()), int((lines.codes == Code.UNCODED).sum())
    summary = EntrySummary(
        received=len(received.labels) + received.blank + received.repeated,
        added=added,
        changed=len(lines) - added - cleared,
        cleared=cleared,
        unchanged=len(received.labels) - len(lines),
        blank=received.blank,
        repeated=received.repeated,
        counts=LabelCounts.model_validate(review),
        file=received.file,
    )
    entry = LedgerEntry(
        tenant=review.tenant,
        corpus_id=review.corpus_id,
        review_id=review.id,
        key_id=key_id,
        position=review.ledger_position,
        summary=summary.model_dump(mode="json"),
        ids=_packed(lines.ids),
        before=before.tobytes(),
        after=lines.codes.tobytes(),
    )
    db.add(entry)
    return entry


def _packed(ids: pa.Array) -> bytes:
    ended = pa.concat_arrays([ids, pa.array([""])]).cast(pa.binary())
    return bytes(pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), b"\0")[0].as_py())
