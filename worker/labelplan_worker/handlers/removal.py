"""A removal. One transaction takes the documents out of the corpus; then what is left of them is erased.

The job must not succeed before the old files are gone, so it commits as it goes. An attempt that finds its
own record does only the erasing.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from labelplan.core.discards import discard_cache
from labelplan.errors import Conflict, LabelplanError
from labelplan.features.corpora.parts import pack_rows
from labelplan.features.corpora.removed import removed_ids
from labelplan.features.labels import amendments
from labelplan.features.proofs.readings import record_losses
from labelplan.features.removals.params import RemovalParams
from labelplan.features.removals.schemas import RemovalRequest
from labelplan.features.removals.service import rows_to_remove
from labelplan.jobs import cleanup, leases
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan.tables.discards import Discard
from labelplan.tables.jobs import Job
from labelplan.tables.removals import Removal
from labelplan.tables.reviews import Review
from labelplan_worker.pipelines.part_files import repoint
from labelplan_worker.pipelines.removing import embedded, faults, names, results
from labelplan_worker.pipelines.removing.blanking import blank_files, every_row_of
from labelplan_worker.pipelines.removing.report import draft_report, with_coding
from labelplan_worker.runtime.attempt import Attempt, Cancelled, Finish, storing


def run(job: Attempt) -> Finish:
    with job.read() as db:
        removal = db.scalar(select(Removal).where(Removal.job_id == job.id))
    if removal is None:
        request = job.params(RemovalParams).request
        assert request is not None
        removal = _take_out(job, request)
    if removal.dry_run:
        return storing(removal, removal.url)
    _erase(job, removal.corpus_version)
    return lambda db: removal.url


def _take_out(job: Attempt, request: RemovalRequest) -> Removal:
    """Returns the record, which is stored unless this is a dry run."""
    job.stage("finding")
    with job.read() as db:
        before = db.get_one(Corpus, job.corpus_id)
    snapshot = job.snapshot(before.version)
    with job.read() as db:
        rows = rows_to_remove(db, snapshot, request.population)
    ids = snapshot.ids.take(rows)
    report = draft_report(snapshot, rows, request)
    removal = Removal(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        job_id=job.id,
        key_id=job.record.key_id,
        corpus_version=before.version + (len(rows) > 0 and not request.dry_run),
        dry_run=request.dry_run,
        size=len(rows),
        ids=ids.to_pylist(),
        stored_rows=pack_rows(snapshot.stored_rows[rows]),
    )
    if request.dry_run:
        with job.read() as db:
            removal.report = with_coding(db, job.corpus_id, report, ids).model_dump(mode="json")
        return removal

    stored = every_row_of(snapshot, ids)
    moves = blank_files(job, snapshot, stored)
    embeddings = embedded.set_aside(job, snapshot, stored) if moves else []
    job.store_outputs()
    keeps_vectors = before.dimensions and np.delete(snapshot.has_vector(), rows).any()
    with _overtaking(job) as db:
        corpus = db.get_one(Corpus, job.corpus_id)
        lock(db, corpus)
        if corpus.version != before.version:
            raise Conflict("Another job changed the corpus meanwhile. Send this removal again.")
        removal.report = with_coding(db, job.corpus_id, report, ids).model_dump(mode="json")
        record_losses(db, job.corpus_id, ids)
        for review in db.scalars(select(Review).where(Review.corpus_id == job.corpus_id)).all():
            amendments.withdraw(db, review, ids, removal.id, removal.key_id)
        results.leave_scores(db, snapshot, removal.ids)
        results.leave_batches(db, job.corpus_id, set(removal.ids))
        results.leave_maps(db, job.corpus_id, set(removal.ids))
        for old, new in moves.items():
            repoint(db, job.corpus_id, [old], new)
        if moves:
            discard_cache(db, job.corpus_id)
        corpus.version = removal.corpus_version
        corpus.document_count = report.document_count
        corpus.dimensions = before.dimensions if keeps_vectors else None
        db.add(removal)
    embedded.carry_over(job, embeddings)
    return removal


def _erase(job: Attempt, version: int) -> None:
    """It covers every removal so far, so it also finishes one whose job was given up."""
    leftovers = names.find_leftovers(job, job.snapshot(version))
    with job.read() as db:
        ids = removed_ids(db, job.corpus_id)
    imports = faults.imports_that_rejected(job, ids)
    with _overtaking(job) as db:
        names.erase_leftovers(db, job.corpus_id, leftovers)
        faults.erase_faults(db, job.corpus_id, imports, ids)
    cleanup.clean_up_corpus(job.runtime, job.corpus_id)
    _check_erased(job)


@contextmanager
def _overtaking(job: Attempt) -> Iterator[Session]:
    """After this transaction the corpus's other running jobs start again, and forget what they read."""
    with job.runtime.transaction(job.corpus_id) as db:
        if not leases.write(db, job.record, params={}):
            raise Cancelled
        yield db
        others = (Job.corpus_id == job.corpus_id) & (Job.status == "running") & (Job.id != job.id)
        db.execute(update(Job).where(others).values(status="queued"))


def _check_erased(job: Attempt) -> None:
    """Cleaning up passes over a file that it cannot remove. A removal must not."""
    with job.read() as db:
        paths = db.scalars(select(Discard.path).where(Discard.corpus_id == job.corpus_id)).all()
    discarded = tuple(f"{job.corpus_id}/{path}/" for path in paths)
    for store in job.runtime.blobs.stores:
        if any(f"{key}/".startswith(discarded) for key in store.files(job.corpus_id)):
            raise LabelplanError(
                "The documents are out of the corpus, but some of its old files could not be deleted. The "
                "operator must check the store's permissions. Then send the removal's IDs again."
            )
