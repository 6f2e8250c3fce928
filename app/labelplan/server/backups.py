"""A backup is an embedded service's data folder, whichever database and store it came from, less caches."""

import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import Connection, delete, func, select, update

from labelplan.access.keys import KEY_FILE
from labelplan.core import events
from labelplan.core.db import SQLITE_FILE
from labelplan.core.matters import StoredFiles, at_one_moment, matter_tables, of_corpus, read_rows, write_rows
from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.core.stores import make_durable
from labelplan.errors import Conflict, NotFound
from labelplan.tables.archives import RESTORING
from labelplan.tables.base import Base, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job, WorkerRecord
from labelplan.tables.keys import ApiKey

_TRIES = 4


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
        with tables.engine.connect() as reading:
            corpora = reading.scalars(select(Corpus.id)).all()
            files = {corpus_id: _files_to_restore(source, reading, corpus_id) for corpus_id in corpora}
            _refuse_used_store(live, files)
            for corpus_id, keys in files.items():
                live.blobs.create(corpus_id)
                for key in keys:
                    with (source / "corpora" / key).open("rb") as file:
                        live.blobs.store.write(key, file)
            _copy_key_file(source, live.settings.data_dir)
            make_durable(live.blobs.corpora)
            with live.engine.begin() as writing:
                _copy_tables(reading, writing)
        tables.engine.dispose()
    return len(corpora)


def _files_to_restore(source: Path, reading: Connection, corpus_id: str) -> set[str]:
    folder = source / "corpora" / corpus_id
    paths = [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]
    try:
        needed = StoredFiles(reading, corpus_id).among(paths)
    except FileNotFoundError as missing:
        raise NotFound(f"The backup is not whole: it lacks {folder / str(missing)}.") from None
    uploads = [path for path in paths if path.startswith("inputs/")]
    return {f"{corpus_id}/{path}" for path in (*needed, *uploads)}


def _refuse_used_store(live: Runtime, files: dict[str, set[str]]) -> None:
    """The sweeper would take files that are newer than the backup for strays, and remove them."""
    if any(live.blobs.store.files(corpus_id).keys() - keys for corpus_id, keys in files.items()):
        raise Conflict(
            "Another deployment's files of these corpora are there. Restore into a new data folder or, "
            "with LABELPLAN_STORAGE_URL, a new prefix."
        )


def _open_folder(folder: Path) -> Runtime:
    return Runtime(Settings(data_dir=folder, database_url=None, storage_url=None))


def _snapshot_tables(live: Runtime, copy: Runtime) -> None:
    if live.engine.name == "sqlite":
        with live.engine.connect() as reading:
            reading.exec_driver_sql("VACUUM INTO ?", (copy.engine.url.database,))
        return
    migrate(copy.engine)
    with at_one_moment(live.engine) as reading, copy.engine.begin() as writing:
        _copy_tables(reading, writing)


def _copy_tables(reading: Connection, writing: Connection) -> None:
    for table in Base.metadata.sorted_tables:
        write_rows(writing, table, read_rows(reading, table))
        counter = table.autoincrement_column
        if writing.dialect.name == "postgresql" and counter is not None:
            sequence = func.pg_get_serial_sequence(table.name, counter.name)
            writing.execute(select(func.setval(sequence, func.max(counter))))


def _back_up_corpus(live: Runtime, copy: Runtime, corpus_id: str) -> bool:
    """If files have gone meanwhile, the corpus is taken as it stands now. Returns False if it was deleted."""
    for _ in range(_TRIES):
        with suppress(FileNotFoundError):
            _back_up_files(live, copy, corpus_id)
            return True
        copy.blobs.delete(corpus_id)
        with at_one_moment(live.engine) as reading, copy.engine.begin() as writing:
            writing.execute(delete(Corpus).where(Corpus.id == corpus_id))
            for table in matter_tables():
                write_rows(writing, table, read_rows(reading, table, of_corpus(table, corpus_id)))
            if writing.scalar(select(Corpus.id).where(Corpus.id == corpus_id)) is None:
                return False
    raise NotFound(
        f"{live.settings.storage_url or live.settings.data_dir} lacks the files of {corpus_id}, so no backup "
        "was made. Name the service's data folder with --data-dir, or set its LABELPLAN_STORAGE_URL."
    )


def _back_up_files(live: Runtime, copy: Runtime, corpus_id: str) -> None:
    copy.blobs.create(corpus_id)
    with copy.transaction() as db:
        stored = StoredFiles(db.connection(), corpus_id)
        is_restoring = db.get_one(Corpus, corpus_id).tenant == RESTORING
        waiting = select(Job).where(Job.corpus_id == corpus_id, Job.status.in_(OPEN), Job.has_inputs)
        for job in db.scalars(waiting.order_by(Job.id.desc())):
            if not _back_up_inputs(live, copy, job):
                reason = Conflict(
                    "The job ended while the backup was being made, which missed it. Send the file again."
                )
                job.status, job.error, job.ended_at = "failed", reason.problem(), now()
                events.record_end(db, job)
    _copy_files(live, copy, (f"{corpus_id}/{path}" for path in stored.in_store(live.blobs.store)))
    if not (is_restoring or live.blobs.folder(corpus_id).exists()):
        raise FileNotFoundError(corpus_id)


def _back_up_inputs(live: Runtime, copy: Runtime, job: Job) -> bool:
    folder = f"{job.corpus_id}/inputs/{job.id}"
    keys = live.blobs.store.files(folder)
    with suppress(FileNotFoundError):
        _copy_files(live, copy, keys)
        if keys and keys == live.blobs.store.files(folder):
            return True
    copy.blobs.store.remove(folder)
    return False


def _copy_files(live: Runtime, copy: Runtime, keys: Iterable[str]) -> None:
    for key in keys:
        target = copy.blobs.corpora / key
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            file.writelines(live.blobs.store.read(key))


def _copy_key_file(source: Path, target: Path) -> None:
    if (source / KEY_FILE).exists():
        shutil.copy(source / KEY_FILE, target / KEY_FILE)
