import pytest
import redis
from kombu.exceptions import OperationalError

from labelplan.jobs.broker import Publisher, celery_app, is_reachable
from tests.support.servers import Redis, eventually


def test_reminders_that_no_worker_reads_do_not_pile_up():
    with Redis() as server, redis.Redis.from_url(server.url) as client:
        publisher = Publisher(server.url)
        for queue in ["cpu"] * 100 + ["gpu"]:
            publisher.wake(queue)
        eventually(lambda: client.llen("gpu"))
        assert client.llen("cpu") == 64


def test_another_programs_broker_variable_is_ignored(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://theirs")
    app = celery_app("memory://ours")
    assert app.connection_for_read().hostname == app.connection_for_write().hostname == "ours"


def connect_as_a_worker(url):
    with celery_app(url).connection_for_read() as connection:
        connection.ensure_connection(max_retries=0)


def test_tls_refuses_an_unknown_issuer_until_it_is_trusted(monkeypatch):
    with Redis(tls_name="IP:127.0.0.1") as server, redis.Redis.from_url(server.url) as client:
        url = f"rediss://127.0.0.1:{server.tls_port}/0"
        assert not is_reachable(url)
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            connect_as_a_worker(url)
        assert is_reachable(f"{url}?ssl_cert_reqs=none")
        Publisher(f"{url}?ssl_ca_certs={server.certificate}").wake("cpu")
        eventually(lambda: client.llen("cpu"))
        monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
        assert is_reachable(url)


def test_tls_refuses_a_trusted_certificate_for_another_host():
    with Redis(tls_name="DNS:redis.example") as server:
        url = f"rediss://127.0.0.1:{server.tls_port}/0?ssl_ca_certs={server.certificate}"
        with pytest.raises(OperationalError, match="mismatch"):
            connect_as_a_worker(url)
