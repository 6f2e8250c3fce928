import shutil
from collections.abc import Iterator, Sequence

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.jobs.workers import general_workers, gpus
from labelplan.kit.schemas import ResponseModel
from labelplan.tables.base import now
from labelplan.tables.jobs import QUEUES, Job, WorkerRecord


class Readiness(ResponseModel):
    ready: bool
    database: bool
    broker: bool | None
    """Null where none is set."""
    storage: bool | None
    """Of the bucket; null where none is set."""
    workers: dict[str, int]
    """Live workers on each queue."""
    gpus: dict[str, int]
    """How many of them found a GPU `ready`, and how many an `unusable` one."""


def _live_workers(runtime: Runtime) -> list[WorkerRecord]:
    with runtime.session() as db:
        return general_workers(db, runtime.settings.lease_seconds)


def _by_queue(live: Sequence[WorkerRecord]) -> dict[str, int]:
    return {queue: sum(queue in worker.queues for worker in live) for queue in QUEUES}


def _by_gpu(live: Sequence[WorkerRecord]) -> dict[str, int]:
    found = [each.status for each in gpus(live)]
    return {"ready": found.count("ready"), "unusable": found.count("unusable")}


def readiness(runtime: Runtime) -> Readiness:
    broker = None
    if url := runtime.settings.broker_url:
        from labelplan.jobs.broker import is_reachable

        broker = is_reachable(url.get_secret_value())
    try:
        database, live = True, _live_workers(runtime)
    except DATABASE_DOWN:
        database, live = False, []
    workers = _by_queue(live)
    storage = runtime.blobs.store.answers() if runtime.blobs.has_bucket else None
    ready = database and False not in (broker, storage) and workers["cpu"] > 0
    return Readiness(
        ready=ready, database=database, broker=broker, storage=storage, workers=workers, gpus=_by_gpu(live)
    )


class StateCollector(Collector):
    """Read from the database at each scrape, so that they cover every process."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime

    def collect(self) -> Iterator[GaugeMetricFamily]:
        jobs = GaugeMetricFamily("labelplan_jobs", "Jobs of existing corpora", labels=["kind", "status"])
        counts = select(Job.kind, Job.status, func.count()).group_by(Job.kind, Job.status)
        with self.runtime.session() as db:
            for kind, status, count in db.execute(counts):
                jobs.add_metric([kind, status], count)
            oldest = db.scalar(select(func.min(Job.created_at)).where(Job.status == "queued"))
        yield jobs
        waited = (now() - oldest).total_seconds() if oldest else 0
        yield GaugeMetricFamily("labelplan_queue_wait_seconds", "Age of the oldest queued job", waited)
        workers = GaugeMetricFamily("labelplan_workers", "Live workers", labels=["queue"])
        for queue, count in _by_queue(_live_workers(self.runtime)).items():
            workers.add_metric([queue], count)
        yield workers
        free = shutil.disk_usage(self.runtime.settings.data_dir).free
        yield GaugeMetricFamily("labelplan_data_free_bytes", "Free space on the data disk", free)
