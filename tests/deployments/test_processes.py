"""What only real processes can show."""

import json

import psutil
import pytest
import redis

from tests.support.documents import documents
from tests.support.servers import eventually


def job_of(deployment, job_id):
    return deployment.api.ok("GET", f"/v1/jobs/{job_id}")


def start_holding(deployment, odd_job, release):
    job_id = odd_job(until=str(release))
    eventually(lambda: job_of(deployment, job_id)["progress"]["stage"] == "holding")
    return job_id


def test_a_killed_workers_job_finishes_with_the_ids_of_an_undisturbed_run(deployment, sqlite_api):
    mails, body = documents(2000), {"size": 50, "seed": 7}
    corpus = deployment.api.corpus(mails)
    job = deployment.api.ok("POST", f"/v1/corpora/{corpus}/selections", json=body)
    eventually(lambda: job_of(deployment, job["id"])["status"] == "running")
    for worker in deployment.worker_processes():
        worker.kill()

    eventually(lambda: deployment.revive_workers() or job_of(deployment, job["id"])["ended_at"])

    assert job_of(deployment, job["id"])["attempt"] >= 2
    ids = deployment.api.ok("GET", deployment.api.result(job)["ids_url"])["ids"]
    assert ids == sqlite_api.select(sqlite_api.corpus(mails[::-1]), **body)


def test_a_job_that_always_kills_its_worker_fails_and_the_queue_moves_on(deployment, odd_job, tmp_path):
    poison, behind = odd_job(poison=True), odd_job(until=str(tmp_path))

    def both_ended():
        deployment.revive_workers()
        return all(job_of(deployment, each)["ended_at"] for each in (poison, behind))

    eventually(both_ended, seconds=300)

    failed = job_of(deployment, poison)
    assert (failed["status"], failed["attempt"]) == ("failed", 3)
    assert "lost the database 3 times" in failed["error"]["detail"]
    assert job_of(deployment, behind)["status"] == "succeeded"


def test_a_long_job_holds_up_no_short_one_of_any_tenant(deployment, odd_job, tmp_path):
    deployment.revive_workers()
    long_job = start_holding(deployment, odd_job, tmp_path / "release")
    mails = documents(60)
    with deployment.new_tenant("other") as other:
        for api in (deployment.api, other):
            review = api.review(api.corpus(mails))
            api.label(review, {mails[0]["id"]: True, mails[1]["id"]: False})
            assert api.run(f"/v1/reviews/{review}/batches", json={"size": 5})["size"] == 5
    behind = odd_job(until=str(tmp_path))
    assert job_of(deployment, long_job)["status"] == "running"
    assert job_of(deployment, behind)["status"] == "queued"
    (tmp_path / "release").touch()
    assert deployment.api.wait(job_of(deployment, behind))["status"] == "succeeded"


@pytest.mark.parametrize("deployment", ["scaled"], indirect=True)
def test_a_job_that_ends_while_redis_is_down_leaves_its_worker_listening(deployment, odd_job, tmp_path):
    # Celery notices the first loss. It is after reconnecting that it can miss one.
    for losses in (1, 2):
        job_id = start_holding(deployment, odd_job, release := tmp_path / f"release{losses}")
        deployment.redis.stop()
        release.touch()
        assert deployment.api.wait(job_of(deployment, job_id))["status"] == "succeeded"
        eventually(lambda least=losses: deployment.log.read_text().count("Couldn't ack") >= least)
        deployment.redis.start()
        with redis.Redis.from_url(deployment.redis.url) as broker:
            eventually(lambda: broker.info("clients")["blocked_clients"], seconds=30)


def test_a_graceful_stop_hands_the_job_back_and_leaves_no_process(deployment, odd_job, tmp_path):
    job_id = start_holding(deployment, odd_job, tmp_path / "release")
    started = [deployment.server, *deployment.workers]
    children = [child for each in started for child in psutil.Process(each.pid).children(recursive=True)]
    for process in started:
        process.terminate()
    assert [process.wait(60) for process in started] == [0] * len(started)
    assert not any(child.is_running() for child in children)

    (tmp_path / "release").touch()
    deployment.start_server()
    if deployment.redis:
        assert job_of(deployment, job_id)["status"] == "queued"
    deployment.revive_workers()
    assert deployment.api.wait(job_of(deployment, job_id))["status"] == "succeeded"


def test_the_health_check_sees_the_worker(deployment):
    deployment.wait_until_ready()
    assert deployment.command("check-worker") == ""
    assert deployment.api.ok("GET", "/readyz")["broker"] is (True if deployment.redis else None)


def test_logs_are_json_and_carry_the_request_id(deployment):
    request_id = deployment.api.get("/v1/corpora").headers["x-request-id"]
    eventually(lambda: request_id in deployment.log.read_text())
    lines = [json.loads(line) for line in deployment.log.read_text().splitlines()]
    (line,) = [line for line in lines if line.get("request_id") == request_id]
    assert (line["operation"], line["status"]) == ("list_corpora", 200)
    assert deployment.key not in deployment.log.read_text()
