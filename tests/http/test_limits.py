import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx
import pytest

from labelplan.errors import NotFound, TooManyRequests
from labelplan.http.limits import RateLimiter
from tests.support.inprocess import running_service
from tests.support.servers import eventually


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    limits = {"max_body_bytes": 1000, "max_upload_bytes": 5000, "max_queued_jobs": 2}
    with running_service(tmp_path_factory.mktemp("data"), work=False, **limits) as service:
        yield service


def test_a_body_past_the_limit_is_refused_declared_or_not(strict):
    api = strict.client()
    imports = f"/v1/corpora/{api.corpus()}/imports"
    assert "MAX_BODY_BYTES" in api.refused("POST", "/v1/corpora", 413, content=b" " * 1001)
    assert "MAX_BODY_BYTES" in api.refused("POST", "/v1/corpora", 413, content=iter([b" " * 600] * 2))
    assert "MAX_UPLOAD_BYTES" in api.refused("POST", imports, 413, files={"file": ("a.csv", b"x" * 5001)})
    assert "MAX_UPLOAD_BYTES" in api.refused("POST", imports, 413, content=iter([b" " * 3000] * 2))
    assert api.post(imports, files={"file": ("a.csv", b"id\n" + b"x" * 3000)}).status_code == 202


def test_the_key_is_checked_before_an_upload_is_read(strict):
    with socket.create_connection(("127.0.0.1", httpx.URL(strict.url).port), timeout=60) as connection:
        connection.sendall(b"POST /v1/corpora/x/imports HTTP/1.1\r\nHost: x\r\nContent-Length: 4000\r\n\r\n")
        assert connection.recv(12) == b"HTTP/1.1 401"


@pytest.mark.parametrize("start", [b"", b"Transfer-Encoding: chunked\r\n\r\n0\r\n"], ids=["head", "trailer"])
def test_endless_headers_end_the_connection(strict, start):
    address = ("127.0.0.1", httpx.URL(strict.url).port)
    with socket.create_connection(address, timeout=60) as connection, pytest.raises(ConnectionError):
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n" + start + b"a: " + b"b" * 2**26)
    assert strict.client().get("/healthz", headers={"Cookie": "a=" + "b" * 60_000}).status_code == 200


def test_a_key_may_queue_only_so_many_jobs(strict):
    api = strict.client()
    imports, file = f"/v1/corpora/{api.corpus()}/imports", {"file": ("a.csv", b"id\n1")}
    answers = [api.post(imports, files=file) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert answers[2].headers["retry-after"] == "5"
    assert strict.client(api.tenant).post(imports, files=file).status_code == 202
    api.ok("POST", f"/v1/jobs/{answers[0].json()['id']}/cancel")
    assert api.post(imports, files=file).status_code == 202


def test_a_key_past_its_rate_is_told_how_long_to_wait(tmp_path):
    with running_service(tmp_path, work=False, max_requests_per_second=0.001) as service:
        api = service.client()
        first, second = api.get("/v1/jobs"), api.get("/v1/jobs")
        assert (first.status_code, second.status_code) == (200, 429)
        assert 500 < int(second.headers["retry-after"]) <= 1000
        assert service.client().get("/v1/jobs").status_code == 200


def test_the_bucket_refills_at_the_rate(monkeypatch):
    limiter = RateLimiter(per_second=10)
    for moment, allowed in ((0.0, 20), (0.5, 5), (100.0, 20)):
        monkeypatch.setattr("labelplan.http.limits.monotonic", lambda moment=moment: moment)
        for _ in range(allowed):
            limiter.admit("key")
        with pytest.raises(TooManyRequests):
            limiter.admit("key")


MANY = 50_000


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("{corpus}/selections", {"size": 1, "already_labeled": [0] * MANY}, "already_labeled[0]"),
        ("{corpus}/selections", dict.fromkeys(range(MANY)), "body"),
        ("{corpus}/samples", {"size": 1, "population": {"where": dict.fromkeys(range(MANY), ())}}, "where.0"),
        ("{corpus}/imports", {"documents": [0] * MANY}, "documents[0]"),
        ("{corpus}/imports", {"documents": [{}], "options": {"text_columns": [0] * MANY}}, "text_columns[0]"),
        ("{review}/labels", {"labels": [{"id": "a", "value": []}] * MANY}, "labels[0]"),
    ],
)
def test_a_body_of_many_faults_is_read_only_to_the_first(sqlite_api, path, body, field):
    corpus = sqlite_api.corpus()
    path = path.format(corpus=f"/v1/corpora/{corpus}", review=f"/v1/reviews/{sqlite_api.review(corpus)}")
    (error,) = sqlite_api.post(path, json=body).json()["errors"]
    assert field in error["field"]


def test_a_forms_options_are_small(sqlite_api):
    form = {"file": ("a.csv", b"id\n1"), "options": (None, b" " * 2**18 + b"{}")}
    path = f"/v1/corpora/{sqlite_api.corpus()}/imports"
    assert "`options` is over" in sqlite_api.refused("POST", path, 413, files=form)


def test_one_tenants_slow_requests_leave_threads_for_the_others(strict, monkeypatch):
    release, began = Event(), []

    def slow(*arguments):
        began.append(1)
        release.wait(60)
        raise NotFound("released")

    monkeypatch.setattr("labelplan.features.corpora.routes.profile_of", slow)
    api, other = strict.client(), strict.client()
    profile = f"/v1/corpora/{api.corpus()}/profile"
    with ThreadPoolExecutor(45) as pool:
        answers = [pool.submit(api.get, profile) for _ in range(45)]
        try:
            eventually(lambda: len(began) >= 10)
            assert other.get("/v1/corpora", timeout=20).status_code == 200
            assert len(began) == 10
        finally:
            release.set()
    assert {answer.result().status_code for answer in answers} == {404}
