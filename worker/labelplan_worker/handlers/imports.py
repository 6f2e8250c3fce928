"""An import: reads the upload into new parts, which a new version of the corpus then lists."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.wording import counted
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.removed import removed_ids
from labelplan.features.corpora.snapshot import open_snapshot
from labelplan.features.imports.params import ImportParams
from labelplan.features.imports.schemas import ImportOptions, ImportReport
from labelplan.features.labels import amendments
from labelplan.features.proofs.readings import record_losses
from labelplan.kit.schemas import RowFault
from labelplan.loadfiles.documents import DocumentReader, open_documents
from labelplan.loadfiles.faults import LISTED
from labelplan.loadfiles.quoting import redacted
from labelplan.tables.base import get_owned, lock
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.imports import Import
from labelplan.tables.reviews import Review
from labelplan_worker.pipelines.importing.compaction import compact
from labelplan_worker.pipelines.importing.merge import Merge
from labelplan_worker.pipelines.importing.part_writer import PartWriter, WrittenPart
from labelplan_worker.pipelines.importing.roles import mapping_for_update
from labelplan_worker.pipelines.part_files import repoint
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
        if options.update:
            with job.read() as db:
                reader.mapping = mapping_for_update(db, before, reader, options)
        merge = Merge(snapshot, before, reader, options, job.scratch)

        def write(table: pa.Table) -> None:
            if not options.dry_run and (options.skip_bad_rows or not reader.faults):
                writer.write(table)

        source = reader.table.source
        for documents in reader:
            write(merge.rows_to_store(documents))
            progress(source.position, source.size)
        for table in merge.corrections(job.stage("comparing")):
            write(table)
    job.settings.check(
        "max_columns", len(merge.fields), "The number of the corpus's fields", "Leave some out"
    )
    report = _report(job, options, reader, merge, before, digest.result())
    record = Import(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        corpus_version=before.version + bool(writer.parts),
        report=report.model_dump(mode="json"),
    )
    store_record = storing(record, record.url)
    if not writer.parts:
        return store_record
    joined = compact(job, snapshot, [part.path for part in writer.parts])
    reopened = snapshot.ids.filter(merge.has_new_text)

    def finish(db: Session) -> str | None:
        corpus = db.get_one(Corpus, job.corpus_id)
        lock(db, corpus)
        if corpus.version != before.version:
            raise Conflict("Another job changed the corpus meanwhile. Send this import again.")
        corpus.version = record.corpus_version
        corpus.document_count = report.document_count
        corpus.fields = merge.fields
        corpus.dimensions = reader.dimensions
        corpus.has_text |= bool(reader.mapping.text_columns)
        db.add_all(_manifest(job, writer.parts, snapshot.stored_count, corpus.version))
        if joined:
            repoint(db, job.corpus_id, *joined)
        if len(reopened):
            record_losses(db, job.corpus_id, reopened)
            amendments.reopen(db, job.corpus_id, reopened, record.id, job.record.key_id)
        _label_copies(job, db, record)
        return store_record(db)

    return finish


def _label_copies(job: Attempt, db: Session, record: Import) -> None:
    sharing = select(Review).where(Review.corpus_id == job.corpus_id, Review.share_labels_with_copies)
    if reviews := db.scalars(sharing).all():
        snapshot = open_snapshot(db, job.runtime.blobs, job.corpus_id, record.corpus_version)
        for review in reviews:
            amendments.label_copies(db, review, snapshot, record.id, job.record.key_id)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _report(
    job: Attempt, options: ImportOptions, reader: DocumentReader, merge: Merge, before: Corpus, digest: str
) -> ImportReport:
    """Raises unless the import may go ahead."""
    faults, mapping, columns = reader.faults, reader.describe(), reader.table.columns
    counts = merge.counts()
    if not counts.rows:
        raise InvalidInput(f"{reader.table.name} has a header but no rows. Send at least one document.")
    if faults and not options.skip_bad_rows:
        advice = "Nothing was imported. Mend the rows, or turn on options.skip_bad_rows."
        raise faults.error(advice, columns=columns, mapping=mapping)
    return ImportReport(
        job_id=job.id,
        filename=job.params(ImportParams).filenames["file"],
        sha256=digest,
        dry_run=options.dry_run,
        counts=counts,
        changed_texts=int(merge.has_new_text.sum()),
        document_count=before.document_count + counts.added,
        columns=columns,
        mapping=mapping,
        notes=list(_notes(job, options, reader, merge)),
        faults=[RowFault(**fault._asdict()) for fault in faults.by_row()[:LISTED]],
        faults_url=job.keep_faults(faults) if faults else None,
    )


def _notes(job: Attempt, options: ImportOptions, reader: DocumentReader, merge: Merge) -> Iterator[str]:
    added = pa.chunked_array(merge.added, pa.string())
    if (
        not reader.mapping.text_columns
        and options.text_columns is None
        and (len(added) or not options.update)
    ):
        yield (
            "No text column was recognised, so these documents can be sampled but not picked by their text. "
            "If a column holds the text, name it in options.text_columns."
        )
    if changed := int(merge.has_new_text.sum()):
        yield f"The text of {counted(changed, 'document')} is new, so their labels are marked, and not final."
    if merge.blanks_passed:
        blanks = counted(merge.blanks_passed, "blank cell")
        yield f"{blanks} erased nothing. To erase values, turn on options.blank_clears."
    with job.read() as db:
        removed = pa.array(list(removed_ids(db, job.corpus_id)), pa.string())
    if len(back := added.filter(pc.is_in(added, removed))):
        some = ", ".join(redacted(back[:3].to_pylist()))
        yield f"It brings back {counted(len(back), 'document')} that had been removed, such as {some}."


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
