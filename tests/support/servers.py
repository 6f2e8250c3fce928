"""Real Postgres, Redis and S3 servers, each on private loopback ports with a folder of its own."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import psycopg
import pytest
import redis
from obstore.exceptions import BaseError
from obstore.store import S3Store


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

    def run(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, options=""):
        name = f"test_{secrets.token_hex(6)}"
        self.run(f"CREATE DATABASE {name} {options}")
        return self.url(name)


class PgBouncer(Server):
    """In transaction mode. Sessions take turns, so a client's next transaction seldom gets the same one."""

    def __init__(self, postgres, password):
        self.program = need(shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer"), "PgBouncer")
        self.folder = Path(tempfile.mkdtemp(prefix="labelplan-pgbouncer-", dir="/tmp"))
        self.folder.chmod(0o755)
        self.postgres, self.password, self.port = postgres, password, free_port()
        (self.folder / "users").write_text(f'"labelplan" "{password}"\n')
        (self.folder / "ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = scram-sha-256\nauth_file = users\npool_mode = transaction\nserver_round_robin = 1\n"
        )

    def start(self):
        self.process = subprocess.Popen(
            [self.program, "ini"], **self.postgres.as_owner | {"cwd": self.folder}
        )
        url = self.in_front_of(self.postgres.url())
        eventually(
            lambda: psycopg.connect(url, password=self.password), errors=psycopg.OperationalError
        ).close()

    def in_front_of(self, url):
        return url.replace(f":{self.postgres.port}/", f":{self.port}/")


class Redis(Server):
    """With `tls_name` it also speaks TLS on `tls_port`, under a self-signed `certificate` for that name."""

    def __init__(self, tls_name=None, password=None):
        self.program = need(shutil.which("redis-server"), "redis-server")
        self.folder = Path(tempfile.mkdtemp(prefix="labelplan-redis-"))
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.options = f"--bind 127.0.0.1 --port {self.port}"
        self.password = password
        if password:
            self.options += f" --requirepass {password}"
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
        with redis.Redis.from_url(self.url, password=self.password) as client:
            eventually(client.ping, errors=redis.ConnectionError)


class SeaweedFS(Server):
    """An S3 server with one bucket. `environment` gives a client its address and credentials."""

    def __init__(self):
        installed = Path(sys.prefix) / "seaweedfs" / "bin"
        self.program = need(shutil.which("weed") or shutil.which("weed", path=installed), "SeaweedFS")
        self.folder = Path(tempfile.mkdtemp(prefix="labelplan-s3-"))
        names = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        with ExitStack() as held:
            listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
            self.ports = {name: each.getsockname()[1] for name, each in zip(names, listeners, strict=True)}
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": "labelplan",
            "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
            "AWS_REGION": "us-east-1",
        }

    def __exit__(self, *details):
        super().__exit__(*details)
        for port in self.ports.values():
            for left in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                left.unlink()

    def start(self):
        options = "-ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.peers=none -dir=."
        options += " -master.electionTimeout=500ms -master.heartbeatInterval=100ms"
        options += " -master.volumeSizeLimitMB=1024 -volume.max=64 -volume.minFreeSpace=100MiB"
        options += " -filer.localSocket=filer.sock -s3 -s3.localSocket=s3.sock -s3.port.iceberg=0"
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        command = [self.program, f"-logdir={self.folder}", "server", *options.split(), *ports]
        variables = {"HOME": str(self.folder), **self.environment}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=self.folder, env=variables, **quiet)
        # To the file server, a bucket is a folder.
        bucket = f"http://127.0.0.1:{self.ports['filer.port']}/buckets/labelplan/"
        eventually(lambda: httpx.post(bucket, trust_env=False), errors=httpx.TransportError)
        eventually(lambda: self._objects().put("ready", bytes(4096)), errors=(BaseError, FileNotFoundError))

    def new_url(self):
        return f"s3://labelplan/{secrets.token_hex(6)}"

    def contents(self, url):
        """Every object under a storage URL, by its key within `corpora/`."""
        objects = self._objects(url.removeprefix("s3://labelplan/") + "/corpora")
        return {each["path"]: bytes(objects.get(each["path"]).bytes()) for each in objects.list().collect()}

    def _objects(self, prefix=None):
        return S3Store(
            "labelplan",
            prefix=prefix,
            config={name.lower(): value for name, value in self.environment.items()},
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )
