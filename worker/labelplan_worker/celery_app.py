"""A worker that Celery wakes: the process that `labelplan worker` becomes, or its child for short jobs."""

import sys
from contextlib import ExitStack

from celery import signals

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.jobs.broker import WAKE_TASK, Publisher, celery_app, short_queue
from labelplan.jobs.child import SHORT, follow_parent
from labelplan.jobs.supervisor import supervised
from labelplan.kit import logs
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.ml import cuda
from labelplan_worker.runtime.worker import Worker


def main(worker_id: str, role: str, *queues: str) -> None:
    settings = Settings()
    logs.configure(settings.log_level)
    runtime = Runtime(settings)
    with ExitStack() as running:
        if role == SHORT:
            follow_parent(lambda: None)
        else:
            if "gpu" in queues:
                running.enter_context(cuda.own_card(settings.data_dir / "gpus"))
            if settings.short_worker:
                running.enter_context(supervised(runtime, SHORT, queues))
        _listen(Worker(runtime, worker_id, queues, HANDLERS, short_only=role == SHORT))


def _listen(worker: Worker) -> None:
    broker_url, claimant = worker.runtime.settings.broker_url, worker.claimant
    assert broker_url
    app = celery_app(broker_url.get_secret_value())
    worker.runtime.wake = Publisher(broker_url.get_secret_value()).wake

    def wake() -> None:
        worker.drain()

    app.task(name=WAKE_TASK)(wake)
    # With a receiver here, Celery leaves logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: worker.stopping.set(), weak=False)
    queues = map(short_queue, claimant.queues) if claimant.short_only else claimant.queues
    # The solo pool: CUDA does not survive a fork, and a prefork child may not start processes.
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    with worker.running():
        app.worker_main(["--quiet", "worker", f"--queues={','.join(queues)}", *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
