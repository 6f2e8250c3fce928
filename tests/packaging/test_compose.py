"""Compose itself reads the file, which needs no Docker engine."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support.servers import need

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
