import errno
import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from io import BytesIO
from threading import Barrier, Event

import numpy as np
import pytest
from psycopg.errors import DiskFull
from sqlalchemy.exc import OperationalError

from labelplan.core.blobs import Blobs
from labelplan.core.failures import explain
from labelplan.errors import InvalidInput
from labelplan.kit.logs import JsonFormatter
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.runner import run_next
from labelplan_worker.runtime.subjobs import share
from tests.faults.faults import small_disk
from tests.support.jobs import any_params, claimant, handling, queue_job, run_one
from tests.support.races import is_blocked, listening
from tests.support.servers import eventually


def files_of(service):
    folder = service.runtime.blobs.folder(service.corpus)
    return sorted(f"{path.parent.parent.name}/{path.name}" for path in folder.rglob("*") if path.is_file())


def write_files(job):
    (job.scratch / "draft").write_bytes((job.inputs / "file").read_bytes())
    (job.outputs / "result").write_text("done")


def renaming(job):
    def finish(db):
        db.get_one(Corpus, job.corpus_id).name = "finished"
        return f"/v1/corpora/{job.corpus_id}"

    return finish


def ended(service, run):
    job_id = queue_job(service, service.api, service.corpus, files={"file": BytesIO(b"text")})
    with handling(test=run):
        assert run_one(service)
    return service.api.get(f"/v1/jobs/{job_id}").json()


def test_success_keeps_the_outputs_and_nothing_else(idle):
    job = ended(idle, lambda job: write_files(job) or renaming(job))
    assert idle.api.result(job)["name"] == "finished"
    assert files_of(idle) == ["outputs/result"]
    assert "already succeeded" in idle.api.refused("POST", f"/v1/jobs/{job['id']}/cancel", 409)


@pytest.mark.parametrize(
    ("error", "status"),
    [(InvalidInput("row 3"), 422), (OSError(errno.ENOSPC, "PRIVILEGED"), 507), (KeyError("PRIVILEGED"), 500)],
)
def test_failure_leaves_no_file_and_quotes_no_text(idle, caplog, error, status):
    def run(job):
        write_files(job)
        raise error

    with caplog.at_level(logging.INFO):
        job = ended(idle, run)
    assert (job["status"], job["error"]["status"]) == ("failed", status)
    assert files_of(idle) == []
    assert "PRIVILEGED" not in json.dumps([job, *map(JsonFormatter().format, caplog.records)])


def test_a_job_cancelled_just_before_its_end_stores_nothing(idle):
    def run(job):
        write_files(job)
        idle.api.ok("POST", f"/v1/jobs/{job.id}/cancel")
        return renaming(job)

    assert ended(idle, run)["status"] == "cancelled"
    assert idle.api.ok("GET", f"/v1/corpora/{idle.corpus}")["name"] == "test"
    assert files_of(idle) == []


def test_progress_shows_and_cancelling_stops_the_loop(idle):
    def run(job):
        report = job.stage("counting")
        report(4, 10)
        shown = {"stage": "counting", "done": 4, "total": 10}
        eventually(lambda: idle.api.ok("GET", f"/v1/jobs/{job.id}")["progress"] == shown)
        idle.api.ok("POST", f"/v1/jobs/{job.id}/cancel")
        while True:
            report(5, 10)
            time.sleep(0.01)

    assert ended(idle, run)["status"] == "cancelled"


def test_a_job_cannot_bring_back_a_deleted_corpus(idle):
    def run(job):
        write_files(job)
        idle.api.ok("DELETE", f"/v1/corpora/{job.corpus_id}")
        job.cached("vectors", lambda folder: (folder / "text").write_text("text"))

    assert ended(idle, run)["status"] == 404
    assert not [*idle.runtime.blobs.corpora.iterdir(), *idle.runtime.blobs.trash.iterdir()]


def test_a_dropped_transaction_is_written_again(idle):
    outages = [OperationalError("", None, Exception())]

    def run(job):
        def finish(db):
            if outages:
                raise outages.pop()
            return renaming(job)(db)

        return finish

    job = ended(idle, run)
    assert (job["status"], job["attempt"]) == ("succeeded", 1)


def test_a_stopping_worker_hands_its_job_back_with_its_upload(idle):
    job_id = queue_job(idle, idle.api, idle.corpus, files={"file": BytesIO(b"text")})
    with handling(test=lambda job: write_files(job) or job.stage("more")):
        for _ in range(4):
            run_next(idle.runtime, claimant(), HANDLERS, lambda: True)
    assert idle.api.ok("GET", f"/v1/jobs/{job_id}")["status"] == "queued"
    assert files_of(idle) == ["inputs/file"]


def sharing(job):
    share(job, [any_params("subjob", number=number) for number in range(6)], job.stage("sharing"))
    return renaming(job)


def test_two_workers_share_subjobs_and_do_each_once(idle):
    done, both_at_work = [], Barrier(2, timeout=60)

    def subjob(job):
        both_at_work.wait()
        done.append((job.record.params["number"], job.claimant.worker_id))
        return lambda db: None

    job_id = queue_job(idle, idle.api, idle.corpus)
    with handling(test=sharing, subjob=subjob), ThreadPoolExecutor(1) as pool:
        parent = pool.submit(run_one, idle, name="first")
        eventually(lambda: both_at_work.n_waiting)
        while not parent.done():
            run_one(idle, name="second")
    assert sorted(number for number, _ in done) == list(range(6))
    assert {worker for _, worker in done} == {"first", "second"}
    assert [(job["id"], job["status"]) for job in idle.api.ok("GET", "/v1/jobs")["items"]] == [
        (job_id, "succeeded")
    ]


def test_a_failed_subjob_fails_its_parent_with_the_same_problem(idle):
    def subjob(job):
        raise InvalidInput("no model")

    with handling(subjob=subjob):
        assert ended(idle, sharing)["error"] == InvalidInput("no model").problem()


def test_a_statement_that_the_database_always_refuses_does_not_hold_the_queue(idle):
    def run(job):
        raise OperationalError("", None, Exception("too many variables"))

    job_id = queue_job(idle, idle.api, idle.corpus)
    with handling(test=run):
        assert [run_one(idle) for _ in range(4)] == [True, True, True, False]
    assert idle.api.ok("GET", f"/v1/jobs/{job_id}")["status"] == "failed"


def test_a_result_too_large_for_the_databases_disk_fails_with_507(idle):
    def finish(db):
        raise OperationalError("", None, DiskFull())

    assert ended(idle, lambda job: write_files(job) or finish)["error"]["status"] == 507
    assert files_of(idle) == []


def test_numpys_word_for_a_full_disk_is_understood(tmp_path):
    with small_disk(tmp_path / "disk", 2**16) as disk:
        for count in (2**15, 2**22):
            with pytest.raises(OSError) as failure:
                np.save(disk / "vectors.npy", np.zeros(count))
            assert explain(failure.value).status == 507


def test_a_worker_with_the_wrong_data_folder_says_so(idle, tmp_path):
    job_id = queue_job(idle, idle.api, idle.corpus)
    elsewhere = copy(idle.runtime)
    elsewhere.blobs = Blobs(tmp_path / "elsewhere")
    run_next(elsewhere, claimant(), HANDLERS, lambda: False)
    assert "--data-dir" in idle.api.ok("GET", f"/v1/jobs/{job_id}")["error"]["detail"]


def test_deleting_a_corpus_waits_for_a_finishing_job_without_a_deadlock(idle):
    engine, has_begun = idle.runtime.engine, Event()
    deletions, finished = [], []

    def before_statement(connection, cursor, statement, *_):
        if statement.startswith("DELETE FROM corpora"):
            has_begun.set()

    def finish(db):
        deletions.append(pool.submit(idle.api.delete, f"/v1/corpora/{idle.corpus}"))
        # SQLite cannot say who waits, but there this transaction holds the only lock.
        eventually(has_begun.is_set if engine.name == "sqlite" else lambda: is_blocked(engine))
        lock(db, db.get_one(Corpus, idle.corpus))
        finished.append(not deletions[0].done())

    queue_job(idle, idle.api, idle.corpus)
    with (
        listening(engine, before_cursor_execute=before_statement),
        ThreadPoolExecutor(1) as pool,
        handling(test=lambda job: finish),
    ):
        run_one(idle)
    assert finished == [True]
    assert [deletion.result().status_code for deletion in deletions] == [204]
