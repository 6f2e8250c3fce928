from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base, Json, OfCorpus, Owned

_NOT_ARCHIVED = {"info": {"archived": False}}


class Webhook(Owned):
    __tablename__ = "webhooks"
    noun = "webhook"

    url: Mapped[str]
    events: Mapped[list[str] | None]
    """Null for all of them."""
    secret: Mapped[str]
    """It is kept as it is, since it signs each delivery."""


class Delivery(OfCorpus):
    """One event on its way to one webhook."""

    __tablename__ = "webhook_deliveries"
    __table_args__ = _NOT_ARCHIVED
    noun = "delivery"

    webhook_id: Mapped[str] = mapped_column(index=True)
    """It is no foreign key, so that deleting a webhook can neither fail a job nor lock another corpus."""
    payload: Mapped[Json]
    status: Mapped[str] = mapped_column(default="pending")
    due_at: Mapped[float | None] = mapped_column(index=True)
    """When to try next, by the database's clock. It is null unless the delivery is pending."""
    attempts: Mapped[int] = mapped_column(default=0)
    failures: Mapped[int] = mapped_column(default=0)
    """Since it was recorded, or last sent again on request."""
    last_attempt_at: Mapped[datetime | None]
    last_status: Mapped[int | None]
    last_error: Mapped[str | None]


class JudgedProof(Base):
    """What a proof's status was when it was last worked out for webhooks."""

    __tablename__ = "judged_proofs"
    __table_args__ = _NOT_ARCHIVED

    proof_id: Mapped[str] = mapped_column(ForeignKey("proofs.id", ondelete="CASCADE"), primary_key=True)
    state: Mapped[str]
    """It changes with anything that the status follows from."""
    is_proved: Mapped[bool]
