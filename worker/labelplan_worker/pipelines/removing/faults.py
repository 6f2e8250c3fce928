"""Erases what earlier jobs may have quoted of removed documents. It may be run again."""

import csv
from collections.abc import Set
from contextlib import suppress

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from labelplan.core.discards import discard
from labelplan.tables.imports import Import
from labelplan.tables.jobs import FAULTS_FILE, OPEN, REMOVAL, Job
from labelplan_worker.runtime.attempt import Attempt

_ERASED = (
    "The details were erased when documents were removed from the corpus, since they may have quoted them."
)


def _faults_path(job: Job) -> str:
    return f"outputs/{job.id}-{job.attempt}/{FAULTS_FILE}"


def imports_that_rejected(job: Attempt, ids: Set[str]) -> list[str]:
    """Returns the imports that skipped a row of one of these documents."""
    with job.read() as db:
        imports = db.scalars(select(Import).where(Import.corpus_id == job.corpus_id)).all()
        skipping = {
            each.id: db.get_one(Job, each.report["job_id"]) for each in imports if each.report["faults_url"]
        }
    return [
        import_id for import_id, its_job in skipping.items() if _lists_any(job, _faults_path(its_job), ids)
    ]


def _lists_any(job: Attempt, path: str, ids: Set[str]) -> bool:
    with (
        suppress(FileNotFoundError),
        job.runtime.blobs.file(job.corpus_id, path).open(encoding="utf-8") as file,
    ):
        # An ID that looks like a formula is written behind an apostrophe.
        return any(row["id"] in ids or row["id"].removeprefix("'") in ids for row in csv.DictReader(file))
    return False


def erase_faults(db: Session, corpus_id: str, import_ids: list[str], ids: Set[str]) -> None:
    """A failed job stored nothing, so no record rests on its error."""
    of_corpus = Job.corpus_id == corpus_id
    for failed in db.scalars(select(Job).where(of_corpus, Job.status == "failed")).all():
        error = failed.error or {}
        # Only a refusal quotes its input. The service's own failures keep their advice.
        if error["status"] >= 500:
            continue
        if "faults_url" in error:
            discard(db, corpus_id, [_faults_path(failed)])
        failed.error = {name: error[name] for name in ("type", "title", "status")} | {"detail": _ERASED}
    for import_id in import_ids:
        record = db.get_one(Import, import_id)
        report = record.report
        discard(db, corpus_id, [_faults_path(db.get_one(Job, report["job_id"]))])
        record.report = report | {
            "faults": [fault for fault in report["faults"] if fault["id"] not in ids],
            "faults_url": None,
            "notes": [
                *report["notes"],
                "The full list of faults was erased with the documents that were removed.",
            ],
        }
    db.execute(update(Job).where(of_corpus, Job.kind == REMOVAL, Job.status.not_in(OPEN)).values(params={}))
