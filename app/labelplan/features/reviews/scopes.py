"""A review's scope: the documents that its batches and claims are about, and the record of its changes."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pyarrow as pa
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.certification.scopes import DisclosedScope, ScopeChange
from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.labels.ledger import read_lines
from labelplan.features.labels.lines import Lines
from labelplan.features.populations.rows import resolve
from labelplan.features.populations.wording import in_words
from labelplan.kit.schemas import Body
from labelplan.tables.corpora import Corpus
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review, Scope
from labelplan.tables.validations import LabelUpload, Validation


class Conditions(Body):
    population: Population = Population()
    reading: Population = Population()


def conditions_of(db: Session, review: Review) -> Conditions:
    if not review.scope_count:
        return Conditions()
    in_force = select(Scope.conditions).where(
        Scope.review_id == review.id, Scope.number == review.scope_count
    )
    return Conditions.model_validate(db.execute(in_force).scalar_one())


def rows_in_scope(db: Session, review: Review, snapshot: Snapshot) -> Rows:
    """Returns them ascending. The conditions are applied afresh, so they follow new volumes and labels."""
    if not review.scope_count:
        return np.arange(len(snapshot))
    return resolve(db, snapshot, conditions_of(db, review).population, stored=True)


def culled_rows(db: Session, review: Review, snapshot: Snapshot, in_scope: Rows) -> Rows:
    """Returns the rows in scope that `reading` leaves out."""
    reading = conditions_of(db, review).reading
    if reading == Population():
        return in_scope[:0]
    return in_scope[np.isin(in_scope, resolve(db, snapshot, reading, stored=True), invert=True, kind="table")]


def changed_since(db: Session, review: Review, time: datetime) -> bool:
    """Tells whether the conditions were changed after that time, or labels that they follow."""
    if not review.scope_count:
        return False
    population = conditions_of(db, review).population
    followed = population.coded.keys() - population.ledger_positions.keys()
    later = (
        select(Scope.id).where(Scope.review_id == review.id, Scope.created_at > time),
        select(LedgerEntry.id).where(
            LedgerEntry.review_id.in_(followed), LedgerEntry.created_at > time, ~LedgerEntry.dry_run
        ),
    )
    return any(db.scalar(each.limit(1)) for each in later)


def draw_count(db: Session, review: Review) -> int:
    """Counts the review's validations and its proof's rounds."""
    counts = (select(func.count()).where(table.review_id == review.id) for table in (Validation, Round))
    return sum(db.execute(each).scalar_one() for each in counts)


def set_scope(call: Call, review: Review, given: dict[str, Population], reason: str | None) -> None:
    """`given` replaces `population`, `reading` or both. The review must be locked, or new."""
    db = call.db
    old = conditions_of(db, review)
    new = old.model_copy(update=given)
    if new == old:
        return
    if review.id in new.population.coded:
        raise InvalidInput(
            "population.coded: a scope cannot rest on the review's own labels, or it could leave out "
            "whatever was missed. Name another review."
        )
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    for name, population in given.items():
        try:
            resolve(db, snapshot, population)
        except InvalidInput as error:
            error.detail = error.detail.replace("population", name, 1)
            raise
    before = rows_in_scope(db, review, snapshot)
    after = resolve(db, snapshot, new.population, stored=True)
    left = np.setdiff1d(before, after, assume_unique=True)
    review.scope_count += 1
    scope = Scope(
        tenant=review.tenant,
        corpus_id=review.corpus_id,
        review_id=review.id,
        number=review.scope_count,
        key_id=call.key_id,
        conditions=new.model_dump(mode="json", exclude_defaults=True),
        summary={
            "description": in_words(db, new.population),
            "reason": reason,
            "corpus_version": snapshot.version,
            "ledger_position": review.ledger_position,
            "draws_before": draw_count(db, review),
            "documents": len(after),
            "joined": len(after) - (len(before) - len(left)),
            "left": len(left),
            "left_relevant": _ever_relevant(db, review, read_lines(db, review), snapshot.ids.take(left)),
        },
    )
    db.add(scope)
    db.flush()


def change_of(scope: Scope) -> ScopeChange:
    return ScopeChange(id=scope.id, created_at=scope.created_at, **scope.summary)


def disclosed_scope(db: Session, review: Review, snapshot: Snapshot, in_scope: Rows) -> DisclosedScope | None:
    """Returns None for a review that has always covered the whole corpus."""
    if not review.scope_count:
        return None
    so_far = select(Scope).where(Scope.review_id == review.id, Scope.number <= review.scope_count)
    changes: Sequence[Scope] = db.scalars(so_far.order_by(Scope.number)).all()
    outside = snapshot.ids.take(np.delete(np.arange(len(snapshot)), in_scope))
    lines = read_lines(db, review)
    return DisclosedScope(
        description=in_words(db, conditions_of(db, review).population),
        documents=len(in_scope),
        outside=len(outside),
        outside_relevant=_ever_relevant(db, review, lines, outside),
        outside_unlabeled=int((lines.outcome().codes_of(outside) == Code.UNCODED).sum()),
        culled=len(culled_rows(db, review, snapshot, in_scope)),
        changes=[change_of(each) for each in changes],
    )


def _ever_relevant(db: Session, review: Review, lines: Lines, ids: pa.Array) -> int:
    """Earlier labels count too, so that recoding a document before it is left out hides nothing."""
    uploads = (
        select(LabelUpload.ids, LabelUpload.codes).join(Validation).where(Validation.review_id == review.id)
    )
    validated = [
        each
        for upload in db.execute(uploads)
        for each, code in zip(upload.ids, upload.codes, strict=True)
        if code == "positive"
    ]
    relevant = pa.concat_arrays(
        [lines.ids.filter(lines.after == Code.POSITIVE), pa.array(validated, pa.string())]
    )
    return int(is_among(ids, relevant).sum())
