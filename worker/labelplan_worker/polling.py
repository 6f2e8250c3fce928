"""A worker that its parent wakes: a child process of the embedded service."""

import sys
from threading import Event

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.jobs.child import SHORT, follow_parent
from labelplan.kit import logs
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.worker import Worker

_POLL_SECONDS = 1.0


def poll(worker: Worker, woken: Event) -> None:
    with worker.running():
        while not worker.stopping.is_set():
            woken.clear()
            worker.drain()
            woken.wait(_POLL_SECONDS)


def main(worker_id: str, role: str, *queues: str) -> None:
    settings = Settings()
    logs.configure(settings.log_level)
    woken = Event()
    follow_parent(woken.set)
    poll(Worker(Runtime(settings), worker_id, queues, HANDLERS, short_only=role == SHORT), woken)


if __name__ == "__main__":
    main(*sys.argv[1:])
