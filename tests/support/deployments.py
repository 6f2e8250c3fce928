"""The service as an operator runs it: real processes of the `labelplan` command."""

import os
import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.support.api import Api
from tests.support.servers import Postgres, Redis, SeaweedFS, eventually, free_port

LABELPLAN = Path(sys.executable).parent / "labelplan"


class Deployment:
    """Settings are given as in `Settings`; `environment` holds any other variables."""

    def __init__(self, folder, data_dir=None, program=LABELPLAN, environment=None, **settings):
        self.folder, self.program = Path(folder), program
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data_dir, self.log = data_dir or self.folder / "data", self.folder / "service.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"api_key": secrets.token_hex(20), "data_dir": self.data_dir, **settings}
        self.key, self.storage_url = settings["api_key"], settings.get("storage_url")
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("LABELPLAN_", "AWS_"))
        }
        ours = {f"LABELPLAN_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = inherited | ours | (environment or {})
        self.api = Api(self.url, self.key)
        self.server, self.workers, self.postgres, self.redis = None, [], None, None

    def _spawn(self, *arguments):
        with self.log.open("ab") as log:
            command = [self.program, *arguments]
            streams = {"stdout": subprocess.DEVNULL, "stderr": log}
            return subprocess.Popen(command, env=self.environment, cwd=self.folder, **streams)

    def command(self, *arguments):
        """Run `labelplan ARGUMENTS` beside the service, and return what it printed."""
        command = [self.program, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def new_tenant(self, name):
        return Api(self.url, self.command("keys", "create", "--tenant", name).strip())

    def start_server(self):
        self.server = self._spawn("serve", "--port", str(self.port))

        def answers():
            assert self.server.poll() is None, self.log.read_text()
            return self.api.get("/healthz").is_success

        eventually(answers, errors=httpx.TransportError)

    def start_worker(self, queues="cpu,gpu"):
        # With a bucket, each has a new folder, as on a new machine.
        apart = ["--data-dir", f"{self.data_dir}-{secrets.token_hex(4)}"] if self.storage_url else []
        self.workers.append(self._spawn("worker", *apart, "--queues", queues))
        return self.workers[-1]

    def revive_workers(self):
        """As a container's restart policy would. The embedded service does this by itself."""
        for worker in [worker for worker in self.workers if worker.poll() is not None]:
            self.workers.remove(worker)
            self.start_worker(worker.args[-1])

    def wait_until_ready(self):
        eventually(lambda: self.api.get("/readyz").is_success)

    def worker_processes(self):
        """The Celery workers or the embedded child, and those beside them for short jobs."""
        started = [psutil.Process(each.pid) for each in (self.server, *self.workers) if each.poll() is None]
        workers = started[1:] if self.server.poll() is None else started[:]
        for parent in started:
            with suppress(psutil.NoSuchProcess):
                children = parent.children()
                workers += [each for each in children if "labelplan.server.offloaded" not in each.cmdline()]
        return workers

    def stop(self):
        processes = [process for process in (self.server, *self.workers) if process]
        for process in processes:
            process.kill()
        for process in processes:
            process.wait()


@contextmanager
def deployed(kind, folder, workers=1, **settings):
    """`embedded`; `scaled`: Postgres, Redis and Celery workers; `bucket`: those with S3 for a disk."""
    with ExitStack() as stack:
        postgres = redis = s3 = None
        if kind == "bucket":
            s3 = stack.enter_context(SeaweedFS())
            settings["storage_url"] = s3.new_url()
            settings["environment"] = settings.get("environment", {}) | s3.environment
        if kind != "embedded":
            postgres, redis = stack.enter_context(Postgres(durable=True)), stack.enter_context(Redis())
            settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
        deployment = Deployment(folder, **settings)
        deployment.postgres, deployment.redis, deployment.s3 = postgres, redis, s3
        stack.callback(deployment.stop)
        deployment.start_server()
        for _ in range(workers if redis else 0):
            deployment.start_worker()
        if workers:
            deployment.wait_until_ready()
        yield deployment
