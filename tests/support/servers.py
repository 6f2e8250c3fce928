"""Real Postgres and Redis servers, each on a private loopback port with a folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest
import redis


def need(found, what):
    if not found:
        pytest.skip(f"needs {what}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(check, seconds=120, errors=()):
    """The first true value of `check()`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if value := check():
                return value
        except errors:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


def postgres_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return initdb and Path(initdb).resolve().parent


class Server:
    stop_signal = signal.SIGKILL

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()


class Postgres(Server):
    # An immediate shutdown: the next start recovers as after a crash.
    stop_signal = signal.SIGQUIT

    def __init__(self, durable=False):
        self.programs = need(postgres_programs(), "Postgres")
        self.folder = Path(tempfile.mkdtemp(prefix="labelplan-postgres-", dir="/tmp"))
        self.port, self.durable = free_port(), durable
        self.as_owner = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
            self.as_owner["user"] = "nobody"
        setup = [self.programs / "initdb", "-D", "data", "-U", "labelplan", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*setup, "--no-sync", "--locale=C"], check=True, **self.as_owner)

    def url(self, database="postgres"):
        return f"postgresql://labelplan@127.0.0.1:{self.port}/{database}"

    def start(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", f"fsync={self.durable}"]
        self.process = subprocess.Popen([self.programs / "postgres", "-D", "data", *options], **self.as_owner)
        eventually(lambda: psycopg.connect(self.url()), errors=psycopg.OperationalError).close()

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    """With `tls_name` it also speaks TLS on `tls_port`, under a self-signed `certificate` for that name."""

    def __init__(self, tls_name=None):
        self.program = need(shutil.which("redis-server"), "redis-server")
        self.folder = Path(tempfile.mkdtemp(prefix="labelplan-redis-"))
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.options = f"--bind 127.0.0.1 --port {self.port}"
        if tls_name:
            self.tls_port, self.certificate = free_port(), self.folder / "cert"
            request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert"
            request += f" -subj /CN=test -addext subjectAltName={tls_name}"
            openssl = need(shutil.which("openssl"), "openssl")
            subprocess.run([openssl, *request.split()], cwd=self.folder, check=True, capture_output=True)
            self.options += f" --tls-port {self.tls_port} --tls-cert-file cert --tls-key-file key"
            self.options += " --tls-auth-clients no"

    def start(self):
        command = [self.program, *self.options.split(), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        with redis.Redis.from_url(self.url) as client:
            eventually(client.ping, errors=redis.ConnectionError)
