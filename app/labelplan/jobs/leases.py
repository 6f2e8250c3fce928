"""Jobs, from a worker's side. A claim raises `attempt`, and every later write is conditional on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, delete, exists, func, select, update
from sqlalchemy.orm import Session, aliased, undefer

from labelplan.core import events
from labelplan.core.db import Clock
from labelplan.core.runtime import Runtime
from labelplan.errors import LabelplanError
from labelplan.tables.base import now
from labelplan.tables.jobs import OPEN, REMOVAL, Job


@dataclass(frozen=True)
class Claimant:
    worker_id: str
    queues: Sequence[str]
    extras: Sequence[str]
    short_only: bool = False
    parent_id: str | None = None
    """Take only the sub-jobs of this job."""


def next_job(claimant: Claimant) -> Select[str]:
    """Selects the oldest job of the tenant that has the fewest running.

    A worker for short jobs counts only those, and takes a review's first, since reviewers wait for them.
    """
    # Neither subquery refers to the outer row: one that did would run again for each queued job.
    other = aliased(Job)
    is_running = other.status == "running"
    counted = (is_running & other.is_short) if claimant.short_only else is_running
    busy = select(other.tenant, func.count().label("jobs")).where(counted).group_by(other.tenant).subquery()
    running = func.coalesce(busy.c.jobs, 0)
    first_in_a_free_lane = (
        select(func.min(other.id))
        .where(other.status.in_(OPEN))
        .group_by(other.lane)
        .having(func.count().filter(is_running) == 0)
    )
    # This one runs only for a removal. An upload that outlasted it might hold the documents.
    earlier_upload = exists().where(
        other.corpus_id == Job.corpus_id, other.id < Job.id, other.has_inputs, other.status.in_(OPEN)
    )
    query = (
        select(Job.id)
        .outerjoin(busy, busy.c.tenant == Job.tenant)
        .where(
            Job.status == "queued",
            Job.queue.in_(claimant.queues),
            Job.extra.is_(None) | Job.extra.in_(claimant.extras),
            Job.lane.is_(None) | Job.id.in_(first_in_a_free_lane),
            (Job.kind != REMOVAL) | ~earlier_upload,
        )
    )
    if claimant.short_only:
        query = query.where(Job.is_short).order_by(Job.review_id.is_(None))
    if claimant.parent_id:
        query = query.where(Job.parent_id == claimant.parent_id)
    return query.order_by(running, Job.id).limit(1)


def claim(runtime: Runtime, claimant: Claimant) -> Job | None:
    query = next_job(claimant)
    with runtime.session() as db:
        # An idle worker must not take SQLite's write lock.
        if db.scalar(query) is None:
            return None
    take = (
        update(Job)
        .where(Job.id == query.with_for_update(skip_locked=True, of=Job).correlate(None).scalar_subquery())
        .values(
            status="running",
            attempt=Job.attempt + 1,
            worker_id=claimant.worker_id,
            lease_ends=Clock() + runtime.settings.lease_seconds,
            started_at=now(),
            progress={"stage": "starting", "done": 0, "total": 0},
        )
        .returning(Job.id)
    )
    with runtime.transaction() as db:
        job_id = db.scalar(take.execution_options(synchronize_session=False))
        return db.get(Job, job_id, options=[undefer(Job.params)]) if job_id else None


def still_held(job: Job) -> ColumnElement[bool]:
    return (Job.id == job.id) & (Job.attempt == job.attempt) & (Job.status == "running")


def is_held(db: Session, job: Job) -> bool:
    return db.scalar(select(Job.id).where(still_held(job))) is not None


def write(db: Session, job: Job, **values: Any) -> bool:
    """Returns False if the job was cancelled, deleted or given to another worker."""
    change = update(Job).where(still_held(job)).values(**values).returning(Job.id)
    return db.scalar(change.execution_options(synchronize_session=False)) is not None


def take_back(runtime: Runtime, which: ColumnElement[bool], *, crashed: bool) -> None:
    """Requeues running jobs whose worker is gone, or fail those that have lost too many."""
    lost = (Job.status == "running") & which
    with runtime.session() as db:
        corpora = db.scalars(select(Job.corpus_id).where(lost).distinct()).all()
    limit = runtime.settings.max_crashes
    reason = LabelplanError(
        f"Its worker died, hung, lost its GPU or lost the database {limit} times, so the job was given up. "
        "The usual cause is too little memory: use a smaller population or a larger machine."
    )
    failed = {"status": "failed", "crashes": limit, "error": reason.problem(), "ended_at": now()}
    for corpus_id in corpora:
        change = update(Job).where(lost, Job.corpus_id == corpus_id)
        with runtime.transaction(corpus_id) as db:
            if crashed:
                given_up = change.where(Job.crashes >= limit - 1).values(failed).returning(Job)
                for job in db.scalars(given_up).all():
                    events.record_end(db, job)
            db.execute(change.values(status="queued", crashes=Job.crashes + int(crashed)))


def drop_orphaned_subjobs(runtime: Runtime) -> None:
    """Deletes the sub-jobs of any job that failed or was cancelled."""
    parent = aliased(Job)
    ended = exists().where(parent.id == Job.parent_id, parent.status.not_in(OPEN))
    orphans = select(Job.corpus_id, Job.parent_id).where(Job.parent_id.is_not(None), ended).distinct()
    with runtime.session() as db:
        parents = db.execute(orphans).all()
    for corpus_id, parent_id in parents:
        with runtime.transaction(corpus_id) as db:
            db.execute(delete(Job).where(Job.parent_id == parent_id))
