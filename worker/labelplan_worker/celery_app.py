"""The process that `labelplan worker` becomes."""

import sys

from celery import signals

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.jobs.broker import WAKE_TASK, celery_app
from labelplan.jobs.child import new_worker_id
from labelplan.kit import logs
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.worker import Worker


def main(*queues: str) -> None:
    settings = Settings()
    assert settings.broker_url
    logs.configure(settings.log_level)
    worker = Worker(Runtime(settings), new_worker_id(), queues, HANDLERS)
    app = celery_app(settings.broker_url.get_secret_value())

    def wake() -> None:
        worker.drain()

    app.task(name=WAKE_TASK)(wake)
    # With a receiver here, Celery leaves logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: worker.stopping.set(), weak=False)
    # The solo pool: CUDA does not survive a fork, and a prefork child may not start processes.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    with worker.running():
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
