from labelplan.access.keys import hold_key
from labelplan.core.call import Call
from labelplan.kit import logs
from labelplan.tables.audit import AuditEvent


def record(call: Call, action: str, path: str, resource_id: str | None = None) -> None:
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
        )
    )
    call.db.flush()
    hold_key(call.db, call.key_id)
