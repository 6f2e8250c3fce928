"""The lines that the service itself writes to a ledger, when a document changes or leaves."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.features.corpora.removed import removed_ids
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels import ledger
from labelplan.features.labels.codes import Code, Codes, Labels
from labelplan.features.labels.copies import labels_of_copies
from labelplan.features.labels.lines import Lines
from labelplan.features.labels.schemas import Cause, EntrySummary
from labelplan.tables.base import lock
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample

NEW_TEXT = "(new text)"
"""A label goes under this reviewer's name from a change of its text until the document is read again."""


def reopen(db: Session, corpus_id: str, ids: pa.Array, import_id: str, key_id: str) -> None:
    """Marks these documents' labels and makes them first-pass, since they were given to another text."""
    for review in db.scalars(select(Review).where(Review.corpus_id == corpus_id)).all():
        labels = _labels(db, review, ids)
        labels = replace(labels, reviewers=np.full(len(labels), NEW_TEXT, object))
        _amend(db, review, labels, labels.codes, Cause(kind="text_changed", id=import_id), key_id)


def withdraw(db: Session, review: Review, ids: pa.Array, removal_id: str, key_id: str) -> None:
    """Withdraws the labels of removed documents, which so leave the production and the counts."""
    labels = _labels(db, review, ids)
    _amend(db, review, labels, np.zeros_like(labels.codes), Cause(kind="removed", id=removal_id), key_id)


def label_copies(db: Session, review: Review, snapshot: Snapshot, cause_id: str, key_id: str) -> None:
    """Gives unlabelled documents the label of their copies, as when a new volume repeats an old text."""
    lock(db, review)
    labels = ledger.current_labels(db, review)
    # A label that was given to an earlier text says nothing of the copies of the new one.
    copies = labels_of_copies(snapshot, labels.keep(labels.reviewers != NEW_TEXT))
    copies = copies.keep(labels.codes_of(copies.ids) == Code.UNCODED)
    none = np.zeros_like(copies.codes)
    added = Lines(copies.ids, none, copies.codes, none.astype(bool), copies.final, copies.reviewers)
    _store(db, review, added, Cause(kind="copied", id=cause_id), key_id)


def sample_labels(db: Session, review: Review, sample: Sample, position: int | None = None) -> Labels:
    """A removed document counts in its sample with its last code, or as neutral if it had none."""
    lines = ledger.read_lines(db, review, 0, position)
    ids = pa.array(sample.ids, pa.string())
    codes = lines.outcome().codes_of(ids)
    removed = removed_ids(db, sample.corpus_id, sample.corpus_version)
    is_gone = np.array([each in removed for each in sample.ids], bool) & (codes == Code.UNCODED)
    if is_gone.any():
        _, last = lines.first_and_last()
        earlier = Labels.build(lines.ids.take(last), lines.before[last]).codes_of(ids)
        codes[is_gone] = np.where(earlier == Code.UNCODED, Code.NEUTRAL, earlier)[is_gone]
    return Labels.build(ids, codes)


def _labels(db: Session, review: Review, ids: pa.Array) -> Labels:
    lock(db, review)
    labels = ledger.read_lines(db, review).outcome().of(ids)
    return labels.keep(labels.codes != Code.UNCODED)


def _amend(db: Session, review: Review, old: Labels, codes: Codes, cause: Cause, key_id: str) -> None:
    lines = Lines(old.ids, old.codes, codes, old.final, np.zeros(len(old), bool), old.reviewers)
    _store(db, review, lines, cause, key_id)


def _store(db: Session, review: Review, lines: Lines, cause: Cause, key_id: str) -> None:
    if not len(lines.ids):
        return
    added = int((lines.before == Code.UNCODED).sum())
    cleared = int((lines.after == Code.UNCODED).sum())
    summary = EntrySummary(
        received=len(lines.ids),
        added=added,
        changed=len(lines.ids) - added - cleared,
        cleared=cleared,
        unchanged=0,
        blank=0,
        repeated=0,
        counts=ledger.counts_after(review, lines),
        file=None,
        cause=cause,
    )
    ledger.store(db, review, lines, summary, key_id)
