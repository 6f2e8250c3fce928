"""Fills a new corpus from an archive. Until the job succeeds, the corpus belongs to no tenant."""

import re
import shutil
import zipfile
from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import Connection, Table, func, select, update
from sqlalchemy.orm import Session

from labelplan.core.matters import StoredFiles, matter_tables, read_rows, write_rows
from labelplan.tables.archives import EXPORT_EVENT, Restore
from labelplan.tables.audit import AuditEvent
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.removals import Removal
from labelplan_worker.pipelines.archiving import container
from labelplan_worker.pipelines.archiving.container import damaged
from labelplan_worker.pipelines.archiving.renaming import Renaming
from labelplan_worker.pipelines.archiving.rows import Row, stage
from labelplan_worker.runtime.attempt import Attempt, Finish

_FILE = re.compile(r"files/(outputs/job_[0-9a-f]{24}-\d{1,9}(?:/\w[\w. -]{0,200}){1,4})", re.ASCII)
_RESULT_URL = re.compile(r"/v1/[\w/?=&.-]+", re.ASCII)


def run(job: Attempt) -> Finish:
    with container.opened(job.inputs / "file", job.settings, job.stage("checking")) as contents:
        archive, manifest, sha256 = contents
        job.stage("reading the records")
        engine = stage(archive, manifest.revision, job.scratch / "rows.db", job.settings)
        with engine.connect() as staged:
            corpora = staged.scalars(select(Corpus.id)).all()
            if len(corpora) != 1:
                raise damaged("it does not hold exactly one corpus")
            with job.read() as live:
                renaming = Renaming(staged, live, corpora[0], job.corpus_id)
                written_here = (AuditEvent.action == EXPORT_EVENT) & (AuditEvent.resource_id == sha256)
                confirmed = live.scalar(select(AuditEvent.id).where(written_here).limit(1)) is not None
            rows = {table: list(_rows(job, staged, table, renaming)) for table in matter_tables()}
            _unpack(job, archive, staged, corpora[0], renaming)
    restore = Restore(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        original_corpus_id=corpora[0],
        exported_at=manifest.exported_at,
        sha256=sha256,
        confirmed=confirmed,
        ids=renaming.new_ids,
        **manifest.model_dump(mode="json", include={"events", "draws_elsewhere"}),
    )

    def finish(db: Session) -> str:
        corpora, *others = rows
        # The work that was done elsewhere is not this tenant's to pay for.
        values = rows[corpora][0] | {"job_seconds": Corpus.job_seconds}
        db.execute(update(corpora).where(Corpus.id == job.corpus_id).values(values))
        for table in others:
            write_rows(db.connection(), table, iter(rows[table]))
        db.add(restore)
        return f"/v1/corpora/{job.corpus_id}"

    return finish


def _rows(job: Attempt, staged: Connection, table: Table, renaming: Renaming) -> Iterator[Row]:
    tables = matter_tables()
    # An optional link to a record outside the matter does not travel.
    links = [key for key in table.foreign_keys if key.column.table not in tables]
    fixed: Row = {key.parent.name: None for key in links}
    if "tenant" in table.c:
        fixed["tenant"] = job.tenant
    for row in read_rows(staged, table):
        renamed = renaming.row(table, row) | fixed
        yield _ended(renamed) if table.name == Job.__tablename__ else renamed


def _ended(job: Row) -> Row:
    """No job runs on an archive's word, and no client is sent to an address of its choosing."""
    if job["result_url"] and not _RESULT_URL.fullmatch(job["result_url"]):
        raise damaged("a job's result has a foreign address")
    if job["status"] in OPEN:
        job |= {"status": "cancelled", "ended_at": now()}
    return job | {"parent_id": None, "has_inputs": False}


def _unpack(
    job: Attempt, archive: zipfile.ZipFile, staged: Connection, original: str, names: Renaming
) -> None:
    members = [_FILE.fullmatch(name) for name in archive.namelist() if name.startswith("files/")]
    if not all(members):
        raise damaged("a file's name is not one that labelplan gives")
    try:
        paths = StoredFiles(staged, original).among([each[1] for each in members if each])
    except FileNotFoundError:
        raise damaged("it lacks a file that its records name") from None
    report, blobs = job.stage("unpacking the documents"), job.runtime.blobs
    parts, rows, unpacked = set(staged.scalars(select(Part.path))), 0, 0
    for done, path in enumerate(paths):
        report(done, len(paths))
        with archive.open(f"files/{path}") as member, blobs.temporary_file() as copy:
            shutil.copyfileobj(member, copy)
            if path.endswith(".parquet"):
                file_rows, file_bytes = _measure(copy)
                rows += file_rows if path in parts else 0
                unpacked += file_bytes
                job.settings.check("max_unpacked_bytes", unpacked, "The unpacked size", "Archive less")
            blobs.store.write(f"{job.corpus_id}/{names.text(path)}", copy)
    claimed = staged.scalar(select(func.total(func.abs(Part.row_count))))
    counted = staged.execute(select(Corpus.document_count)).scalar_one()
    if not 0 <= counted <= (claimed or 0) <= rows:
        raise damaged("it counts more documents than its files hold")
    # Usage and the quota go by this count.
    added = staged.scalar(select(func.total(Part.row_count - Part.replaced_count))) or 0
    removed = staged.scalar(select(func.total(Removal.size)).where(~Removal.dry_run)) or 0
    if counted < added - removed:
        raise damaged("it counts fewer documents than its files hold")


def _measure(file: IO[bytes]) -> tuple[int, int]:
    """Returns a Parquet file's rows and its bytes once unpacked."""
    try:
        metadata = pq.read_metadata(file)
    except (pa.ArrowException, OSError):
        raise damaged("one of its files cannot be read") from None
    groups = (metadata.row_group(each) for each in range(metadata.num_row_groups))
    return metadata.num_rows, sum(group.total_byte_size for group in groups)
