"""Which workers there are, and what they can run."""

from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.call import Call
from labelplan.core.db import Clock
from labelplan.jobs.schemas import GpuReport
from labelplan.tables.jobs import WorkerRecord

REMEMBERED_SECONDS = 3600
"""A worker that is restarting should not make the service refuse its methods."""
CUDA = "cuda"
"""Stands among the extras of a worker that has a GPU."""
_EXTRAS = {"neural": "sentence_transformers", "umap": "umap"}


@cache
def installed_extras() -> list[str]:
    return [extra for extra, module in _EXTRAS.items() if find_spec(module)]


def seen_within(db: Session, seconds: float) -> Sequence[WorkerRecord]:
    return db.scalars(select(WorkerRecord).where(WorkerRecord.seen_at > Clock() - seconds)).all()


def general_workers(db: Session, seconds: float) -> list[WorkerRecord]:
    """The live ones, less those that stand beside them for short jobs."""
    return [each for each in seen_within(db, seconds) if not each.short_only]


def gpus(workers: Sequence[WorkerRecord]) -> list[GpuReport]:
    return [GpuReport.model_validate(each.gpu) for each in workers if each.gpu]


def has_gpu(call: Call) -> bool:
    """Whether a live worker of the `gpu` queue has one."""
    live = general_workers(call.db, call.settings.lease_seconds)
    return any("gpu" in each.queues and CUDA in each.extras for each in live)


def why_unavailable(call: Call, queue: str, extra: str | None) -> str | None:
    """Returns None if some worker can run such a job."""
    if extra is None:
        return None
    install = f'run `pip install ".[{extra}]"` (or `make install-all`) in the checkout'
    if call.settings.broker_url is None:
        return (
            None if extra in installed_extras() else f"It needs the `{extra}` extra: {install}, then restart."
        )
    if any(
        queue in each.queues and extra in each.extras for each in seen_within(call.db, REMEMBERED_SECONDS)
    ):
        return None
    return f"No worker on the `{queue}` queue has the `{extra}` extra: {install}, then `labelplan worker`."
