"""A proof's events. It stores no status, so that is worked out anew after anything that could change it.

No request waits for this, and a crash loses nothing: the change is still there to be seen afterwards.
"""

import logging
from datetime import datetime

from sqlalchemy import case, func, select
from sqlalchemy.orm import Session, aliased

from labelplan.core import events
from labelplan.core.runtime import Runtime
from labelplan.features.proofs.record import ProofRecord
from labelplan.kit.logs import facts
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.proofs import Proof, Round
from labelplan.tables.reviews import Review, Scope
from labelplan.tables.webhooks import JudgedProof, Webhook

log = logging.getLogger(__name__)
_ROUNDS = select(func.count()).where(Round.review_id == Proof.review_id).scalar_subquery()
_other = aliased(Review)
_ALL_LABELS = select(func.sum(_other.ledger_position)).where(_other.corpus_id == Proof.corpus_id)
# A scope may follow the labels of the corpus's other reviews.
_LABELS = case((Review.scope_count > 0, _ALL_LABELS.scalar_subquery()), else_=Review.ledger_position)
_STATES = (
    select(Proof, JudgedProof.state, _LABELS, _ROUNDS, Review.scope_count, Corpus.version)
    .join(Review, Review.id == Proof.review_id)
    .join(Corpus, Corpus.id == Proof.corpus_id)
    .outerjoin(JudgedProof, JudgedProof.proof_id == Proof.id)
)


def judge_changed_proofs(runtime: Runtime) -> None:
    with runtime.session() as db:
        subscriptions = db.execute(select(Webhook.tenant, Webhook.events))
        listening = {
            tenant
            for tenant, wanted in subscriptions
            if wanted is None or any(each.startswith("proof.") for each in wanted)
        }
        rows = db.execute(_STATES.where(Proof.tenant.in_(listening))).all() if listening else []
    for proof, judged, *counts in rows:
        state = " ".join([*map(str, counts), proof.terms[-1]["created_at"]])
        if state != judged:
            try:
                _judge(runtime, proof, judged, state)
            except Exception:
                log.warning("could not judge a proof", exc_info=True, extra=facts(proof=proof.id))


def _judge(runtime: Runtime, proof: Proof, judged: str | None, state: str) -> None:
    with runtime.session() as db:
        review = db.get_one(Review, proof.review_id)
        status = ProofRecord(db, runtime.blobs, review).claim().status
        # A proof that was proved before anyone listened is no news.
        happened_at = _last_change(db, proof) if judged is None else None
    is_proved = status == "proved"
    with runtime.transaction(proof.corpus_id) as db:
        lock(db, db.get_one(Proof, proof.id))
        before = db.get(JudgedProof, proof.id)
        if (before.state if before else None) != judged:
            # Another process got there first.
            return
        if is_proved != (before is not None and before.is_proved):
            event: events.EventType = "proof.proved" if is_proved else "proof.reopened"
            data = {"url": f"{review.url}/proof", "review_id": review.id, "status": status}
            events.record(db, event, proof, happened_at, **data)
        db.merge(JudgedProof(proof_id=proof.id, state=state, is_proved=is_proved))


def _last_change(db: Session, proof: Proof) -> datetime:
    terms_set = datetime.fromisoformat(proof.terms[-1]["created_at"])
    of_review = (LedgerEntry.review_id == proof.review_id) & ~LedgerEntry.dry_run
    labeled = db.scalar(select(func.max(LedgerEntry.created_at)).where(of_review))
    scoped = db.scalar(select(func.max(Scope.created_at)).where(Scope.review_id == proof.review_id))
    return max(terms_set, labeled or terms_set, scoped or terms_set)
