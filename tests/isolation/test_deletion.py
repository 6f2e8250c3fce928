"""Stored texts are compressed, so finding no marker proves little. These ask that nothing is left at all."""

from importlib import import_module
from itertools import count
from unittest.mock import patch

import pytest
from sqlalchemy import select

from labelplan.tables.base import Base
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.attempt import Attempt
from tests.support.documents import documents
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.inprocess import running_service
from tests.support.jobs import run_one

OUTLIVE_A_CORPUS = {"api_keys", "audit_events", "tenants", "webhooks", "workers"}


def stored_rows(service):
    with service.runtime.session() as db:
        tables = {
            name: [*map(tuple, db.execute(select(table)))] for name, table in Base.metadata.tables.items()
        }
    return {name: rows for name, rows in tables.items() if rows}


def stored_paths(service):
    """All but the database and the empty top folders."""
    root = service.runtime.settings.data_dir
    return [
        *root.glob("*/*"),
        *(path for path in root.glob("*") if path.is_file() and ".db" not in path.name),
    ]


def database_files(service):
    return b"".join(path.read_bytes() for path in service.runtime.settings.data_dir.glob("*.db*"))


def test_a_deleted_corpus_leaves_no_file_and_no_row(new_database, tmp_path, marked_mail, marker):
    with running_service(tmp_path, database_url=new_database()) as service, service.client() as api:
        values = one_of_everything(api, marked_mail)
        corpus = f"/v1/corpora/{values['corpus_id']}"
        for url in stored_urls(api, values):
            read(api, url)
        quoting = {"name": "Quotes a document", "query": marker}
        api.ok("POST", f"{corpus}/reviews", json=quoting, headers={"Idempotency-Key": "once"})
        api.add(values["corpus_id"], [{"id": marker, "text": marker, "note": marker, "vector": [1, 2]}])
        assert marker in repr(stored_rows(service)) and stored_paths(service)
        assert marker.encode() in database_files(service) or service.runtime.engine.name != "sqlite"

        api.ok("DELETE", corpus)

        assert stored_paths(service) == []
        assert stored_rows(service).keys() <= OUTLIVE_A_CORPUS
        assert marker not in repr(stored_rows(service)) and marker.encode() not in database_files(service)
        for url in stored_urls(api, values):
            if "/webhooks/" in url:
                assert values["corpus_id"] not in api.get(url).text
            elif any(id_ in url for name, id_ in values.items() if name.endswith("_id")):
                api.refused("GET", url, 404)


def test_a_deleted_tenant_leaves_nothing_and_its_name_starts_afresh(new_database, tmp_path):
    with running_service(tmp_path, database_url=new_database()) as service, service.admin() as admin:
        bystander, api = service.client("other"), service.client("acme")
        bystander.corpus(documents(3))
        before = stored_paths(service), bystander.ok("GET", "/v1/usage"), bystander.ok("GET", "/v1/audit")
        corpus = api.corpus(documents(30))
        api.ok(
            "POST", "/v1/webhooks", json={"url": "http://localhost:9000"}, headers={"Idempotency-Key": "a"}
        )
        api.run(f"/v1/corpora/{corpus}/exports")
        api.failed("/v1/restores", files={"file": ("a.zip", b"no archive")})
        api.ok("PUT", "/console/session")
        api.ok("DELETE", f"/v1/corpora/{(earlier := api.corpus())}")

        admin.ok("DELETE", "/v1/admin/tenants/acme")

        api.refused("GET", "/v1/corpora", 401)
        admin.refused("DELETE", "/v1/admin/tenants/acme", 404)
        left = stored_rows(service)
        assert [name for name, rows in left.items() if any("acme" in row for row in rows)] == []
        assert len(left["corpora"]) == 1
        after = stored_paths(service), bystander.ok("GET", "/v1/usage"), bystander.ok("GET", "/v1/audit")
        assert after == before
        deletions = admin.ok("GET", "/v1/admin/audit?action=delete_corpus")["items"]
        assert {each["corpus_id"] for each in deletions} > {corpus, earlier}
        heir = service.client("acme")
        assert [each["action"] for each in heir.ok("GET", "/v1/audit")["items"]] == ["create_key"]
        assert heir.ok("GET", "/v1/usage")["job_seconds"] == 0


MAIL = [each | {"vector": [number, 1]} for number, each in enumerate(documents(120))]
CODES = {each["id"]: each["topic"] == "pricing" for each in MAIL}
STUDY = {"label_field": "topic", "positive_values": ["pricing"], "budgets": [10], "splits": 1}
JOBS = {
    "import": ("POST", "{corpus}/imports", {"json": {"documents": [{"id": "new", "text": "more"}]}}),
    "removal": ("POST", "{corpus}/removals", {"json": {"population": {"ids": ["DOC000001"]}}}),
    "export": ("POST", "{corpus}/exports", {}),
    "selection": ("POST", "{corpus}/selections", {"json": {"size": 5}}),
    "sample": ("POST", "{corpus}/samples", {"json": {"size": 20, "stratify_by": {"clusters": 2}}}),
    "study": ("POST", "{corpus}/studies", {"json": STUDY | {"methods": ["coverage"]}}),
    "labels": ("POST", "{review}/labels", {"files": {"file": ("a.csv", b"id,value\nDOC000001,Yes")}}),
    "scores": ("PUT", "{review}/scores", {"files": {"file": ("a.csv", b"id,score\nDOC000001,1")}}),
    "scoring": ("POST", "{review}/scores", {}),
    "batch": ("POST", "{review}/batches", {"json": {"size": 5}}),
    "forecast": ("POST", "{review}/forecasts", {"json": {}}),
    "validation": ("POST", "{review}/validations", {"json": {"target_recall": 0.3, "size": 30}}),
}


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    """A service whose jobs run in the test's thread, as soon as it waits for one."""
    with running_service(tmp_path_factory.mktemp("data"), work=False) as service, service.client() as api:
        api.wait = lambda job: run_one(service) and api.ok("GET", f"/v1/jobs/{job['id']}")
        yield service, api


def test_every_kind_of_job_is_tried():
    # These two are pieces of other jobs, and write through the same `Attempt.cached`.
    pieces = {"counting", "embedding"}
    # No one can delete a corpus while it is being restored.
    assert JOBS.keys() == HANDLERS.keys() - pieces - {"restore"}


@pytest.mark.parametrize("kind", JOBS)
def test_a_job_that_outlives_its_corpus_brings_nothing_back(by_hand, kind):
    """The deletion comes as each stage begins, and after the last. No heartbeat tells the job of it."""
    service, api = by_hand
    method, path, request = JOBS[kind]
    for moment in count():
        corpus = api.corpus(MAIL)
        review = api.review(corpus)
        api.label(review, {id_: CODES[id_] for id_ in [*CODES][:40]})
        if kind == "forecast":
            api.label(review, {id_: CODES[id_] for id_ in api.sample(corpus, size=60, seed=1)[1]})
        api.ok(method, path.format(corpus=f"/v1/corpora/{corpus}", review=f"/v1/reviews/{review}"), **request)

        was_last = run_with_deletion(service, api, kind, moment)

        api.refused("GET", f"/v1/corpora/{corpus}", 404)
        assert (stored_paths(service), stored_rows(service).keys() - OUTLIVE_A_CORPUS) == ([], set()), moment
        if was_last:
            break


def run_with_deletion(service, api, kind, moment):
    """Whether the job got through all its stages first."""
    handler, stages, deleted = import_module(HANDLERS[kind]), [], []
    real_stage, real_run = Attempt.stage, handler.run

    def delete(job, when):
        api.ok("DELETE", f"/v1/corpora/{job.corpus_id}")
        deleted.append(when)

    def stage(job, name):
        if name not in stages:
            stages.append(name)
            if len(stages) == moment + 1:
                delete(job, "at a stage")
        return real_stage(job, name)

    def run(job):
        finish = real_run(job)
        if not deleted:
            delete(job, "at the end")
        return finish

    with (
        patch.object(Attempt, "stage", stage),
        patch.object(Attempt, "heartbeat"),
        patch.object(handler, "run", run),
    ):
        assert run_one(service)
    return deleted == ["at the end"]
