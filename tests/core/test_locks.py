from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import true

from labelplan.jobs import leases
from labelplan_worker.runtime.subjobs import share
from tests.http.test_openapi import Matter, turn
from tests.support.documents import documents
from tests.support.inprocess import running_service
from tests.support.jobs import any_params, claimant, handling, queue_job, run_one
from tests.support.operations import operations
from tests.support.races import deletion_against_every_writer
from tests.support.servers import eventually


def test_no_request_or_job_deadlocks_with_a_deletion(postgres, tmp_path):
    with (
        running_service(tmp_path, database_url=postgres.new_database()) as service,
        service.client() as api,
        deletion_against_every_writer(service.runtime) as seen,
    ):
        matter = Matter(api)
        writers = [each for each in operations(service.app.openapi()) if each.method != "GET"]
        for operation in sorted(writers, key=turn):
            if operation.path.startswith("/v1/calc/"):
                continue
            request = matter.request(operation, operation.examples[0])
            response = api.request(**request, headers={"Idempotency-Key": operation.name})
            assert response.is_success, (operation.name, response.text)
            if response.status_code == 202:
                api.result(response.json())
    assert seen.errors == []
    assert len(seen.deletions) > len(writers)


def test_the_queues_own_writes_do_not_deadlock_with_a_deletion(postgres, tmp_path):
    def parent(job):
        share(job, [any_params("subjob")] * 2, job.stage("sharing"))
        return lambda db: None

    with (
        running_service(tmp_path, work=False, database_url=postgres.new_database()) as service,
        service.client() as api,
        handling(test=parent, subjob=lambda job: lambda db: None),
        deletion_against_every_writer(service.runtime) as seen,
    ):
        corpus = api.corpus()
        healthy, doomed = (queue_job(service, api, corpus) for _ in range(2))
        # A claim passes over the jobs that a deletion still holds.
        for _ in range(2):
            job = eventually(lambda: leases.claim(service.runtime, claimant()))
        with service.runtime.transaction(corpus) as db:
            leases.write(db, job, crashes=service.runtime.settings.max_crashes)
        leases.take_back(service.runtime, true(), crashed=True)
        eventually(lambda: run_one(service))
        statuses = [api.ok("GET", f"/v1/jobs/{each}")["status"] for each in (healthy, doomed)]
    assert (statuses, seen.errors) == (["succeeded", "failed"], [])


def test_labels_that_race_a_deletion_are_stored_or_get_404(api):
    corpus = api.corpus(documents(8))
    path = f"/v1/reviews/{api.review(corpus)}/labels"

    def label_until_refused(document):
        for number in range(10_000):
            response = api.post(path, json={"labels": [{"id": document["id"], "value": number % 2}]})
            if response.is_error:
                break
        return response.status_code

    with ThreadPoolExecutor(4) as pool:
        refusals = pool.map(label_until_refused, documents(4))
        eventually(lambda: api.ok("GET", path)["items"])
        assert api.delete(f"/v1/corpora/{corpus}").status_code == 204
        assert list(refusals) == [404] * 4
