"""A worker in a child process. Its standard input carries wake-ups, and closes when the parent dies."""

import os
import secrets
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread

from sqlalchemy import delete

from labelplan.core.runtime import Runtime
from labelplan.jobs import leases
from labelplan.tables.jobs import Job, WorkerRecord

GENERAL, SHORT = "general", "short"
"""A worker's role: it takes any job, or only short ones."""


def new_worker_id() -> str:
    return f"worker_{secrets.token_hex(8)}"


def follow_parent(on_wake: Callable[[], object]) -> None:
    """This is the child's end of the pipe."""

    def follow() -> None:
        while os.read(sys.stdin.fileno(), 4096):
            on_wake()
        os._exit(0)

    Thread(target=follow, daemon=True).start()


class ChildWorker:
    def __init__(self, runtime: Runtime, role: str, queues: Sequence[str]) -> None:
        self.runtime = runtime
        self.id = new_worker_id()
        program = "celery_app" if runtime.settings.broker_url else "polling"
        self._process = subprocess.Popen(
            # -P: a folder named `alembic` or `app` where the user stands must not shadow a library.
            [sys.executable, "-P", "-m", f"labelplan_worker.{program}", self.id, role, *queues],
            env={**os.environ, **runtime.settings.as_environment()},
            stdin=subprocess.PIPE,
            bufsize=0,
            # Ctrl-C is for the parent, which then stops the child in good order.
            start_new_session=True,
        )
        assert self._process.stdin
        self._pipe = self._process.stdin
        os.set_blocking(self._pipe.fileno(), False)

    def wake(self) -> None:
        with suppress(OSError, ValueError):
            self._pipe.write(b".")

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def stop(self, *, crashed: bool) -> None:
        """Killing is safe at any moment. Its job goes back to the queue without waiting out the lease."""
        self._process.kill()
        self._process.wait()
        self._pipe.close()
        leases.take_back(self.runtime, Job.worker_id == self.id, crashed=crashed)
        with self.runtime.transaction() as db:
            db.execute(delete(WorkerRecord).where(WorkerRecord.id == self.id))
