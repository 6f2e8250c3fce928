from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base, now

ADMIN = "(admin)"
"""The tenant of the admin key. It has an audit log, and never a corpus."""


class Tenant(Base):
    """It comes with its first key. A transaction locks it after any corpus, and before any key."""

    __tablename__ = "tenants"

    name: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    max_documents: Mapped[int | None]
    max_bytes: Mapped[int | None]
    past_job_seconds: Mapped[float] = mapped_column(default=0.0)
    """Those of its deleted corpora and failed restores, so that the total never falls."""
    deleting: Mapped[bool] = mapped_column(default=False)
