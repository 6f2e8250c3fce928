from datetime import datetime
from typing import Literal

from labelplan.kit.schemas import Problem, ResponseModel

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class JobProgress(ResponseModel):
    stage: str
    done: int
    total: int
    """0 while it is not known."""


class Wait(ResponseModel):
    reason: Literal["earlier_job", "busy_workers", "no_worker", "turn"]
    job_id: str | None
    """The job that is in its way, if that is the tenant's own."""
    detail: str


class JobResponse(ResponseModel):
    id: str
    kind: str
    corpus_id: str
    review_id: str | None
    """The review that it works on, if any."""
    status: Status
    progress: JobProgress
    waiting_for: Wait | None = None
    """Why it has not started, while it is queued."""
    result_url: str | None
    """Once the job has succeeded, GET this path."""
    error: Problem | None
    attempt: int
    """How many times a worker has started it."""
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None


class GpuReport(ResponseModel):
    """What a worker of the `gpu` queue found when it tried its device. Unless `ready`, it uses its CPU."""

    status: Literal["ready", "absent", "unusable"]
    detail: str
