"""Runs one claimed job to its end. Both deployments come through here."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from sqlalchemy.orm import Session

from labelplan.core import events, usage
from labelplan.core.failures import DATABASE_DOWN, explain
from labelplan.core.runtime import Runtime
from labelplan.core.stores import remove
from labelplan.errors import LabelplanError, OutOfSpace, StorageDown, Unavailable
from labelplan.jobs import cleanup, leases
from labelplan.kit.logs import facts
from labelplan.kit.periodic import every
from labelplan.loadfiles.faults import BadRows
from labelplan.tables.base import now
from labelplan.tables.jobs import FAULTS_FILE, Job
from labelplan_worker.ml import cuda
from labelplan_worker.runtime.attempt import Attempt, Cancelled, Finish, Handlers, NotShort, StartAgain

log = logging.getLogger(__name__)
_BEAT_SECONDS = 0.5
_GPU_IS_FULL = (
    "The GPU has too little free memory for this job. Stop the other programs that use it, or choose a "
    "smaller population or representation."
)


class DeviceLost(BaseException):
    """This process can no longer use its GPU. Its jobs have been handed back, and it must exit."""


def run_next(
    runtime: Runtime, claimant: leases.Claimant, handlers: Handlers, stopping: Callable[[], bool]
) -> bool:
    """Returns False if there was no job to claim."""
    job = leases.claim(runtime, claimant)
    if job is None:
        return False
    log.info("job started", extra=facts(job=job.id, kind=job.kind, attempt=job.attempt))
    attempt = Attempt(runtime, job, claimant, handlers, stopping)
    with every(min(_BEAT_SECONDS, runtime.settings.lease_seconds / 8), _heartbeat(attempt)):
        outcome = _run(attempt)
    with suppress(*DATABASE_DOWN):
        if outcome not in ("succeeded", "failed"):
            with runtime.transaction(job.corpus_id) as db:
                _charge(db, attempt)
        cleanup.clean_up_after(runtime, job, wrote=attempt.has_outputs)
    seconds = round(time.monotonic() - attempt.began, 3)
    log.info("job ended", extra=facts(job=job.id, kind=job.kind, outcome=outcome, seconds=seconds))
    return True


def _charge(db: Session, attempt: Attempt) -> None:
    # A sub-job that its parent's worker runs is within the parent's time.
    if attempt.claimant.parent_id is None:
        usage.add_seconds(db, attempt.record, round(time.monotonic() - attempt.began, 3))


def _heartbeat(attempt: Attempt) -> Callable[[], None]:
    renewed = time.monotonic()

    def beat() -> None:
        nonlocal renewed
        due = time.monotonic() - renewed > attempt.settings.lease_seconds / 4
        attempt.heartbeat(renew=due)
        if due:
            renewed = time.monotonic()

    return beat


def _run(attempt: Attempt) -> str:
    try:
        finish = _handle(attempt)
        return _retry_write(attempt, lambda: _succeed(attempt, finish), needs_room=True)
    except Cancelled:
        return "interrupted"
    except StartAgain:
        return _retry_write(attempt, lambda: _hand_back(attempt, crashed=False))
    except NotShort:
        return _retry_write(attempt, lambda: _hand_over(attempt))
    except DeviceLost:
        # It counts, since the job itself may be what breaks the device.
        _retry_write(attempt, lambda: _hand_back(attempt, crashed=True))
        raise
    except StorageDown:
        log.warning("the bucket did not answer", exc_info=True, extra=facts(job=attempt.id))
        _wait_for_storage(attempt)
        # It counts, since a write that is always refused looks like an outage.
        return _retry_write(attempt, lambda: _hand_back(attempt, crashed=True))
    except Exception as error:
        if not isinstance(error, LabelplanError):
            log.exception("job failed", extra=facts(job=attempt.id))
        reason = Unavailable(_GPU_IS_FULL) if cuda.is_shortage(error) else explain(error)
        if isinstance(error, DATABASE_DOWN) and not isinstance(reason, OutOfSpace):
            # It counts, since a statement that can never work raises the same errors as an outage.
            return _retry_write(attempt, lambda: _hand_back(attempt, crashed=True))
        return _retry_write(attempt, lambda: _fail(attempt, reason))


def _handle(attempt: Attempt) -> Finish:
    store, job = attempt.runtime.blobs, attempt.record
    if not store.folder(job.corpus_id).exists():
        raise LabelplanError(
            "The worker cannot find the corpus's files. The operator must give every worker the service's "
            "data folder, with --data-dir or LABELPLAN_DATA_DIR, or its LABELPLAN_STORAGE_URL."
        )
    attempt.begin()
    try:
        finish: Finish = import_module(attempt.handlers[job.kind]).run(attempt)
    except BadRows as error:
        error.members["faults_url"] = attempt.keep_faults(error.all_faults)
        store.keep_file(attempt.outputs / FAULTS_FILE)
        raise
    except Exception:
        if attempt.device and cuda.is_broken():
            log.exception("the GPU failed", extra=facts(job=attempt.id))
            raise DeviceLost from None
        raise
    finally:
        remove(store.scratch(job.corpus_id, job.id, job.attempt))
    attempt.store_outputs()
    return finish


def _wait_for_storage(attempt: Attempt) -> None:
    """Holds the job through an outage of any length, so that the queue does not fail job by job."""
    with suppress(Cancelled, StartAgain):
        while not attempt.runtime.blobs.store.answers():
            attempt.stage("waiting for the storage bucket")
            time.sleep(_BEAT_SECONDS)


def _succeed(attempt: Attempt, finish: Finish) -> str:
    total = attempt.progress["total"] or 1
    is_measured = attempt.record.kind in usage.CHANGE_DOCUMENTS
    sizes = usage.file_sizes(attempt.runtime.blobs, attempt.corpus_id) if is_measured else {}
    with attempt.runtime.transaction(attempt.corpus_id) as db:
        done = {"stage": "done", "done": total, "total": total}
        # This comes before the result, since it keeps a cancellation or a second attempt out.
        if not leases.write(db, attempt.record, status="succeeded", ended_at=now(), progress=done):
            return "interrupted"
        job = db.get_one(Job, attempt.id)
        with usage.within_quota(db, job, sizes):
            job.result_url = finish(db)
        _charge(db, attempt)
        events.record_end(db, job)
    return "succeeded"


def _fail(attempt: Attempt, reason: LabelplanError) -> str:
    job, blobs = attempt.record, attempt.runtime.blobs
    with attempt.read() as db:
        # A commit that seemed to fail may have gone through, and then the files are a result's.
        if not leases.is_held(db, job):
            return "interrupted"
    # The files go first: on a full disk, that makes room to record the failure.
    if attempt.has_outputs and not cleanup.holds_parts(attempt.runtime, blobs.key(attempt.outputs)):
        for file in attempt.outputs.glob("*"):
            if file.name != FAULTS_FILE or isinstance(reason, OutOfSpace):
                remove(file)
    with attempt.runtime.transaction(job.corpus_id) as db:
        if not leases.write(db, job, status="failed", ended_at=now(), error=reason.problem()):
            return "interrupted"
        _charge(db, attempt)
        events.record_end(db, db.get_one(Job, job.id))
    return "failed"


def _hand_back(attempt: Attempt, *, crashed: bool) -> str:
    leases.take_back(attempt.runtime, leases.still_held(attempt.record), crashed=crashed)
    return "interrupted"


def _hand_over(attempt: Attempt) -> str:
    with attempt.runtime.transaction() as db:
        waiting = {"stage": "queued", "done": 0, "total": 0}
        leases.write(db, attempt.record, status="queued", is_short=False, progress=waiting, started_at=None)
    attempt.runtime.wake(attempt.record.queue)
    return "not short"


def _retry_write(attempt: Attempt, write: Callable[[], str], *, needs_room: bool = False) -> str:
    """Outlasts a restart of the database. If it stays away, the lease runs out and the job is run again."""
    deadline = time.monotonic() + 3 * attempt.settings.lease_seconds
    while True:
        try:
            return write()
        except DATABASE_DOWN as error:
            if needs_room and isinstance(explain(error), OutOfSpace):
                raise
            log.warning("could not record the job's end", exc_info=True, extra=facts(job=attempt.id))
            if attempt.stopping() or time.monotonic() > deadline:
                return "unrecorded"
            time.sleep(_BEAT_SECONDS)
