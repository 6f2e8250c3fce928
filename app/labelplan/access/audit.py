from labelplan.core.call import Call
from labelplan.kit import logs
from labelplan.tables.audit import AuditEvent


def record(call: Call, action: str, path: str, resource_id: str | None = None) -> None:
    call.db.add(
        AuditEvent(
            tenant=call.tenant,
            key_id=call.key_id,
            action=action,
            path=path,
            resource_id=resource_id,
            request_id=logs.request_id.get(),
        )
    )
