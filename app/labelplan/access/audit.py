from sqlalchemy import update

from labelplan.access.keys import hold_key
from labelplan.core.call import Call
from labelplan.kit import logs
from labelplan.tables.audit import AuditEvent


def record(
    call: Call, action: str, path: str, resource_id: str | None = None, document_ids: list[str] | None = None
) -> None:
    """Every request that writes comes through here, so none lands once its key or its tenant is gone."""
    call.db.add(
        AuditEvent(
            tenant=call.tenant,
            key_id=call.key_id,
            corpus_id=call.corpus_id,
            action=action,
            path=path,
            resource_id=resource_id,
            request_id=logs.request_id.get(),
            document_ids=document_ids,
        )
    )
    call.db.flush()
    hold_key(call.db, call.key_id)


def forget_documents(call: Call, corpus_id: str) -> None:
    naming = (AuditEvent.corpus_id == corpus_id) & AuditEvent.document_ids.is_not(None)
    call.db.execute(update(AuditEvent).where(naming).values(document_ids=None))
