"""What a claim discloses about other copies of its corpus."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.restores import DisclosedRestore
from labelplan.tables.archives import Restore
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import OfCorpus


def restores_of(db: Session, corpus_id: str) -> list[DisclosedRestore]:
    restores = select(Restore).where(Restore.corpus_id == corpus_id).order_by(Restore.id)
    return [DisclosedRestore.model_validate(each) for each in db.scalars(restores)]


def draws_elsewhere(db: Session, test: OfCorpus, population_hash: str, actions: Sequence[str]) -> int:
    """Counts the draws from the same documents that the corpus of `test` has no record of."""
    logged = select(AuditEvent.id).where(
        AuditEvent.tenant == test.tenant,
        AuditEvent.action.in_(actions),
        AuditEvent.resource_id == population_hash,
        ~AuditEvent.path.contains(test.corpus_id),
    )
    draws, own = set(db.scalars(logged)), set()
    archived = select(Restore.events, Restore.draws_elsewhere).where(Restore.corpus_id == test.corpus_id)
    for events, others in db.execute(archived):
        own |= {each["id"] for each in events}
        draws |= {
            each["id"]
            for each in others
            if each["action"] in actions and each["resource_id"] == population_hash
        }
    return len(draws - own)
