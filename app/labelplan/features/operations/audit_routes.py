from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Query
from pydantic import BeforeValidator
from sqlalchemy import ColumnElement

from labelplan.core.call import Call
from labelplan.http.paging import PageRequest, Paging, page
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
    """`admin` for the admin key; null for what an operator did from the command line."""
    corpus_id: str | None
    path: str | None
    resource_id: str | None
    """What the request made, such as a job."""
    request_id: str | None
    document_ids: list[str] | None
    """Those whose texts were read. Null for a whole archive, and once the corpus is deleted."""


def _in_utc(text: str) -> datetime:
    """Pydantic would take 20270103 for a count of seconds, and so for a day in 1970."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError("write it as 2027-01-04 or 2027-01-04T09:30:00Z, and a zone's + as %2B") from None
    try:
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("is outside the years 1 to 9999") from None


_Time = Annotated[datetime, BeforeValidator(_in_utc)]


async def _filters(
    corpus_id: Annotated[str | None, Query(description="It may be of a corpus that was deleted.")] = None,
    since: Annotated[_Time | None, Query(description="From this time on; UTC unless it has a zone.")] = None,
    until: Annotated[_Time | None, Query(description="Before this time. A date is its first moment.")] = None,
    action: str | None = None,
) -> list[ColumnElement[bool]]:
    equal = ((AuditEvent.corpus_id, corpus_id), (AuditEvent.action, action))
    return [
        *(column == value for column, value in equal if value is not None),
        *([AuditEvent.created_at >= since] if since else []),
        *([AuditEvent.created_at < until] if until else []),
    ]


AuditFilters = Annotated[list[ColumnElement[bool]], Depends(_filters)]


def events(call: Call, paging: PageRequest, filters: list[ColumnElement[bool]]) -> Page[AuditEntry]:
    return page(call, paging, AuditEvent, AuditEntry.model_validate, *filters)


@router.get("/audit")
def list_audit_events(call: Caller, paging: Paging, filters: AuditFilters) -> Page[AuditEntry]:
    """Every change that the tenant made, and every read of document text, newest first."""
    return events(call, paging, filters)
