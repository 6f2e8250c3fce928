import re
from typing import Any

from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Owned


class AuditEvent(Owned):
    __tablename__ = "audit_events"
    noun = "event"

    action: Mapped[str]
    key_id: Mapped[str | None]
    corpus_id: Mapped[str | None] = mapped_column(index=True)
    """It is no foreign key, since the log outlives the corpus."""
    path: Mapped[str | None]
    resource_id: Mapped[str | None]
    request_id: Mapped[str | None]
    document_ids: Mapped[list[str] | None]
    """Of the texts that were read. They go with the corpus, since an ID may be a telling file name."""

    def __init__(self, **columns: Any) -> None:
        super().__init__(**columns)
        if in_path := re.match(r"/v1/corpora/(\w+)", self.path or ""):
            self.corpus_id = in_path[1]
