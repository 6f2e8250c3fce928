"""Events for webhooks. Each is recorded in the transaction that makes it true, and sent afterwards."""

from datetime import datetime
from typing import Literal, cast

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.db import Clock
from labelplan.tables.base import OfCorpus, now
from labelplan.tables.jobs import Job
from labelplan.tables.validations import Validation
from labelplan.tables.webhooks import Delivery, Webhook

EventType = Literal[
    "job.succeeded",
    "job.failed",
    "job.cancelled",
    "validation.passed",
    "validation.failed",
    "proof.proved",
    "proof.reopened",
]


def record(
    db: Session, event: EventType, about: OfCorpus, happened_at: datetime | None = None, **data: str | None
) -> None:
    """`data` may hold IDs and our own words, and never a user's. A webhook hears of no event before it."""
    payload = {
        "type": event,
        "timestamp": now().isoformat(),
        "data": {"id": about.id, "corpus_id": about.corpus_id, **data},
    }
    webhooks = select(Webhook).where(Webhook.tenant == about.tenant)
    if happened_at:
        webhooks = webhooks.where(Webhook.created_at <= happened_at)
    for webhook in db.scalars(webhooks).all():
        if webhook.events is None or event in webhook.events:
            owner = {"tenant": about.tenant, "corpus_id": about.corpus_id, "webhook_id": webhook.id}
            db.add(Delivery(**owner, payload=payload, due_at=Clock()))


def record_end(db: Session, job: Job) -> None:
    """Users never see a sub-job, so its end is no event."""
    if job.parent_id is None:
        event = cast(EventType, f"job.{job.status}")
        data = {name: getattr(job, name) for name in ("kind", "review_id", "status", "result_url")}
        record(db, event, job, url=f"/v1/jobs/{job.id}", **data)


def record_verdict(db: Session, validation: Validation) -> None:
    """Does nothing if there is none yet."""
    if validation.verdict:
        status = validation.verdict["status"]
        event = cast(EventType, f"validation.{status}")
        record(db, event, validation, url=validation.url, review_id=validation.review_id, status=status)
