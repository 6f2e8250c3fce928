from datetime import datetime

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base, Json, OfCorpus

QUEUES = ("cpu", "gpu")
OPEN = ("queued", "running")
REMOVAL = "removal"
"""The kind of job that waits for every earlier upload to its corpus, and cannot always be cancelled."""
FAULTS_FILE = "faults.csv"


class Job(OfCorpus):
    __tablename__ = "jobs"
    noun = "job"

    kind: Mapped[str]
    review_id: Mapped[str | None] = mapped_column(index=True)
    params: Mapped[Json] = mapped_column(deferred=True)
    has_inputs: Mapped[bool] = mapped_column(default=False)
    key_id: Mapped[str]
    queue: Mapped[str]
    extra: Mapped[str | None]
    """The package extra that a worker needs for it."""
    lane: Mapped[str | None] = mapped_column(index=True)
    """Jobs of one lane run one at a time, oldest first."""
    is_short: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether a worker for short jobs may take it."""
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    """Set on the sub-jobs of a job that workers share. Users never see those."""

    status: Mapped[str] = mapped_column(index=True, default="queued")
    attempt: Mapped[int] = mapped_column(default=0)
    crashes: Mapped[int] = mapped_column(default=0)
    worker_id: Mapped[str | None]
    lease_ends: Mapped[float | None]
    progress: Mapped[Json] = mapped_column(default={"stage": "queued", "done": 0, "total": 0})
    result_url: Mapped[str | None]
    error: Mapped[Json | None]
    started_at: Mapped[datetime | None]
    ended_at: Mapped[datetime | None]


class WorkerRecord(Base):
    """What a worker can run, and its heartbeat: a busy Celery worker answers no ping."""

    __tablename__ = "workers"

    id: Mapped[str] = mapped_column(primary_key=True)
    host: Mapped[str]
    queues: Mapped[list[str]]
    extras: Mapped[list[str]]
    short_only: Mapped[bool] = mapped_column(default=False, server_default=false())
    gpu: Mapped[Json | None]
    """On the `gpu` queue, the `status` and `detail` of trying the device."""
    seen_at: Mapped[float]
