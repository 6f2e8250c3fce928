"""Removes the files that no job or corpus needs. The database's state is the only judge."""

import time
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Row, select

from labelplan.core.blobs import remove
from labelplan.core.runtime import Runtime
from labelplan.tables.audit import AuditEvent
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import FAULTS_FILE, OPEN, Job

_STATE = select(Job.id, Job.status, Job.attempt)


def clean_up_after(runtime: Runtime, job: Job) -> None:
    """Removes what the attempt that just ended no longer needs."""
    with runtime.session() as db:
        state = db.execute(_STATE.where(Job.id == job.id)).first()
    _remove_unless_needed(runtime.blobs.inputs(job.corpus_id, job.id), state)
    _remove_unless_needed(runtime.blobs.outputs(job.corpus_id, job.id, job.attempt), state)


def restore_empty_corpora(runtime: Runtime) -> None:
    """A corpus with no import has no file, so a copy of the data folder may lack its whole folder."""
    with runtime.session() as db:
        empty = db.scalars(select(Corpus.id).where(Corpus.version == 0)).all()
    for corpus_id in empty:
        if not runtime.blobs.folder(corpus_id).exists():
            runtime.blobs.create(corpus_id)


def clean_up_all(runtime: Runtime) -> None:
    """Removes what a killed process left. Folders are listed before the database is asked about them."""
    for folder in runtime.blobs.trash.iterdir():
        remove(folder)
    folders = list(runtime.blobs.corpora.iterdir())
    with runtime.session() as db:
        corpora = set(db.scalars(select(Corpus.id)))
    for folder in folders:
        # A folder that another process removes meanwhile needs no more thought.
        with suppress(FileNotFoundError):
            if folder.name in corpora:
                _clean_up_corpus(runtime, folder)
            elif _abandoned(runtime, folder) and _was_never_filled_or_is_deleted(runtime, folder):
                runtime.blobs.delete(folder.name)


def _was_never_filled_or_is_deleted(runtime: Runtime, folder: Path) -> bool:
    """A folder that this database has never heard of may be another's, or newer than a restored dump."""
    deletion = (AuditEvent.action == "delete_corpus") & (AuditEvent.path == f"/v1/corpora/{folder.name}")
    with runtime.session() as db:
        return not any(folder.glob("*/*")) or db.scalar(select(AuditEvent.id).where(deletion)) is not None


def _clean_up_corpus(runtime: Runtime, corpus: Path) -> None:
    folders = [folder for area in ("inputs", "scratch", "outputs") for folder in corpus.glob(f"{area}/*")]
    with runtime.session() as db:
        states = {state.id: state for state in db.execute(_STATE.where(Job.corpus_id == corpus.name))}
    for folder in folders:
        state = states.get(folder.name.partition("-")[0])
        # An upload is copied in before its job is committed.
        if state is not None or _abandoned(runtime, folder):
            _remove_unless_needed(folder, state)


def _abandoned(runtime: Runtime, folder: Path) -> bool:
    touched = max(each.stat().st_mtime for each in (folder, *folder.iterdir()))
    return time.time() - touched > runtime.settings.stray_seconds


def _remove_unless_needed(folder: Path, job: Row[str, str, int] | None) -> None:
    area = folder.parent.name
    if job is None:
        needed = False
    elif area == "inputs":
        needed = job.status in OPEN
    elif folder.name != f"{job.id}-{job.attempt}":
        needed = False
    elif area == "scratch":
        needed = job.status == "running"
    elif job.status == "failed":
        needed = [file.name for file in folder.glob("*")] == [FAULTS_FILE]
    else:
        needed = job.status in ("running", "succeeded")
    if not needed:
        remove(folder)
