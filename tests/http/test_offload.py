import gzip
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from labelplan.http.offload import MAX_INLINE_BYTES, Offloader
from tests.support.deployments import deployed
from tests.support.documents import documents
from tests.support.inprocess import running_service
from tests.support.servers import eventually

pytestmark = pytest.mark.slow
PADDING = b" " * MAX_INLINE_BYTES


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    with deployed("embedded", tmp_path_factory.mktemp("service"), max_body_bytes=2**21) as running:
        yield running


def children(deployment):
    alive = [each for each in psutil.Process(deployment.server.pid).children() if each.status() != "zombie"]
    return [each for each in alive if "labelplan.server.offloaded" in each.cmdline()]


def large(body):
    return PADDING + json.dumps(body).encode()


def test_only_a_large_request_or_a_file_to_read_at_once_starts_the_child(deployment):
    api, mail = deployment.api, documents(120)
    review = api.review(api.corpus(mail))
    api.label(review, {each["id"]: each["topic"] == "pricing" for each in mail[:40]})
    validation = api.run(f"/v1/reviews/{review}/validations", json={"target_recall": 0.3, "size": 30})
    assert not children(deployment)

    overlay = gzip.compress(f"id,value\n{api.ok('GET', validation['ids_url'])['ids'][0]},No\n".encode())
    path = f"/v1/validations/{validation['id']}/labels"
    assert api.ok("POST", path, files={"file": ("a.csv.gz", overlay)})["received"]["added"] == 1
    assert len(children(deployment)) == 1


@pytest.mark.parametrize("declared", [True, False])
def test_a_large_request_gets_the_response_audit_event_and_log_line_of_a_small_one(deployment, declared):
    api, body = deployment.api, large({"documents": documents(3)})
    path = f"/v1/corpora/{api.corpus()}/imports"
    small = api.post(path, json={"documents": documents(1)})
    first, again = (
        api.post(path, content=body if declared else iter([body]), headers={"Idempotency-Key": path})
        for _ in range(2)
    )
    assert sorted(first.headers.keys()) == sorted(small.headers.keys())
    assert len(first.headers.raw) == len(small.headers.raw)
    assert (again.json(), again.headers["idempotent-replayed"]) == (first.json(), "true")
    assert api.result(first.json())["document_count"] == 3
    request_id = first.headers["x-request-id"]
    assert api.ok("GET", "/v1/audit?limit=1")["items"][0]["request_id"] == request_id
    assert eventually(lambda: deployment.log.read_text().count(request_id)) == 1


def test_a_large_request_is_refused_as_a_small_one_is(deployment):
    api = deployment.api
    assert "colour: is not a field" in api.refused(
        "POST", "/v1/corpora", content=large({"name": "a", "colour": 1})
    )
    assert "query parameter" in api.refused("POST", "/v1/corpora?a=1", content=large({"name": "a"}))
    assert "MAX_BODY_BYTES" in api.refused("POST", "/v1/corpora", 413, content=iter([PADDING] * 9))
    api.refused("POST", "/v1/corpora", 400, content=b"[" * 2**20)
    api.refused("POST", "/v1/reviews/%C3%A9/labels", 404, content=large({"labels": []}))


def test_other_requests_go_on_while_the_child_is_stuck_and_its_death_is_a_503(deployment):
    api, body = deployment.api, large({"name": "a"})
    api.ok("POST", "/v1/corpora", content=body)
    [child] = children(deployment)
    server = psutil.Process(deployment.server.pid)
    sockets = len(server.net_connections("unix"))
    child.suspend()
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(api.refused, "POST", "/v1/corpora", 503, content=body)
        try:
            eventually(lambda: len(server.net_connections("unix")) > sockets)
            assert api.corpus() and not stuck.done()
        finally:
            child.kill()
    assert "in parts" in stuck.result()
    eventually(lambda: not children(deployment))
    assert api.ok("POST", "/v1/corpora", content=body)["name"] == "a"


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_child_and_its_socket_go_with_the_service(deployment, ending):
    if deployment.server.poll() is not None:
        deployment.start_server()
    deployment.api.ok("POST", "/v1/corpora", content=large({"name": "a"}))
    [child] = children(deployment)
    [socket] = {Path(each.laddr) for each in child.net_connections("unix") if each.laddr}
    assert socket.parent.stat().st_mode & 0o077 == 0
    os.kill(deployment.server.pid, ending)
    deployment.server.wait(60)
    eventually(lambda: not child.is_running() or child.status() == "zombie", errors=psutil.NoSuchProcess)
    assert not socket.parent.exists()


def test_an_idle_child_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("labelplan.http.offload._IDLE_SECONDS", 0.1)
    with running_service(tmp_path, work=False) as service, closing(Offloader(service.runtime)) as offloader:
        service.app.state.offloader = offloader
        assert service.client().ok("POST", "/v1/corpora", content=large({"name": "a"}))["name"] == "a"
        eventually(lambda: offloader._process.returncode is not None)
