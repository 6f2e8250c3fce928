"""A worker process: takes jobs one at a time, and says that it is alive."""

import logging
import os
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Event

from sqlalchemy import delete

from labelplan.core.db import Clock
from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.jobs import cleanup, leases
from labelplan.jobs.workers import CUDA, REMEMBERED_SECONDS, installed_extras
from labelplan.kit.logs import facts
from labelplan.kit.periodic import every
from labelplan.tables.jobs import WorkerRecord
from labelplan_worker.ml import cuda
from labelplan_worker.runtime.attempt import Handlers
from labelplan_worker.runtime.runner import DeviceLost, run_next

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        runtime: Runtime,
        worker_id: str,
        queues: Sequence[str],
        handlers: Handlers,
        *,
        short_only: bool = False,
    ) -> None:
        self.runtime = runtime
        self.handlers = handlers
        self.stopping = Event()
        self._gpu = cuda.try_device() if "gpu" in queues else None
        extras = list(installed_extras())
        if self._gpu:
            level = logging.ERROR if self._gpu.status == "unusable" else logging.INFO
            log.log(level, "tried the GPU", extra=facts(worker=worker_id, **self._gpu._asdict()))
            if self._gpu.status == "ready" and "neural" in extras:
                extras.append(CUDA)
        self.claimant = leases.Claimant(worker_id, list(queues), extras, short_only)

    def drain(self) -> None:
        """Runs jobs until none is left to claim."""
        try:
            while not self.stopping.is_set() and run_next(
                self.runtime, self.claimant, self.handlers, self.stopping.is_set
            ):
                pass
        except DeviceLost:
            log.error("the GPU no longer answers; exiting, so that a new process can start")
            # An orderly exit would wait on the broken device.
            os._exit(os.EX_SOFTWARE)
        except Exception:
            # Python and Celery would print the message, which may quote a document.
            log.warning("could not claim or end a job", exc_info=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        if self.claimant.short_only:
            # Loading its libraries takes many times as long as a batch.
            import_module(self.handlers["batch"])
        with suppress(*DATABASE_DOWN):
            self._record_heartbeat()
        with (
            every(self.runtime.settings.lease_seconds / 4, self._record_heartbeat),
            cleanup.cleaning_copies(self.runtime),
        ):
            yield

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
                    short_only=me.short_only,
                    gpu=self._gpu._asdict() if self._gpu else None,
                    seen_at=Clock(),
                )
            )
