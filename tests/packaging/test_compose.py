"""Compose itself reads the file, which needs no Docker engine."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from labelplan.core.db import database_url
from labelplan.core.settings import Settings
from labelplan.jobs.broker import celery_app
from tests.support.servers import free_port, need

ROOT = Path(__file__).parents[2]
SECRETS = {"POSTGRES_PASSWORD": "a" * 32, "REDIS_PASSWORD": "b" * 32, "LABELPLAN_API_KEY": "c" * 32}


@pytest.fixture
def configure(tmp_path):
    plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode
    )
    compose = ["docker", "compose"] if plugin else [need(shutil.which("docker-compose"), "Docker Compose")]
    for name in ("docker-compose.yml", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)

    def run(secrets):
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in secrets.items()))
        command = [*compose, "--profile", "gpu", "--profile", "s3", "config"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_the_file_is_valid_and_every_service_is_watched_and_unprivileged(configure):
    done = configure(SECRETS)
    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    assert services.keys() == {"postgres", "redis", "s3", "api", "worker", "gpu-worker"}
    assert all(service["healthcheck"]["test"] for service in services.values())
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    stages = dict(re.findall(r"(?ms)^FROM \S+ AS (\S+)(.*?)(?=^FROM|\Z)", (ROOT / "Dockerfile").read_text()))
    for name in ("api", "worker", "gpu-worker"):
        assert "USER labelplan" in stages[services[name]["build"]["target"]]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(configure, missing):
    done = configure({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode
    assert "set it in .env" in done.stderr


def test_passwords_of_any_signs_reach_the_drivers_and_the_admin_key_only_the_api(configure, monkeypatch):
    password = "p/a@s#s%41"
    secrets = {"POSTGRES_PASSWORD": password, "REDIS_PASSWORD": password, "LABELPLAN_ADMIN_KEY": "d" * 32}
    services = yaml.safe_load(configure(SECRETS | secrets).stdout)["services"]
    for name in ("api", "worker", "gpu-worker"):
        for variable, value in services[name]["environment"].items():
            monkeypatch.setenv(variable, value)
        settings = Settings()
        database = database_url(settings)
        broker = celery_app(settings.broker_url.get_secret_value()).connection_for_write()
        assert (database.host, database.password) == ("postgres", password)
        assert (broker.hostname, broker.password) == ("redis", password)
        assert bool(settings.admin_key) == (name == "api")


def test_the_health_check_ignores_a_proxy(sqlite_service):
    check = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["api"]["healthcheck"][
        "test"
    ]

    def passes(url):
        command = [sys.executable, "-c", check[-1].replace("http://127.0.0.1:8000", url)]
        return not subprocess.run(command, env={"http_proxy": closed}, capture_output=True).returncode

    closed = f"http://127.0.0.1:{free_port()}"
    assert passes(sqlite_service.url) and not passes(closed)
