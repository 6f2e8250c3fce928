"""What is recorded of a removal."""

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.removals import RemovedCoding
from labelplan.features.corpora.families import family_numbers
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import Code, is_among, tally
from labelplan.features.labels.ledger import read_lines
from labelplan.features.removals.schemas import Related, RemovalReport, RemovalRequest
from labelplan.loadfiles.rows import Mask
from labelplan.tables.reviews import Review
from labelplan.tables.validations import LabelUpload, Validation

_LISTED = 1000


def draft_report(snapshot: Snapshot, rows: Rows, request: RemovalRequest) -> RemovalReport:
    """It lacks the coding, which may change until the documents are out."""
    texts = snapshot.text_hashes
    families = family_numbers(snapshot)
    return RemovalReport(
        reason=request.reason,
        conditions=_conditions(request.population),
        ever_relevant=0,
        coding=[],
        document_count=len(snapshot) - len(rows),
        exact_copies=_related(snapshot, rows, np.isin(texts, texts[rows]) & (texts != NO_TEXT)),
        family_members=_related(snapshot, rows, np.isin(families, families[rows])),
    )


def _conditions(population: Population) -> list[str]:
    conditions = []
    for name, given in population.model_dump(exclude={"ledger_positions"}).items():
        if isinstance(given, dict):
            conditions += [f"{name}.{key}" for key in given]
        elif given:
            conditions.append(name)
    return conditions


def _related(snapshot: Snapshot, removed: Rows, is_related: Mask) -> Related:
    is_related[removed] = False
    rows = np.flatnonzero(is_related)
    return Related(count=len(rows), ids=snapshot.ids_at(rows[:_LISTED]))


def with_coding(db: Session, corpus_id: str, report: RemovalReport, ids: pa.Array) -> RemovalReport:
    """Earlier labels count too, or a relevant document could be recoded first and then leave unnoticed."""
    is_relevant = is_among(ids, _relevant_in_validations(db, corpus_id))
    coding = []
    for review in db.scalars(select(Review).where(Review.corpus_id == corpus_id).order_by(Review.id)).all():
        lines = read_lines(db, review)
        labels = lines.outcome().of(ids)
        was_positive = is_among(ids, lines.ids.filter(lines.after == Code.POSITIVE))
        is_relevant |= was_positive
        counts = tally(labels.codes)
        coding.append(
            RemovedCoding(
                review_id=review.id,
                review_name=review.name,
                **{code.word or "unlabeled": int(counts[code]) for code in Code},
                final=int(labels.final.sum()),
                once_positive=int(was_positive.sum() - counts[Code.POSITIVE]),
            )
        )
    return report.model_copy(update={"coding": coding, "ever_relevant": int(is_relevant.sum())})


def _relevant_in_validations(db: Session, corpus_id: str) -> pa.Array:
    uploads = (
        select(LabelUpload.ids, LabelUpload.codes).join(Validation).where(Validation.corpus_id == corpus_id)
    )
    pairs = (pair for ids, codes in db.execute(uploads) for pair in zip(ids, codes, strict=True))
    return pa.array([each for each, code in pairs if code == "positive"], pa.string())
