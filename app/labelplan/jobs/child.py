"""A worker in a child process. Its standard input carries wake-ups, and closes when the parent dies."""

import os
import secrets
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from labelplan.core.runtime import Runtime
from labelplan.jobs import leases
from labelplan.tables.jobs import Job


def new_worker_id() -> str:
    return f"worker_{secrets.token_hex(8)}"


class ChildWorker:
    def __init__(self, runtime: Runtime, queues: Sequence[str], *, guest: bool = False) -> None:
        self.runtime = runtime
        self.id = new_worker_id()
        role = "guest" if guest else "resident"
        self._process = subprocess.Popen(
            # -P: a folder named `alembic` or `app` where the user stands must not shadow a library.
            [sys.executable, "-P", "-m", "labelplan_worker.polling", self.id, role, *queues],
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
