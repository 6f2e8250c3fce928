"""Writes a corpus's archive: its rows at one moment, then the files that they need."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, Table, select
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.core.matters import StoredFiles, at_one_moment, matter_tables, of_corpus, read_rows
from labelplan.core.migrate import revision_of
from labelplan.features.archives.params import ExportParams
from labelplan.features.archives.schemas import ArchivedEvent
from labelplan.features.archives.service import ARCHIVE_FILE
from labelplan.tables.archives import EXPORT_EVENT, KEPT_FOR, Export, Restore
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.proofs import FIRST_ROUND_EVENT
from labelplan.tables.validations import DRAW_EVENT
from labelplan_worker.pipelines.archiving import container
from labelplan_worker.pipelines.archiving.rows import Row, write_table
from labelplan_worker.runtime.attempt import Attempt, Finish, StartAgain

_AUDIT_LOG = AuditEvent.metadata.tables[AuditEvent.__tablename__]
_DRAWS = (DRAW_EVENT, FIRST_ROUND_EVENT)


def run(job: Attempt) -> Finish:
    export = Export(tenant=job.tenant, corpus_id=job.corpus_id)

    def build(folder: Path) -> None:
        with container.create(folder / ARCHIVE_FILE) as archive:
            job.stage("writing the records")
            with at_one_moment(job.runtime.engine) as reading:
                version = select(Corpus.version).where(Corpus.id == job.corpus_id)
                export.corpus_version = reading.execute(version).scalar_one()
                stored = _write_records(job, archive, reading)
            _write_files(job, archive, stored)
        export.sha256 = container.seal(folder / ARCHIVE_FILE, job.stage("hashing"))
        export.size_bytes = (folder / ARCHIVE_FILE).stat().st_size

    # The entry has the attempt's name, so that the sweeper knows whose it is.
    entry = job.cached(f"archives/{job.id}-{job.record.attempt}", build, shared=True)
    export.folder = job.stored_path(entry)
    export.expires_at = now() + KEPT_FOR
    event = AuditEvent(
        tenant=job.tenant,
        key_id=job.record.key_id,
        action=EXPORT_EVENT,
        path=f"/v1/corpora/{job.corpus_id}/exports",
        resource_id=export.sha256,
    )

    def finish(db: Session) -> str:
        db.add_all([export, event])
        return export.url

    return finish


def _write_records(job: Attempt, archive: zipfile.ZipFile, reading: Connection) -> StoredFiles:
    events, draws_elsewhere = _events(job, reading)
    manifest = container.Manifest(
        format=container.FORMAT,
        software_version=__version__,
        revision=revision_of(reading),
        exported_at=now(),
        events=events,
        draws_elsewhere=draws_elsewhere,
    )
    archive.writestr(container.MANIFEST, manifest.model_dump_json())
    for table in matter_tables():
        write_table(archive, table, _rows(job, reading, table))
    return StoredFiles(reading, job.corpus_id)


def _rows(job: Attempt, reading: Connection, table: Table) -> Iterator[Row]:
    ours = of_corpus(table, job.corpus_id)
    if table.name != Job.__tablename__:
        yield from read_rows(reading, table, ours)
        return
    for row in read_rows(reading, table, ours, Job.parent_id.is_(None), Job.kind != ExportParams.kind):
        # The parameters of a draw that is still to come would foretell it.
        yield row | {"params": {}} if row["status"] in OPEN else row


def _events(job: Attempt, reading: Connection) -> tuple[list[ArchivedEvent], list[ArchivedEvent]]:
    """Returns the corpus's own audit events, and the draws from the same documents in other corpora."""
    own: list[ArchivedEvent] = []
    draws: list[ArchivedEvent] = []
    wanted = (AuditEvent.corpus_id == job.corpus_id) | AuditEvent.action.in_(_DRAWS)
    for row in read_rows(reading, _AUDIT_LOG, AuditEvent.tenant == job.tenant, wanted):
        event = ArchivedEvent(**{name: row[name] for name in ArchivedEvent.model_fields})
        (own if row["corpus_id"] == job.corpus_id else draws).append(event)
    earlier = reading.scalars(select(Restore.events).where(Restore.corpus_id == job.corpus_id))
    known = [*own, *(ArchivedEvent(**each) for events in earlier for each in events)]
    populations = {each.resource_id for each in known if each.action in _DRAWS}
    return own, [each for each in draws if each.resource_id in populations]


def _write_files(job: Attempt, archive: zipfile.ZipFile, stored: StoredFiles) -> None:
    report, store = job.stage("writing the documents"), job.runtime.blobs.store
    try:
        paths = stored.in_store(store)
        for done, path in enumerate(paths):
            report(done, len(paths))
            with archive.open(f"files/{path}", "w", force_zip64=True) as member:
                member.writelines(store.read(f"{job.corpus_id}/{path}"))
    except FileNotFoundError:
        with at_one_moment(job.runtime.engine) as reading:
            if StoredFiles(reading, job.corpus_id).discarded != stored.discarded:
                raise StartAgain from None
        raise
