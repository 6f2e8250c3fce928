"""The process that `labelplan.jobs.child` starts: the embedded worker, or a guest."""

import os
import sys
from threading import Event, Thread

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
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


def _follow_parent(woken: Event) -> None:
    while os.read(sys.stdin.fileno(), 4096):
        woken.set()
    os._exit(0)


def main(worker_id: str, role: str, *queues: str) -> None:
    settings = Settings()
    logs.configure(settings.log_level)
    woken = Event()
    Thread(target=_follow_parent, args=(woken,), daemon=True).start()
    worker = Worker(Runtime(settings), worker_id, queues, HANDLERS, guest=role == "guest")
    if role == "guest":
        worker.drain()
    else:
        poll(worker, woken)


if __name__ == "__main__":
    main(*sys.argv[1:])
