"""The service among what operators put around it: a pooler, a proxy's prefix, and a database made for it."""

import os
import signal
import subprocess
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Timer

import psutil
import pytest
from sqlalchemy import func, select

from labelplan.access.keys import ensure_first_key
from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.errors import InvalidInput
from labelplan.review_client import ReviewClient
from labelplan.server.serving import listen
from labelplan.server.siblings import siblings
from tests.support.api import Api
from tests.support.deployments import LABELPLAN, Deployment
from tests.support.documents import documents
from tests.support.everything import EXAMPLE
from tests.support.servers import PgBouncer, Redis, eventually

PASSWORD, PREFIX = "p/a@s#s%41:w?", "/tools/labelplan"


@pytest.fixture(scope="module")
def deployment(postgres, tmp_path_factory):
    with PgBouncer(postgres, PASSWORD) as pooler, Redis(password=PASSWORD) as redis:
        running = Deployment(
            tmp_path_factory.mktemp("pooled"),
            database_url=pooler.in_front_of(postgres.new_database()),
            database_password=PASSWORD,
            broker_url=redis.url,
            broker_password=PASSWORD,
            path_prefix=PREFIX,
            processes=2,
            short_worker=False,
        )
        try:
            running.start_server()
            running.start_worker("cpu")
            running.wait_until_ready()
            yield running
        finally:
            running.stop()


def test_a_review_runs_through_pgbouncer_and_under_a_prefix(deployment, tmp_path):
    with ReviewClient(f"{deployment.url}{PREFIX}/#/corpora", deployment.key, retries=0) as client:
        corpus = client.create_corpus("Pipe prices").id
        client.upload(corpus, EXAMPLE)
        review = client.create_review(corpus, "Responsive", query="price").id
        # The driver would prepare a statement at its sixth use.
        for _ in range(7):
            ids = client.ids(client.batch(review, size=4).ids_url)
            assert client.label(review, dict(zip(ids, [True, False] * 2, strict=True))).added == 4
    assert "1 corpora" in deployment.command("backup", tmp_path / "backup")
    assert '"traceback"' not in deployment.log.read_text()


@pytest.mark.parametrize("passed_on", [PREFIX, ""])
def test_locations_have_the_prefix_whether_or_not_the_proxy_strips_it(deployment, passed_on):
    with Api(deployment.url + passed_on, deployment.key) as api:
        imports = f"/v1/corpora/{api.corpus()}/imports"
        # The second goes on to the process that reads large requests.
        for padding in ("", " " * 300_000):
            started = api.post(imports, json={"documents": [{"id": "A", "text": f"Price{padding}"}]})
            assert started.headers["location"] == f"{PREFIX}/v1/jobs/{started.json()['id']}"
        assert api.ok("GET", "/v1/audit")["items"][0]["path"] == imports
        assert api.get("/v1/jobs/?limit=1").headers["location"] == f"{PREFIX}/v1/jobs?limit=1"
        assert api.ok("GET", "/openapi.json")["servers"] == [{"url": PREFIX}]
        assert all(api.get(page).is_success for page in ("/", "/docs", "/static-offline-docs/swagger-ui.css"))
    assert deployment.api.get(PREFIX).headers["location"] == f"{PREFIX}/"


def siblings_of(parent):
    living = (each for each in parent.children() if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in living if "labelplan.server.sibling" in each.cmdline()]


@contextmanager
def answered_by(deployment, resting):
    """A client whose connection the other process holds."""
    with Api(deployment.url, deployment.key) as api:
        resting.suspend()
        try:
            api.ok("GET", "/v1/methods")
        finally:
            resting.resume()
        yield api


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_two_processes_add_up_their_metrics_and_end_together(deployment, ending):
    first = psutil.Process(deployment.server.pid)
    (second,) = eventually(lambda: siblings_of(first))
    with answered_by(deployment, second) as one, answered_by(deployment, first) as other:
        count = 'labelplan_request_seconds_count{operation="list_methods",status="200"} 2.0'
        assert all(eventually(lambda api=api: count in api.get("/metrics").text, 10) for api in (one, other))
    getattr(first, ending)()
    assert deployment.server.wait(60) == (0 if ending == "terminate" else -signal.SIGKILL)
    eventually(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE, 30, psutil.Error)
    if ending == "terminate":
        deployment.start_server()


def test_a_further_process_passes_on_wake_ups_and_is_replaced_if_it_dies(tmp_path):
    runtime, woken = Runtime(Settings(data_dir=tmp_path, api_key="k" * 32, log_level="error")), SimpleQueue()
    runtime.wake = woken.put
    migrate(runtime.engine)
    ensure_first_key(runtime)
    # Nothing here accepts a connection, so the other process answers them all.
    with listen("127.0.0.1", 0) as listener, siblings(runtime, listener, 1) as stop:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with Api(url, "k" * 32) as api:
            job = api.ok("POST", f"/v1/corpora/{api.corpus()}/imports", json={"documents": documents(2)})[
                "id"
            ]
        assert woken.get(timeout=60) == "cpu"
        (sibling,) = siblings_of(psutil.Process())
        sibling.kill()
        with Api(url, "k" * 32) as api:
            api.ok("GET", "/healthz")
            Timer(0.5, stop).start()
            assert api.get(f"/v1/jobs/{job}?wait=300", timeout=15).json()["status"] == "queued"
    assert not siblings_of(psutil.Process())


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_cannot_hold_every_text_is_refused_with_the_fix(postgres, tmp_path, encoding):
    url = postgres.new_database(f"ENCODING '{encoding}' TEMPLATE template0")
    with pytest.raises(InvalidInput, match=f"is {encoding}.*CREATE DATABASE name ENCODING 'UTF8'"):
        migrate(Runtime(Settings(data_dir=tmp_path, database_url=url)).engine)


@pytest.mark.parametrize("right", ["CREATE", "ALL"])
def test_a_user_without_rights_is_told_of_a_grant_that_works(postgres, tmp_path, right):
    url, user = postgres.new_database(), f"without_{right.lower()}"
    database = url.rpartition("/")[2]
    postgres.run(f"CREATE USER {user}; REVOKE {right} ON SCHEMA public FROM PUBLIC", database)
    engine = Runtime(Settings(data_dir=tmp_path, database_url=url.replace("labelplan@", f"{user}@"))).engine
    with pytest.raises(InvalidInput, match="GRANT") as refusal:
        migrate(engine)
    postgres.run(refusal.value.detail.partition("run in it: ")[2].replace("the user", user), database)
    migrate(engine)
    engine.dispose()


@pytest.mark.parametrize(
    ("name", "url"),
    [("DATABASE", "postgresql://me:se@cret@127.0.0.1/db"), ("BROKER", "redis://:se/cret@127.0.0.1/0")],
)
def test_a_password_that_breaks_its_url_is_refused_in_one_line_and_not_shown(tmp_path, name, url):
    command = [LABELPLAN, "keys", "list", "--data-dir", tmp_path]
    done = subprocess.run(
        command, env=os.environ | {f"LABELPLAN_{name}_URL": url}, capture_output=True, text=True
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode and f"LABELPLAN_{name}_PASSWORD" in line and line.count("cret") == 0


def test_a_polls_read_survives_a_connection_that_died_while_idle(postgres, tmp_path):
    runtime = Runtime(Settings(data_dir=tmp_path, database_url=postgres.new_database()))
    (first,) = runtime.rows.first(select(func.pg_backend_pid()))
    postgres.run(f"SELECT pg_terminate_backend({first}, 60000)")
    assert runtime.rows.first(select(func.pg_backend_pid())) != (first,)
    runtime.engine.dispose()
