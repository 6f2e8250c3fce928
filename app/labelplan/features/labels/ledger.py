"""A review's append-only ledger. A position is a number of lines, and names the labels as they were then."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pyarrow as pa
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Code, Labels, is_among, spelling, tally
from labelplan.features.labels.copies import labels_of_copies
from labelplan.features.labels.lines import PACKED, Lines, pack, unpack
from labelplan.features.labels.reading import Received
from labelplan.features.labels.schemas import EntrySummary, LabelCounts
from labelplan.tables.base import lock
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review


def read_lines(db: Session, review: Review, since: int = 0, position: int | None = None) -> Lines:
    """Returns the lines between two positions that the review has had."""
    end = review.ledger_position if position is None else position
    entries = db.execute(
        select(*(getattr(LedgerEntry, column) for column in PACKED))
        .where(LedgerEntry.review_id == review.id, LedgerEntry.position > since, LedgerEntry.position <= end)
        .order_by(LedgerEntry.position)
    ).all()
    return unpack(entries)


def current_labels(db: Session, review: Review, position: int | None = None) -> Labels:
    """Returns each document's label at `position` (by default now), in the order of first labelling."""
    labels = read_lines(db, review, 0, position).outcome()
    return labels.keep(labels.codes != Code.UNCODED)


def labels_at_time(db: Session, review: Review, time: datetime) -> Labels:
    earlier = (LedgerEntry.review_id == review.id) & (LedgerEntry.created_at <= time)
    return current_labels(db, review, db.scalar(select(func.max(LedgerEntry.position)).where(earlier)) or 0)


def position_at(db: Session, review: Review, asked: int | None) -> int:
    """Returns a request's `ledger_position`, checked, or the review's own."""
    if asked is None:
        return review.ledger_position
    ends_there = select(LedgerEntry.id).where(
        LedgerEntry.review_id == review.id, LedgerEntry.position == asked
    )
    if asked and not (0 < asked <= review.ledger_position and db.scalar(ends_there.limit(1))):
        raise InvalidInput(f"ledger_position: no ledger entry ends there. See GET {review.url}/ledger.")
    return asked


def overturned_since(db: Session, review: Review, position: int) -> Labels:
    """Returns the documents whose code at `position` has been changed or withdrawn, with that code."""
    lines = read_lines(db, review, position)
    first, last = lines.first_and_last()
    then = Labels.build(lines.ids.take(first), lines.before[first], lines.was_final[first])
    return then.keep((then.codes != Code.UNCODED) & (then.codes != lines.after[last]))


@dataclass(frozen=True)
class Comparison:
    """It holds the labels that a request's documents had at one position: the slow part of a write."""

    received: Received
    labels: Labels
    """These are the received labels, and then any that they pass on to copies."""
    before: Labels
    position: int


def compare(db: Session, review: Review, received: Received, snapshot: Snapshot) -> Comparison:
    labels = received.labels
    if review.share_labels_with_copies:
        labels = labels.followed_by(labels_of_copies(snapshot, labels))
    return Comparison(
        received, labels, read_lines(db, review).outcome().of(labels.ids), review.ledger_position
    )


def append(db: Session, review: Review, comparison: Comparison, key_id: str) -> LedgerEntry:
    """A first-pass label never replaces a final one. A label that is sent again adds no line."""
    received = comparison.received
    new = comparison.labels
    old = comparison.before
    lock(db, review)
    if review.ledger_position > comparison.position:
        old = old.updated(read_lines(db, review, comparison.position).outcome())

    is_read = np.arange(len(new)) < len(received.labels)
    is_protected = old.final & ~new.final
    is_coded = new.codes != Code.UNCODED
    differs = (old.codes != new.codes) & ~is_protected
    by_another = (new.reviewers != "") & (new.reviewers != old.reviewers)
    is_news = by_another | (new.final & ~old.final)
    if (new.final & old.final).any():
        is_news |= new.final & is_among(new.ids, _drawn_for_second_looks(db, review))
    is_confirmed = (old.codes == new.codes) & is_coded & is_news & ~is_protected & is_read
    is_refused = is_protected & (old.codes != new.codes) & is_read
    is_copied = ~is_read & (differs | (new.final & is_coded & ~old.final))
    differs &= is_read
    lines = Lines(new.ids, old.codes, new.codes, old.final, new.final & is_coded, new.reviewers)
    lines = lines.keep(differs | is_confirmed | is_copied)
    if not received.dry_run:
        known = {spelling(value) for values in review.coding.values() for value in values}
        review.used_values = sorted({*review.used_values, *(received.values & known)})

    added = int((differs & (old.codes == Code.UNCODED)).sum())
    cleared = int((differs & ~is_coded).sum())
    summary = EntrySummary(
        received=len(received.labels) + received.blank + received.repeated + received.removed,
        added=added,
        changed=int(differs.sum()) - added - cleared,
        cleared=cleared,
        confirmed=int(is_confirmed.sum()),
        protected=int(is_refused.sum()),
        unchanged=int((is_read & ~differs & ~is_confirmed & ~is_refused).sum()),
        blank=received.blank,
        repeated=received.repeated,
        removed=received.removed,
        copies=int(is_copied.sum()),
        read=received.read,
        final=bool(new.final.any()),
        dry_run=received.dry_run,
        counts=counts_after(review, lines),
        file=received.file,
    )
    return store(db, review, lines, summary, key_id)


def _drawn_for_second_looks(db: Session, review: Review) -> pa.Array:
    """Returns the documents on which a repeated final label may be a proof's second look."""
    last = db.scalar(select(Round).where(Round.review_id == review.id).order_by(Round.number.desc()).limit(1))
    return pa.array(last.ids if last and last.protocol.second_look else [], pa.string())


def counts_after(review: Review, lines: Lines) -> LabelCounts:
    gained = tally(lines.after) - tally(lines.before)
    return LabelCounts(
        positive=review.positive + int(gained[Code.POSITIVE]),
        negative=review.negative + int(gained[Code.NEGATIVE]),
        neutral=review.neutral + int(gained[Code.NEUTRAL]),
    )


def store(db: Session, review: Review, lines: Lines, summary: EntrySummary, key_id: str) -> LedgerEntry:
    """The review must be locked."""
    if summary.dry_run:
        lines = unpack([])
    else:
        review.positive = summary.counts.positive
        review.negative = summary.counts.negative
        review.neutral = summary.counts.neutral
        review.final += int(lines.final.sum() - lines.was_final.sum())
        review.ledger_position += len(lines.ids)
    entry = LedgerEntry(
        tenant=review.tenant,
        corpus_id=review.corpus_id,
        review_id=review.id,
        key_id=key_id,
        position=review.ledger_position,
        dry_run=summary.dry_run,
        summary=summary.model_dump(mode="json"),
        **pack(lines),
    )
    db.add(entry)
    return entry
