"""The recall that a review has proved already."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.features.forecasts.schemas import Proved
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import overturned_since
from labelplan.features.proofs import service as proofs
from labelplan.features.reviews.scopes import changed_since
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation


def proved_recall(db: Session, blobs: Blobs, corpus: Corpus, review: Review) -> Proved | None:
    """A validation counts only while the corpus, the scope and the production that it judged stand."""
    claims = []
    if proof := proofs.current(db, blobs, review):
        url = f"{review.url}/proof"
        claims.append(Proved(by="proof", url=url, recall=proof.recall.low, confidence=proof.confidence))
    of_version = (Validation.review_id == review.id) & (Validation.corpus_version == corpus.version)
    for validation in db.scalars(select(Validation).where(of_version)).all():
        verdict, terms = validation.verdict or {}, validation.protocol
        if verdict.get("status") != "passed" or changed_since(db, review, validation.created_at):
            continue
        withdrawn = overturned_since(db, review, validation.ledger_position).ids_with(Code.POSITIVE)
        if set(withdrawn) <= set(verdict["wrongly_produced"]):
            recall = max(verdict["recall"]["low"], terms.target_recall)
            claims.append(
                Proved(
                    by="validation", url=validation.url, recall=recall, confidence=terms.declared_confidence
                )
            )
    return max(claims, key=lambda claim: claim.recall, default=None)
