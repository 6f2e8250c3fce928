from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import Api
from tests.support.documents import documents
from tests.support.inprocess import running_service
from tests.support.servers import Postgres, Redis, eventually


def test_readiness_follows_the_database_the_broker_and_the_workers(tmp_path):
    with Postgres() as postgres, Redis() as redis:
        settings = {"database_url": postgres.new_database(), "broker_url": redis.url}
        with running_service(tmp_path, work=False, **settings) as idle, Api(idle.url, None) as anyone:
            without_workers = anyone.get("/readyz")
        assert (without_workers.status_code, without_workers.json()["workers"]) == (503, {"cpu": 0, "gpu": 0})

        with running_service(tmp_path, **settings) as service, service.client() as api:
            eventually(lambda: api.get("/readyz").is_success)
            for part, server in {"broker": redis, "database": postgres}.items():
                server.stop()
                answer = api.get("/readyz")
                assert (answer.status_code, answer.json()[part]) == (503, False)
                assert api.get("/healthz").is_success
                assert api.get("/v1/corpora").status_code == (503 if part == "database" else 200)
                server.start()
                assert api.get("/readyz").is_success


def test_metrics_count_jobs_and_requests_and_name_no_tenant(tmp_path):
    with running_service(tmp_path) as service, service.client("acme") as api:
        api.corpus(documents(5))
        text = api.get("/metrics").text
        assert api.get("/metrics", headers={"Authorization": ""}).status_code == 401
    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]
    values = {(each.name, *sorted(each.labels.values())): each.value for each in samples}
    assert values["labelplan_jobs", "import", "succeeded"] == 1
    assert values["labelplan_request_seconds_count", "201", "create_corpus"] == 1
    assert values["labelplan_workers", "cpu"] == 1
    assert "acme" not in text


def test_the_audit_log_outlives_a_deletion_and_holds_no_words_of_the_users(api):
    corpus = api.ok("POST", "/v1/corpora", json={"name": "Project Heron"})["id"]
    api.add(corpus, documents(20))
    api.run(f"/v1/corpora/{corpus}/samples", json={"size": 5})
    api.ok("GET", f"/v1/corpora/{corpus}/documents", params={"include_text": True})
    api.ok("DELETE", f"/v1/corpora/{corpus}")

    answer = api.get("/v1/audit")
    key_made, *events = answer.json()["items"][::-1]
    assert key_made["action"] == "create_key"
    below = f"/v1/corpora/{corpus}"
    paths = ["/v1/corpora", f"{below}/imports", f"{below}/samples", f"{below}/documents", below]
    assert [event["path"] for event in events] == paths
    assert {event["key_id"] for event in events} == {api.key_id}
    assert "Heron" not in answer.text
    assert "DOC0" not in answer.text
