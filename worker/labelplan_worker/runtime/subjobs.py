"""Shares a job among workers, as hidden jobs with leases of their own."""

import time
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete, func, select

from labelplan.errors import LabelplanError
from labelplan.jobs import leases
from labelplan.jobs.params import JobParams
from labelplan.jobs.workers import CUDA
from labelplan.tables.jobs import Job
from labelplan_worker.ml.features import Progress
from labelplan_worker.runtime.attempt import Attempt, Cancelled
from labelplan_worker.runtime.runner import run_next

_WAIT_SECONDS = 0.1


def share(job: Attempt, subjobs: Sequence[JobParams], progress: Progress) -> None:
    """Returns once every sub-job has succeeded. This worker takes some too, so it needs no other;
    the API's sweeper wakes the rest."""
    _set_subjobs(job, subjobs)
    claimant = replace(job.claimant, parent_id=job.id)
    while (done := _count_done(job)) < len(subjobs):
        progress(done, len(subjobs))
        if not run_next(job.runtime, claimant, job.handlers, job.stopping):
            time.sleep(_WAIT_SECONDS)
    _set_subjobs(job, [])


def _set_subjobs(job: Attempt, subjobs: Sequence[JobParams]) -> None:
    inherited = {name: getattr(job.record, name) for name in ("tenant", "corpus_id", "key_id", "queue")}
    # A GPU would only wait for a CPU's share, which could not be in half precision either.
    inherited["extra"] = CUDA if job.device else job.record.extra
    with job.runtime.transaction(job.corpus_id) as db:
        if not leases.write(db, job.record, progress=job.progress):
            raise Cancelled
        db.execute(delete(Job).where(Job.parent_id == job.id))
        db.add_all(
            Job(kind=params.kind, params=params.stored(), parent_id=job.id, **inherited) for params in subjobs
        )


def _count_done(job: Attempt) -> int:
    ours = Job.parent_id == job.id
    with job.read() as db:
        if problem := db.scalar(select(Job.error).where(ours, Job.status == "failed").limit(1)):
            raise LabelplanError.from_problem(problem)
        return db.execute(select(func.count()).where(ours, Job.status == "succeeded")).scalar_one()
