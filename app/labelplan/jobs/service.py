"""Jobs, from the caller's side."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from sqlalchemy import bindparam, func, select

from labelplan.core import events, usage
from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput, NotFound, TooManyRequests
from labelplan.jobs.params import JobParams, ReviewJobParams
from labelplan.jobs.schemas import JobResponse
from labelplan.jobs.short import is_short
from labelplan.jobs.waiting import Backlog
from labelplan.jobs.workers import why_unavailable
from labelplan.tables.base import lock, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import FAULTS_FILE, OPEN, Job
from labelplan.tables.removals import Removal

_POLL = select(*(each for each in Job.__table__.columns if each.name != "params")).where(
    Job.id == bindparam("id"), Job.tenant == bindparam("tenant")
)


def submit(
    call: Call,
    corpus_id: str,
    params: JobParams,
    *,
    queue: str = "cpu",
    extra: str | None = None,
    files: Mapping[str, IO[bytes]] | None = None,
    new_corpus: Corpus | None = None,
) -> JobResponse:
    """Queue a job in the call's transaction. Copying `files` is slow, so call this before any other write."""
    if reason := why_unavailable(call, queue, extra):
        raise InvalidInput(f"This deployment cannot run that representation. {reason}")
    waiting = (Job.key_id == call.key_id) & (Job.status == "queued") & Job.parent_id.is_(None)
    if call.db.execute(select(func.count()).where(waiting)).scalar_one() >= call.settings.max_queued_jobs:
        raise TooManyRequests(
            f"This key has {call.settings.max_queued_jobs:,} jobs queued. Wait for some, or cancel them.",
            retry_after=5,
        )
    usage.refuse_if_full(call.db, call.tenant, params.kind)
    documents = call.db.scalar(select(Corpus.document_count).where(Corpus.id == corpus_id)) or 0
    job = Job(
        tenant=call.tenant,
        key_id=call.key_id,
        corpus_id=corpus_id,
        review_id=params.review_id if isinstance(params, ReviewJobParams) else None,
        kind=params.kind,
        params=params.stored(),
        has_inputs=bool(files),
        queue=queue,
        extra=extra,
        lane=params.lane(corpus_id),
        is_short=is_short(params.kind, extra, documents, (files or {}).values()),
    )
    if files:
        call.after_refusal.append(lambda: call.blobs.remove(call.blobs.inputs(corpus_id, job.id)))
        call.blobs.store_inputs(corpus_id, job.id, files)
    if new_corpus:
        call.db.add(new_corpus)
        call.db.flush()
    call.db.add(job)
    call.db.flush()
    call.after_commit.append(lambda: call.runtime.wake(queue))
    return Backlog(call).describe(job)


def poll(call: Call, job_id: str) -> JobResponse:
    """A plain row costs far less than a record. If there is none, `get` raises the usual 404."""
    with call.db:
        job = call.runtime.rows.first(_POLL, id=job_id, tenant=call.tenant) or call.get(Job, job_id)
        return Backlog(call).describe(job)


def cancel(call: Call, job: Job) -> None:
    """Ends the job at once. Its worker can store nothing from here on, and stops at its next check."""
    lock(call.db, job)
    if job.status in OPEN:
        if call.db.scalar(select(Removal.id).where(Removal.job_id == job.id)):
            raise Conflict(
                "The documents are out of the corpus already, so this removal must run to its end."
            )
        job.status, job.ended_at = "cancelled", now()
        events.record_end(call.db, job)
        call.after_commit.append(lambda: call.blobs.remove(call.blobs.inputs(job.corpus_id, job.id)))
    elif job.status != "cancelled":
        raise Conflict(f"The job has already {job.status}, so there is nothing to cancel.")


def faults_file(call: Call, job: Job) -> Path:
    if job.status not in OPEN:
        with suppress(FileNotFoundError):
            return call.blobs.file(job.corpus_id, f"outputs/{job.id}-{job.attempt}/{FAULTS_FILE}")
    raise NotFound("This job has no list of faults: it has not ended, or it met no bad rows.")
