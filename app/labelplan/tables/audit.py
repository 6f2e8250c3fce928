from sqlalchemy.orm import Mapped

from labelplan.tables.base import Owned


class AuditEvent(Owned):
    __tablename__ = "audit_events"
    noun = "event"

    action: Mapped[str]
    key_id: Mapped[str | None]
    path: Mapped[str | None]
    resource_id: Mapped[str | None]
    request_id: Mapped[str | None]
