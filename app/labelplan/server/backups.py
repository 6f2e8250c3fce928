"""A backup is an embedded service's data folder, whichever database it came from. Caches are left out."""

import shutil
import tempfile
from pathlib import Path

from sqlalchemy import Connection, delete, func, insert, select, update

from labelplan.access.keys import KEY_FILE
from labelplan.core.blobs import Blobs
from labelplan.core.db import SQLITE_FILE
from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.core.stores import make_durable, remove
from labelplan.errors import Conflict, NotFound
from labelplan.tables.base import Base, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job, WorkerRecord
from labelplan.tables.keys import ApiKey

_ROWS_PER_INSERT = 500


def back_up(live: Runtime, target: Path) -> int:
    """Copies the tables at one moment, then the files that they name. Returns the number of corpora."""
    if target.exists():
        raise Conflict(f"{target} exists. Name a new folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as unfinished:
        copy = _open_folder(Path(unfinished) / "data")
        _snapshot_tables(live, copy)
        with copy.session() as db:
            corpora = db.scalars(select(Corpus.id)).all()
        kept = sum(_back_up_corpus(live, copy, corpus_id) for corpus_id in corpora)
        with copy.transaction() as db:
            db.execute(delete(WorkerRecord))
            db.execute(update(Job).where(Job.status == "running").values(status="queued"))
        copy.engine.dispose()
        _copy_key_file(live.settings.data_dir, copy.settings.data_dir)
        make_durable(copy.settings.data_dir)
        copy.settings.data_dir.rename(target)
    return kept


def restore_from(source: Path, live: Runtime) -> int:
    """Copies the files, then all tables in one transaction, so a failed restore can be run again."""
    if not (source / SQLITE_FILE).exists():
        raise NotFound(f"{source} is not a backup: it holds no {SQLITE_FILE}.")
    migrate(live.engine)
    with live.session() as db:
        if db.scalar(select(Corpus.id).limit(1)) or db.scalar(select(ApiKey.id).limit(1)):
            raise Conflict("This deployment is in use. Restore into a new data folder and an empty database.")
    with tempfile.TemporaryDirectory(dir=live.blobs.spool) as scratch:
        # A copy is migrated, so that an earlier release's backup is read but never changed.
        shutil.copyfile(source / SQLITE_FILE, Path(scratch) / SQLITE_FILE)
        tables = _open_folder(Path(scratch))
        migrate(tables.engine)
        with tables.engine.connect() as reading, live.engine.begin() as writing:
            corpora = reading.execute(select(Corpus.id, Corpus.version)).all()
            for corpus_id, version in corpora:
                remove(live.blobs.folder(corpus_id))
                live.blobs.create(corpus_id)
                files = source / "corpora" / corpus_id
                # A copy of the backup may have dropped the folder of a corpus that has no file.
                if version or files.exists():
                    shutil.copytree(files, live.blobs.folder(corpus_id), dirs_exist_ok=True)
            _copy_key_file(source, live.settings.data_dir)
            make_durable(live.blobs.corpora)
            _copy_tables(reading, writing)
        tables.engine.dispose()
    return len(corpora)


def _open_folder(folder: Path) -> Runtime:
    return Runtime(Settings(data_dir=folder, database_url=None, storage_url=None))


def _snapshot_tables(live: Runtime, copy: Runtime) -> None:
    with live.engine.connect() as reading:
        if live.engine.name == "sqlite":
            reading.exec_driver_sql("VACUUM INTO ?", (copy.engine.url.database,))
            return
        migrate(copy.engine)
        with copy.engine.begin() as writing:
            _copy_tables(reading.execution_options(isolation_level="REPEATABLE READ"), writing)


def _copy_tables(reading: Connection, writing: Connection) -> None:
    for table in Base.metadata.sorted_tables:
        # By key, so that a row comes after the older one that it refers to.
        rows = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_PER_INSERT)
        for some in reading.execute(rows).mappings().partitions():
            writing.execute(insert(table), [dict(row) for row in some])
        counter = table.autoincrement_column
        if writing.dialect.name == "postgresql" and counter is not None:
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            writing.execute(select(func.setval(sequence, func.max(counter))))


def _back_up_corpus(live: Runtime, copy: Runtime, corpus_id: str) -> bool:
    """Returns False if the corpus was deleted meanwhile: then the backup forgets it too."""
    copy.blobs.create(corpus_id)
    with copy.transaction() as db:
        for job in db.scalars(select(Job).where(Job.corpus_id == corpus_id).order_by(Job.id.desc())):
            _back_up_job(live.blobs, copy.blobs, job)
        if live.blobs.folder(corpus_id).exists():
            return True
        with live.session() as current:
            if current.get(Corpus, corpus_id):
                raise NotFound(
                    f"{live.settings.data_dir} lacks the files of {corpus_id}, so no backup was made. "
                    "Name the service's data folder with --data-dir."
                )
        db.execute(delete(Corpus).where(Corpus.id == corpus_id))
    copy.blobs.delete(corpus_id)
    return False


def _back_up_job(live: Blobs, copy: Blobs, job: Job) -> None:
    if job.status not in OPEN:
        attempt = (job.corpus_id, job.id, job.attempt)
        if job.status != "cancelled" and live.outputs(*attempt).exists():
            _copy_unless_gone(live.outputs(*attempt), copy.outputs(*attempt))
    elif job.has_inputs and not _copy_unless_gone(
        live.inputs(job.corpus_id, job.id), copy.inputs(job.corpus_id, job.id)
    ):
        reason = Conflict(
            "The job ended while the backup was being made, which missed it. Send the file again."
        )
        job.status, job.error, job.ended_at = "failed", reason.problem(), now()


def _copy_unless_gone(source: Path, target: Path) -> bool:
    try:
        shutil.copytree(source, target)
    except OSError:
        if source.exists():
            raise
    if not source.exists():
        remove(target)
    return target.exists()


def _copy_key_file(source: Path, target: Path) -> None:
    if (source / KEY_FILE).exists():
        shutil.copy(source / KEY_FILE, target / KEY_FILE)
