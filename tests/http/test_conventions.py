import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from labelplan.features.corpora.snapshot import open_snapshot
from labelplan.tables.base import now
from labelplan.tables.idempotency import StoredResponse
from tests.support.documents import documents


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"name": "x", "colour": "PRIVILEGED"}', "colour: is not a field"),
        (b'{"name": NaN}', "name: Input should be a valid string"),
        (b'{"name": "PRIVILEGED\\u0000"}', "name: holds a NUL"),
        (b'{"name": "PRIVILEGED\\ud800"}', "name:"),
        (b'{"name": "PRIVILEGED', "body: is not valid JSON"),
        (b'["PRIVILEGED"]', "body:"),
        (b"", "body: Field required"),
    ],
)
def test_a_bad_body_names_the_field_and_is_not_echoed(api, body, expected):
    response = api.post("/v1/corpora", content=body)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["detail"].startswith(expected)
    assert "PRIVILEGED" not in response.text


def test_odd_requests_get_problems(api):
    api.refused("POST", "/v1/corpora", 400, content=b"[" * 100_000)
    api.refused("POST", "/v1/corpora", 400, content=b'{"name": "\xff"}')
    api.refused("GET", "/v1/nothing", 404)
    api.refused("PUT", "/v1/corpora", 405)
    assert "NUL" in api.refused("GET", "/v1/corpora/a%00b")
    assert "NUL" in api.refused("GET", "/v1/jobs?kind=%00")


def test_json_needs_no_content_type(api):
    as_curl_sends_it = {"content-type": "application/x-www-form-urlencoded"}
    assert api.ok("POST", "/v1/corpora", content=b'{"name": "x"}', headers=as_curl_sends_it)["name"] == "x"


def test_pages_cover_a_list_once_newest_first(api):
    made = [api.corpus() for _ in range(5)]
    seen, params = [], {"limit": 2}
    while params.get("cursor", "") is not None:
        page = api.ok("GET", "/v1/corpora", params=params)
        seen += [item["id"] for item in page["items"]]
        params["cursor"] = page["next_cursor"]
    assert seen == made[::-1]
    assert "limit" in api.refused("GET", "/v1/corpora?limit=1001")
    assert "cursor" in api.refused("GET", "/v1/corpora?cursor=nonsense")


def test_racing_repeats_of_an_idempotency_key_make_one_corpus(api, service):
    def create(_):
        return api.post("/v1/corpora", json={"name": "once"}, headers={"Idempotency-Key": "k"})

    folders = len(list(service.runtime.blobs.corpora.iterdir()))
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(create, range(8)))
    assert {(answer.status_code, answer.text) for answer in answers} == {(201, answers[0].text)}
    assert len(api.ok("GET", "/v1/corpora")["items"]) == 1
    assert len(list(service.runtime.blobs.corpora.iterdir())) == folders + 1


def test_an_idempotency_key_is_bound_to_its_request_and_its_tenant(api, service):
    once = {"Idempotency-Key": "k"}
    api.refused("POST", "/v1/corpora/corpus_0/selections", 404, json={"size": 1}, headers=once)
    mine = api.ok("POST", "/v1/corpora", json={"name": "a"}, headers=once)
    assert "different request" in api.refused("POST", "/v1/corpora", json={"name": "b"}, headers=once)
    with service.client() as other:
        assert other.ok("POST", "/v1/corpora", json={"name": "a"}, headers=once)["id"] != mine["id"]


def test_a_repeated_upload_gets_the_first_job(api):
    path, once = f"/v1/corpora/{api.corpus()}/imports", {"Idempotency-Key": "k"}
    file = {"file": ("a.json", json.dumps(documents(3)))}
    first, again = (api.post(path, files=file, headers=once) for _ in range(2))
    for answer in (first, again):
        assert (answer.status_code, answer.headers["retry-after"]) == (202, "1")
        assert answer.headers["location"] == f"/v1/jobs/{first.json()['id']}"
    api.refused("POST", path, files={"file": ("a.json", json.dumps(documents(4)))}, headers=once)
    assert api.result(first.json())["counts"]["added"] == 3


def test_remembered_answers_go_with_their_corpus(api, service):
    corpus = api.ok("POST", "/v1/corpora", json={"name": "Heron"}, headers={"Idempotency-Key": "a"})["id"]
    body = {"name": "Responsive", "query": "a privileged paragraph"}
    api.ok("POST", f"/v1/corpora/{corpus}/reviews", json=body, headers={"Idempotency-Key": "b"})
    remembered = select(StoredResponse.status).where(StoredResponse.tenant == api.tenant)
    with service.runtime.session() as db:
        assert db.scalars(remembered).all() == [201, 201]
        api.ok("DELETE", f"/v1/corpora/{corpus}")
        assert db.scalars(remembered).all() == []


def test_an_idempotency_key_is_free_again_after_a_day(api, service):
    once = {"Idempotency-Key": "k"}
    api.ok("POST", "/v1/corpora", json={"name": "a"}, headers=once)
    with service.runtime.transaction() as db:
        db.execute(update(StoredResponse).values(created_at=now() - timedelta(hours=25)))
    assert api.ok("POST", "/v1/corpora", json={"name": "b"}, headers=once)["name"] == "b"


def test_a_request_whose_corpus_is_deleted_under_it_gets_404(api, monkeypatch):
    corpus = api.corpus(documents(3))

    def open_then_delete(*arguments):
        snapshot = open_snapshot(*arguments)
        api.ok("DELETE", f"/v1/corpora/{corpus}")
        return snapshot

    monkeypatch.setattr("labelplan.features.corpora.service.open_snapshot", open_then_delete)
    api.refused("GET", f"/v1/corpora/{corpus}/documents", 404)
