"""An API and workers that share a database and a bucket, and no folder."""

import secrets
from contextlib import contextmanager

from labelplan.core.runtime import Runtime
from labelplan.jobs.leases import Claimant, next_job
from labelplan.jobs.workers import installed_extras
from labelplan.kit.periodic import every
from labelplan.tables.jobs import QUEUES
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.runtime.runner import run_next
from tests.support.inprocess import running_service

CLAIMANT = Claimant("worker_test", QUEUES, installed_extras())


@contextmanager
def api_machine(folder, storage_url, **settings):
    """No job runs until a test starts a worker."""
    settings = {"database_url": f"sqlite:///{folder}/shared.db", "storage_url": storage_url, **settings}
    with running_service(folder / "api", work=False, **settings) as service:
        yield service


def new_machine(service):
    folder = service.runtime.settings.data_dir.with_name(f"worker-{secrets.token_hex(4)}")
    return Runtime(service.runtime.settings.model_copy(update={"data_dir": folder}))


def run_job(runtime):
    return run_next(runtime, CLAIMANT, HANDLERS, lambda: False)


def working(runtime):
    return every(0.02, lambda: run_job(runtime))


def working_from_nothing(service):
    """Each job runs on a machine that has never seen a file."""

    def work():
        with service.runtime.session() as db:
            is_waiting = db.scalar(next_job(CLAIMANT))
        if is_waiting:
            machine = new_machine(service)
            run_job(machine)
            machine.engine.dispose()

    return every(0.02, work)
