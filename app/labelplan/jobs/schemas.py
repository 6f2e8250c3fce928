from datetime import datetime
from typing import Literal

from labelplan.kit.schemas import Problem, ResponseModel

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class JobProgress(ResponseModel):
    stage: str
    done: int
    total: int
    """0 while it is not known."""


class JobResponse(ResponseModel):
    id: str
    kind: str
    corpus_id: str
    review_id: str | None
    """The review that it works on, if any."""
    status: Status
    progress: JobProgress
    result_url: str | None
    """Once the job has succeeded, GET this path."""
    error: Problem | None
    attempt: int
    """How many times a worker has started it."""
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
