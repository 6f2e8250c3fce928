"""Keeps child workers alive."""

import fcntl
import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock

from sqlalchemy import true

from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.errors import Conflict
from labelplan.jobs import leases
from labelplan.jobs.child import GENERAL, SHORT, ChildWorker
from labelplan.jobs.workers import seen_within
from labelplan.kit.periodic import every
from labelplan.tables.jobs import QUEUES

log = logging.getLogger(__name__)
_START_SECONDS = 60


class Supervisor:
    def __init__(self, runtime: Runtime, role: str, queues: Sequence[str]) -> None:
        self.runtime = runtime
        self._role = role
        self._queues = queues
        self._lock = Lock()
        self._stopped = False
        self._start()

    def _start(self) -> None:
        self._child = ChildWorker(self.runtime, self._role, self._queues)
        self._hung_after = time.monotonic() + _START_SECONDS

    def wake(self) -> None:
        self._child.wake()

    def restart_if_gone(self) -> None:
        with self._lock:
            if self._stopped or (self._child.is_alive() and time.monotonic() < self._hung_after):
                return
            log.warning("the worker died or hung; starting another")
            try:
                self._child.stop(crashed=True)
            finally:
                self._start()

    def listen_for_heartbeat(self) -> None:
        """This has a thread of its own, since a frozen child that holds SQLite's lock blocks it."""
        lease = self.runtime.settings.lease_seconds
        with self.runtime.session() as db:
            if any(worker.id == self._child.id for worker in seen_within(db, lease)):
                self._hung_after = time.monotonic() + 2 * lease

    def stop(self) -> None:
        with self._lock, suppress(*DATABASE_DOWN):
            self._stopped = True
            self._child.stop(crashed=False)


@contextmanager
def supervised(runtime: Runtime, role: str, queues: Sequence[str]) -> Iterator[Supervisor]:
    supervisor = Supervisor(runtime, role, queues)
    try:
        with (
            every(0.25, supervisor.restart_if_gone),
            every(runtime.settings.lease_seconds / 4, supervisor.listen_for_heartbeat),
        ):
            yield supervisor
    finally:
        supervisor.stop()


@contextmanager
def embedded_worker(runtime: Runtime) -> Iterator[None]:
    with (runtime.settings.data_dir / "service.lock").open("w") as claim, ExitStack() as running:
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Conflict(
                "Another service uses this data folder. Stop it, or choose another --data-dir."
            ) from None
        # With the folder ours alone, whatever is marked as running died with the last service.
        leases.take_back(runtime, true(), crashed=True)
        roles = [SHORT, GENERAL] if runtime.settings.short_worker else [GENERAL]
        supervisors = [running.enter_context(supervised(runtime, role, QUEUES)) for role in roles]

        def wake(queue: str) -> None:
            for supervisor in supervisors:
                supervisor.wake()

        runtime.wake = wake
        yield
