from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base, now


class StoredResponse(Base):
    """The answer to a request that carried an Idempotency-Key."""

    __tablename__ = "remembered_answers"

    tenant: Mapped[str] = mapped_column(primary_key=True)
    key_digest: Mapped[str] = mapped_column(primary_key=True)
    corpus_id: Mapped[str | None] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), index=True)
    """An answer may repeat the user's words, such as a review's query, so it goes with its corpus."""
    fingerprint: Mapped[str]
    status: Mapped[int]
    body: Mapped[bytes]
    location: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now, index=True)
