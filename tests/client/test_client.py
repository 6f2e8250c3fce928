"""The client against the real service, through a relay that can lose answers."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from labelplan.client import Client
from labelplan.errors import InvalidInput, LabelplanError, NotFound, Unauthorized, Unavailable
from labelplan.features.corpora.schemas import CorpusResponse
from tests.support.documents import documents
from tests.support.servers import free_port


@pytest.fixture
def load_file(tmp_path):
    file = tmp_path / "volume.jsonl"
    file.write_text("".join(json.dumps(each) + "\n" for each in documents(60)))
    return file


@contextmanager
def forgetful_relay(api, status=502):
    """Passes each request on, and answers every other write with a bare `status`, as a gateway might."""
    writes = []

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = api.request(self.command, self.path, content=body, headers=dict(self.headers))
            writes.extend([self.path] * (self.command != "GET"))
            lost = self.command != "GET" and len(writes) % 2
            self.send_response(status if lost else answer.status_code)
            self.end_headers()
            self.wfile.write(b"" if lost else answer.content)

        do_GET = do_POST = do_DELETE = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_lost_answers_are_retried_and_nothing_is_done_twice(sqlite_api, load_file):
    with forgetful_relay(sqlite_api) as url, Client(url, sqlite_api.key) as client:
        corpus = client.create_corpus("matter").id
        assert client.upload(corpus, load_file).counts.added == 60
        ids = client.ids(client.select(corpus, 5, seed=1).ids_url)
        assert [job["kind"] for job in sqlite_api.ok("GET", "/v1/jobs")["items"]] == ["selection", "import"]
        assert ids == sqlite_api.select(corpus, size=5, seed=1)
        client.delete_corpus(corpus)
    assert sqlite_api.ok("GET", "/v1/corpora")["items"] == []


@pytest.mark.parametrize(("status", "advice"), [(413, "client_max_body_size"), (502, "is running")])
def test_a_proxys_own_refusal_names_its_cause(sqlite_api, status, advice):
    with (
        forgetful_relay(sqlite_api, status) as url,
        Client(url, sqlite_api.key, retries=0) as client,
        pytest.raises(LabelplanError, match=advice),
    ):
        client.create_corpus("matter")


def test_progress_tells_of_the_upload_and_the_job(sqlite_api, load_file):
    heard = []
    with Client(sqlite_api.url, sqlite_api.key, on_progress=heard.append) as client:
        client.upload(client.create_corpus("matter").id, load_file)
    size = load_file.stat().st_size
    assert ("uploading", size, size) in [(each.stage, each.done, each.total) for each in heard]
    assert heard[-1].stage == "done"


def test_items_come_from_every_page(sqlite_api):
    with Client(sqlite_api.url, sqlite_api.key) as client:
        made = [client.create_corpus(name).id for name in "abcde"]
        assert [each.id for each in client.items("/v1/corpora", CorpusResponse, limit=2)] == made[::-1]


def test_refusals_and_failed_jobs_are_raised_by_kind(sqlite_api, tmp_path):
    (tmp_path / "twice.csv").write_text("id,text\nA,one\nA,two\n")
    with Client(sqlite_api.url, sqlite_api.key) as client:
        with pytest.raises(NotFound):
            client.select("corpus_0", 5)
        with pytest.raises(InvalidInput, match=r"0\.95"):
            client.calc("sample-size", margin=0.02, confidence=95)
        with pytest.raises(InvalidInput, match=r"(?i)row 3"):
            client.upload(client.create_corpus("matter").id, tmp_path / "twice.csv")
        with pytest.raises(LabelplanError) as without_a_kind:
            client.request("PUT", "/v1/corpora")
        assert without_a_kind.value.status == 405
    with Client(sqlite_api.url, "wrong") as client, pytest.raises(Unauthorized):
        client.create_corpus("matter")


def test_a_service_that_is_not_there_is_an_error_of_ours():
    with Client(f"http://127.0.0.1:{free_port()}", "key", retries=1) as client, pytest.raises(Unavailable):
        client.create_corpus("matter")


def test_an_address_or_key_as_people_paste_it(sqlite_api):
    for ending in ("/", "/v1", "/v1/", "/docs", "/#/corpora", " "):
        with Client(sqlite_api.url + ending, f"{sqlite_api.key}\n") as client:
            assert client.calc("sample-size", population=60_000, margin=0.02)["size"] == 2353
    for url in ("127.0.0.1:8000", "http://127.0.0.1:port", "http://"):
        with pytest.raises(InvalidInput, match="http://HOST"):
            Client(url, "key")
    with pytest.raises(Unauthorized, match="quotation"):
        Client(sqlite_api.url, f"“{sqlite_api.key}”")


def test_a_wrong_route_or_a_foreign_answer_says_to_check_the_url(sqlite_api):
    with Client(sqlite_api.url, sqlite_api.key) as client:
        with pytest.raises(NotFound, match=r"/v1/corpus: Not Found\. Check the URL"):
            client.get("/v1/corpus", CorpusResponse)
        with pytest.raises(Unavailable, match="Check the URL"):
            client.get("/", CorpusResponse)
