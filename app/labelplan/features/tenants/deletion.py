"""Deletes a tenant in three steps, since a transaction may lock one corpus only. Each can be done again."""

from collections.abc import Sequence

from sqlalchemy import delete, select, union, update
from sqlalchemy.orm import Session

from labelplan.access import audit, keys, tenants
from labelplan.core.call import Call
from labelplan.features.corpora.service import delete_corpus
from labelplan.features.tenants.service import found
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import Base, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import Job
from labelplan.tables.keys import ApiKey
from labelplan.tables.tenants import ADMIN


def delete_tenant(call: Call, name: str) -> None:
    with call.runtime.transaction() as db:
        corpus_ids = _close(db, name)
    for corpus_id in corpus_ids:
        step = Call(call.runtime, call.tenant, call.key_id)
        with step.transaction():
            if corpus := step.db.get(Corpus, corpus_id):
                delete_corpus(step, corpus)
                audit.record(step, "delete_corpus", f"/v1/corpora/{corpus_id}")
    _forget(call.db, name)


def _close(db: Session, name: str) -> Sequence[str]:
    """Returns the corpora. Revoking waits for the requests that are committing, so none can follow."""
    found(tenants.locked(db, name)).deleting = True
    db.execute(
        update(ApiKey).where(ApiKey.tenant == name, ApiKey.revoked_at.is_(None)).values(revoked_at=now())
    )
    # A corpus that is being restored is the tenant's only by its job.
    owned = select(Corpus.id).where(Corpus.tenant == name)
    return db.scalars(union(owned, select(Job.corpus_id).where(Job.tenant == name))).all()


def _forget(db: Session, name: str) -> None:
    tenant = tenants.locked(db, name)
    if tenant is None or not tenant.deleting:
        # Another deletion got here first, and the name may be a new tenant's already.
        return
    # The sweeper removes a corpus's leftover files only on the word of its deletion's event.
    deletions = (AuditEvent.tenant == name) & (AuditEvent.action == "delete_corpus")
    db.execute(update(AuditEvent).where(deletions).values(tenant=ADMIN))
    # Without its revoked row, the next start would take the variable's key for a new one.
    from_variable = (ApiKey.tenant == name) & (ApiKey.name == keys.FROM_ENVIRONMENT)
    db.execute(update(ApiKey).where(from_variable).values(tenant=ADMIN))
    for table in reversed(Base.metadata.sorted_tables):
        if "tenant" in table.c:
            db.execute(delete(table).where(table.c.tenant == name))
    db.delete(tenant)
