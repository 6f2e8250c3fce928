import shutil
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select

from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.jobs.workers import seen_within
from labelplan.kit.schemas import ResponseModel
from labelplan.tables.base import now
from labelplan.tables.jobs import QUEUES, Job


class Readiness(ResponseModel):
    ready: bool
    database: bool
    broker: bool | None
    """Null where none is set."""
    storage: bool | None
    """Of the bucket; null where none is set."""
    workers: dict[str, int]
    """Live workers on each queue."""


def _live_workers(runtime: Runtime) -> dict[str, int]:
    with runtime.session() as db:
        live = seen_within(db, runtime.settings.lease_seconds)
    return {queue: sum(queue in worker.queues for worker in live) for queue in QUEUES}


def readiness(runtime: Runtime) -> Readiness:
    broker = None
    if url := runtime.settings.broker_url:
        from labelplan.jobs.broker import is_reachable

        broker = is_reachable(url.get_secret_value())
    try:
        database, workers = True, _live_workers(runtime)
    except DATABASE_DOWN:
        database, workers = False, dict.fromkeys(QUEUES, 0)
    storage = runtime.blobs.store.answers() if runtime.blobs.has_bucket else None
    ready = database and False not in (broker, storage) and workers["cpu"] > 0
    return Readiness(ready=ready, database=database, broker=broker, storage=storage, workers=workers)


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
        for queue, count in _live_workers(self.runtime).items():
            workers.add_metric([queue], count)
        yield workers
        free = shutil.disk_usage(self.runtime.settings.data_dir).free
        yield GaugeMetricFamily("labelplan_data_free_bytes", "Free space on the data disk", free)
