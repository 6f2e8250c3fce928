"""A worker process: takes jobs one at a time, and says that it is alive."""

import logging
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Event

from sqlalchemy import delete, select

from labelplan.core.db import Clock
from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.jobs import cleanup, leases
from labelplan.jobs.child import ChildWorker
from labelplan.jobs.workers import CUDA, REMEMBERED_SECONDS, installed_extras
from labelplan.kit.periodic import every
from labelplan.tables.jobs import Job, WorkerRecord
from labelplan_worker.ml.arrays import has_cuda
from labelplan_worker.runtime.attempt import Handlers
from labelplan_worker.runtime.runner import run_next

log = logging.getLogger(__name__)
_GUEST_AFTER_SECONDS = 1.0


class Worker:
    def __init__(
        self,
        runtime: Runtime,
        worker_id: str,
        queues: Sequence[str],
        handlers: Handlers,
        *,
        guest: bool = False,
    ) -> None:
        self.runtime = runtime
        extras = [*installed_extras(), *([CUDA] if "gpu" in queues and has_cuda() else [])]
        self.claimant = leases.Claimant(worker_id, list(queues), extras, guest)
        self.handlers = handlers
        self.stopping = Event()
        self._busy_since: float | None = None
        self._guests: list[ChildWorker] = []
        self._passed_over: str | None = None

    def drain(self) -> None:
        """Runs jobs until none is left to claim."""
        self._busy_since = time.monotonic()
        try:
            while not self.stopping.is_set() and run_next(
                self.runtime, self.claimant, self.handlers, self.stopping.is_set
            ):
                pass
        except Exception:
            # Python and Celery would print the message, which may quote a document.
            log.warning("could not claim or end a job", exc_info=True)
        finally:
            self._busy_since = None

    @contextmanager
    def running(self) -> Iterator[None]:
        with suppress(*DATABASE_DOWN):
            self._record_heartbeat()
        try:
            with (
                every(self.runtime.settings.lease_seconds / 4, self._record_heartbeat),
                every(0.5, self._host_guests),
                cleanup.cleaning_copies(self.runtime),
            ):
                yield
        finally:
            with suppress(*DATABASE_DOWN):
                for guest in self._guests:
                    guest.stop(crashed=False)

    def _record_heartbeat(self) -> None:
        me = self.claimant
        with self.runtime.transaction() as db:
            db.execute(delete(WorkerRecord).where(WorkerRecord.seen_at < Clock() - REMEMBERED_SECONDS))
            db.merge(
                WorkerRecord(
                    id=me.worker_id,
                    host=socket.gethostname(),
                    queues=me.queues,
                    extras=me.extras,
                    seen_at=Clock(),
                )
            )

    def _host_guests(self) -> None:
        """While one tenant's jobs hold this worker, starts a temporary one for a tenant who has none."""
        for guest in [guest for guest in self._guests if not guest.is_alive()]:
            self._guests.remove(guest)
            guest.stop(crashed=True)
        since = self._busy_since
        if since is None or time.monotonic() - since < _GUEST_AFTER_SECONDS:
            return
        if len(self._guests) >= self.runtime.settings.guest_workers:
            return
        with self.runtime.session() as db:
            waiting = db.scalar(leases.next_job(replace(self.claimant, guest=True)))
            at_work = set(db.scalars(select(Job.worker_id).where(Job.status == "running")))
        # Seen twice, so no idle worker wants it; and no guest is still starting up for it.
        if waiting and waiting == self._passed_over and all(guest.id in at_work for guest in self._guests):
            self._guests.append(ChildWorker(self.runtime, self.claimant.queues, guest=True))
        self._passed_over = waiting
