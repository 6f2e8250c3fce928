"""Removes the files that no job or corpus needs. The database's state is the only judge."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from sqlalchemy import Row, delete, select

from labelplan.core.runtime import Runtime
from labelplan.core.stores import Store, remove
from labelplan.errors import StorageDown
from labelplan.kit.periodic import every
from labelplan.tables.archives import KEPT_FOR, RESTORING
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.discards import Discard
from labelplan.tables.jobs import FAULTS_FILE, OPEN, Job

CORPORA_A_TURN = 16
_STATE = select(Job.id, Job.status, Job.attempt, Job.ended_at)
_State = Row[str, str, int, datetime | None]


def clean_up_after(runtime: Runtime, job: Job, *, wrote: bool) -> None:
    """Removes what the attempt that just ended no longer needs. `wrote` says whether it had outputs."""
    with runtime.session() as db:
        state = db.execute(_STATE.where(Job.id == job.id)).first()
        tenant = db.scalar(select(Corpus.tenant).where(Corpus.id == job.corpus_id))
    if tenant is None or (tenant == RESTORING and not (state and state.status in OPEN)):
        runtime.blobs.delete(job.corpus_id)
        return
    folders = [f"inputs/{job.id}"] if job.has_inputs else []
    folders += [f"outputs/{job.id}-{job.attempt}"] if wrote else []
    with suppress(StorageDown):
        for store in runtime.blobs.stores:
            for folder in folders:
                _remove_unless_needed(runtime, store, f"{job.corpus_id}/{folder}", state)
        remove_discarded(runtime, job.corpus_id)


def remove_discarded(runtime: Runtime, corpus_id: str) -> None:
    """Removes them from the store and from this machine. Other machines follow at their next clean-up."""
    for store in runtime.blobs.stores:
        _remove_discarded(runtime, store, corpus_id)


def clean_up_corpus(runtime: Runtime, corpus_id: str) -> None:
    """Does at once, for one corpus, what the sweeper would do."""
    for folder in runtime.blobs.trash.iterdir():
        remove(folder)
    for store in runtime.blobs.stores:
        _clean_up_corpus(runtime, store, corpus_id)


def restore_empty_corpora(runtime: Runtime) -> None:
    """A corpus with no import has no file, so a copy of the data folder may lack its whole folder."""
    with runtime.session() as db:
        empty = db.scalars(select(Corpus.id).where(Corpus.version == 0, Corpus.tenant != RESTORING)).all()
    for corpus_id in empty:
        if not runtime.blobs.folder(corpus_id).exists():
            runtime.blobs.create(corpus_id)


def clean_up_all(runtime: Runtime, turn: int | None = None) -> None:
    """Removes from the store what a killed process left.

    A bucket bills each listing, so a `turn` looks inside only a few of the corpora. It misses no deleted one.
    """
    _clean_up(runtime, runtime.blobs.store, turn)
    _forget_failed_restores(runtime)


def _forget_failed_restores(runtime: Runtime) -> None:
    """Their empty corpora are kept for a while, since their jobs hang from them."""
    old = select(Corpus.id).join(Job).where(Corpus.tenant == RESTORING, Job.ended_at < now() - KEPT_FOR)
    with runtime.session() as db:
        corpora = db.scalars(old).all()
    for corpus_id in corpora:
        with runtime.transaction(corpus_id) as db:
            db.execute(delete(Corpus).where(Corpus.id == corpus_id))


@contextmanager
def cleaning_copies(runtime: Runtime) -> Iterator[None]:
    """With a bucket, every process must look after its machine's copies."""
    with every(runtime.settings.stray_seconds / 4, lambda: clean_up_copies(runtime)):
        yield


def clean_up_copies(runtime: Runtime) -> None:
    if runtime.blobs.has_bucket:
        _clean_up(runtime, runtime.blobs.local)
        _evict(runtime)


def _evict(runtime: Runtime) -> None:
    """Drops whole corpora, the least recently used first, until the copies fit. One that is in use stays."""
    blobs = runtime.blobs
    sizes = {corpus_id: sum(blobs.local.files(corpus_id).values()) for corpus_id in blobs.local.names()}
    with runtime.session() as db:
        at_work = set(db.scalars(select(Job.corpus_id).where(Job.status == "running")))

    def idle_seconds(corpus_id: str) -> float:
        with suppress(FileNotFoundError):
            return time.time() - (blobs.corpora / corpus_id).stat().st_mtime
        return 0

    excess = sum(sizes.values()) - runtime.settings.cache_bytes
    for corpus_id in sorted(sizes.keys() - at_work, key=idle_seconds, reverse=True):
        # A request has no lease, so it is taken to last no longer than one.
        if excess > 0 and idle_seconds(corpus_id) > runtime.settings.lease_seconds:
            blobs.delete_local(corpus_id)
            excess -= sizes[corpus_id]


def _clean_up(runtime: Runtime, store: Store, turn: int | None = None) -> None:
    """Folders are listed before the database is asked about them."""
    blobs = runtime.blobs
    for folder in blobs.trash.iterdir():
        remove(folder)
    names = store.names()
    with runtime.session() as db:
        corpora = set(db.scalars(select(Corpus.id)))
        restores = select(Corpus.id, Job.status).join(Job).where(Corpus.tenant == RESTORING)
        restoring = {corpus_id: status in OPEN for corpus_id, status in db.execute(restores)}
    turns = 1 if turn is None else max(1, math.ceil(len(corpora) / CORPORA_A_TURN))
    due = sorted(corpora)[(turn or 0) % turns :: turns]
    for name in (*(set(names) - corpora), *(set(names) & {*due, *restoring})):
        # A folder that another process removes meanwhile needs no more thought.
        with suppress(FileNotFoundError):
            if name in restoring:
                # The files of a restore arrive before the jobs that they belong to.
                if not restoring[name]:
                    blobs.delete(name)
            elif name in corpora:
                _clean_up_corpus(runtime, store, name)
            elif store is not blobs.store:
                blobs.delete_local(name)
            elif _was_deleted(runtime, name) or (not store.files(name) and _abandoned(runtime, store, name)):
                blobs.delete(name)


def _was_deleted(runtime: Runtime, corpus_id: str) -> bool:
    """A folder that this database has never heard of may be another's, or newer than a restored dump."""
    deletion = (AuditEvent.action == "delete_corpus") & (AuditEvent.corpus_id == corpus_id)
    with runtime.session() as db:
        return db.scalar(select(AuditEvent.id).where(deletion)) is not None


def _clean_up_corpus(runtime: Runtime, store: Store, corpus_id: str) -> None:
    areas = [
        f"{corpus_id}/{area}/archives" if area.startswith("cache") else f"{corpus_id}/{area}"
        for area in store.names(corpus_id)
    ]
    folders = [(area, name) for area in areas for name in store.names(area)]
    with runtime.session() as db:
        states = {state.id: state for state in db.execute(_STATE.where(Job.corpus_id == corpus_id))}
    for area, name in folders:
        state = states.get(name.partition("-")[0])
        # An upload is copied in before its job is committed.
        with suppress(FileNotFoundError):
            if state is not None or _abandoned(runtime, store, f"{area}/{name}"):
                _remove_unless_needed(runtime, store, f"{area}/{name}", state)
    _remove_discarded(runtime, store, corpus_id)


def _remove_discarded(runtime: Runtime, store: Store, corpus_id: str) -> None:
    with runtime.session() as db:
        paths = db.scalars(select(Discard.path).where(Discard.corpus_id == corpus_id)).all()
    if not paths:
        return
    # One listing costs less than asking a bucket to remove each path again.
    files = [key.split("/") for key in store.files(corpus_id)]
    present = {"/".join(names[1:end]) for names in files for end in range(2, len(names) + 1)}
    for path in present.intersection(paths):
        store.remove(f"{corpus_id}/{path}")


def _abandoned(runtime: Runtime, store: Store, folder: str) -> bool:
    return time.time() - store.touched(folder) > runtime.settings.stray_seconds


def holds_parts(runtime: Runtime, folder: str) -> bool:
    """A job may commit new parts before it ends, and then they outlast whatever becomes of it."""
    corpus_id, path = folder.split("/", 1)
    named = (Part.corpus_id == corpus_id) & Part.path.startswith(f"{path}/", autoescape=True)
    with runtime.session() as db:
        return db.scalar(select(Part.path).where(named).limit(1)) is not None


def _remove_unless_needed(runtime: Runtime, store: Store, folder: str, job: _State | None) -> None:
    *_, area, name = folder.split("/")
    if area not in ("inputs", "scratch", "outputs", "archives"):
        return
    if job is None:
        needed = False
    elif area == "inputs":
        needed = job.status in OPEN
    elif name != f"{job.id}-{job.attempt}":
        needed = False
    elif area == "scratch":
        needed = job.status == "running"
    elif area == "archives" and job.ended_at:
        needed = job.status == "succeeded" and now() < job.ended_at + KEPT_FOR
    elif job.status == "failed":
        needed = list(store.files(folder)) == [f"{folder}/{FAULTS_FILE}"]
    else:
        needed = job.status in ("running", "succeeded")
    if not (needed or holds_parts(runtime, folder)):
        store.remove(folder)
