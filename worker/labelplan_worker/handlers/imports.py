"""An import: reads the upload into new parts, which a new version of the corpus then lists."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from sqlalchemy.orm import Session

from labelplan.errors import Conflict, InvalidInput
from labelplan.features.imports.params import ImportParams
from labelplan.features.imports.schemas import Counts, ImportOptions, ImportReport
from labelplan.kit.schemas import RowFault
from labelplan.loadfiles.documents import DocumentReader, open_documents
from labelplan.loadfiles.faults import LISTED
from labelplan.tables.base import get_owned, lock
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.imports import Import
from labelplan_worker.pipelines.importing.merge import Merge
from labelplan_worker.pipelines.importing.part_writer import PartWriter, WrittenPart
from labelplan_worker.runtime.attempt import Attempt, Finish, storing


def run(job: Attempt) -> Finish:
    params = job.params(ImportParams)
    options = params.options
    names = params.filenames
    with job.read() as db:
        before = get_owned(db, Corpus, job.corpus_id, job.tenant)
    snapshot = job.snapshot(before.version)
    progress = job.stage("reading")
    texts = (job.inputs / "texts", names["texts"]) if "texts" in names else ()
    hasher = ThreadPoolExecutor(1)
    digest = hasher.submit(_sha256, job.inputs / "file")
    hasher.shutdown(wait=False)
    with (
        open_documents(job.inputs / "file", names["file"], options, job.settings, *texts) as reader,
        closing(PartWriter(job.outputs)) as writer,
    ):
        reader.dimensions = before.dimensions
        merge = Merge(snapshot, before.fields, reader.faults, options.replace)
        source = reader.table.source
        for documents in reader:
            table = merge.rows_to_store(documents)
            if not options.dry_run and (options.skip_bad_rows or not reader.faults):
                writer.write(table)
            progress(source.position, source.size)
    job.settings.check(
        "max_columns", len(merge.fields), "The number of the corpus's fields", "Leave some out"
    )
    report = _report(job, options, reader, merge.counts(), before, digest.result())
    record = Import(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        corpus_version=before.version + bool(writer.parts),
        report=report.model_dump(mode="json"),
    )
    store_record = storing(record, record.url)
    first_row = sum(part.row_count for part in snapshot.parts)

    def finish(db: Session) -> str | None:
        if writer.parts:
            corpus = db.get_one(Corpus, job.corpus_id)
            lock(db, corpus)
            if corpus.version != before.version:
                raise Conflict("Another import changed the corpus meanwhile. Send this one again.")
            corpus.version, corpus.document_count = record.corpus_version, report.document_count
            corpus.fields, corpus.dimensions = merge.fields, reader.dimensions
            corpus.has_text |= bool(reader.mapping.text_columns)
            db.add_all(_manifest(job, writer.parts, first_row, corpus.version))
        return store_record(db)

    return finish


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _report(
    job: Attempt, options: ImportOptions, reader: DocumentReader, counts: Counts, before: Corpus, digest: str
) -> ImportReport:
    """Raises unless the import may go ahead."""
    faults, mapping, columns = reader.faults, reader.describe(), reader.table.columns
    if not counts.rows:
        raise InvalidInput(f"{reader.table.name} has a header but no rows. Send at least one document.")
    if faults and not options.skip_bad_rows:
        advice = "Nothing was imported. Mend the rows, or set options.skip_bad_rows to true."
        raise faults.error(advice, columns=columns, mapping=mapping)
    notes = []
    if not reader.mapping.text_columns and options.text_columns is None:
        notes.append(
            "No text column was recognised, so these documents can be sampled but not picked by their text. "
            "If a column holds the text, name it in options.text_columns."
        )
    return ImportReport(
        job_id=job.id,
        filename=job.params(ImportParams).filenames["file"],
        sha256=digest,
        dry_run=options.dry_run,
        counts=counts,
        document_count=before.document_count + counts.added,
        columns=columns,
        mapping=mapping,
        notes=notes,
        faults=[RowFault(**fault._asdict()) for fault in faults.by_row()[:LISTED]],
        faults_url=job.keep_faults(faults) if faults else None,
    )


def _manifest(job: Attempt, written: list[WrittenPart], first_row: int, version: int) -> list[Part]:
    parts = []
    for part in written:
        parts.append(
            Part(
                corpus_id=job.corpus_id,
                first_row=first_row,
                row_count=part.row_count,
                replaced_count=part.replaced_count,
                version=version,
                path=job.stored_path(part.path),
            )
        )
        first_row += part.row_count
    return parts
