from datetime import datetime

from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page, ResponseModel
from labelplan.tables.audit import AuditEvent

router = api_router("Operations")


class AuditEntry(ResponseModel):
    id: str
    created_at: datetime
    action: str
    """The operation's ID in this document, such as `delete_corpus`."""
    key_id: str | None
    """Null for what an operator did from the command line."""
    path: str | None
    resource_id: str | None
    """What the request made, such as a job."""
    request_id: str | None


@router.get("/audit")
def list_audit_events(call: Caller, paging: Paging) -> Page[AuditEntry]:
    """Every change that the tenant made, and every read of document text, newest first."""
    return page(call, paging, AuditEvent, AuditEntry.model_validate)
