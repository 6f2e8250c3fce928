"""What a queued job is waiting for. It mirrors the conditions of `leases.next_job`."""

from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import func, select

from labelplan.core.call import Call
from labelplan.jobs.schemas import JobResponse, Wait
from labelplan.jobs.workers import seen_within
from labelplan.tables.jobs import OPEN, REMOVAL, Job, WorkerRecord


class Backlog:
    """It reads the queue once, however many jobs it describes, and names no other tenant's job."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._lane_heads: dict[str, str | None] = {}

    def describe(self, job: Job) -> JobResponse:
        response = JobResponse.model_validate(job)
        if job.status == "queued":
            response.waiting_for = self._wait(job)
        return response

    def _wait(self, job: Job) -> Wait:
        if earlier := self._earlier_job(job):
            return Wait(reason="earlier_job", job_id=earlier, detail=f"It must follow {earlier}.")
        able = [worker.id for worker in self._workers if _can_take(worker, job)]
        if not able:
            extra = f" with the `{job.extra}` extra" if job.extra else ""
            detail = f"No worker of the `{job.queue}` queue{extra} is alive. It starts when one is."
            return Wait(reason="no_worker", job_id=None, detail=detail)
        if not all(worker_id in self._running for worker_id in able):
            return Wait(reason="turn", job_id=None, detail="A worker is free, and about to take a job.")
        own = min(filter(None, map(self._running.get, able)), default=None)
        detail = "Every worker that can run it is busy" + (f", one of them with {own}." if own else ".")
        return Wait(reason="busy_workers", job_id=own, detail=detail)

    def _earlier_job(self, job: Job) -> str | None:
        first = select(func.min(Job.id)).where(Job.tenant == self._call.tenant, Job.status.in_(OPEN))
        if job.lane:
            if job.lane not in self._lane_heads:
                self._lane_heads[job.lane] = self._call.db.scalar(first.where(Job.lane == job.lane))
            if (head := self._lane_heads[job.lane]) != job.id:
                return head
        if job.kind == REMOVAL:
            uploads = first.where(Job.corpus_id == job.corpus_id, Job.id < job.id, Job.has_inputs)
            return self._call.db.scalar(uploads)
        return None

    @cached_property
    def _workers(self) -> Sequence[WorkerRecord]:
        return seen_within(self._call.db, self._call.settings.lease_seconds)

    @cached_property
    def _running(self) -> dict[str | None, str | None]:
        """Each busy worker's job, or None where that is another tenant's."""
        jobs = select(Job.worker_id, Job.tenant, func.coalesce(Job.parent_id, Job.id))
        running = self._call.db.execute(jobs.where(Job.status == "running"))
        return {worker: job if tenant == self._call.tenant else None for worker, tenant, job in running}


def _can_take(worker: WorkerRecord, job: Job) -> bool:
    has_extra = job.extra is None or job.extra in worker.extras
    return job.queue in worker.queues and has_extra and (job.is_short or not worker.short_only)
