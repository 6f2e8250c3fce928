"""The API's background tasks, which repair whatever a crash or a lost message left undone."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select

from labelplan.core.db import Clock
from labelplan.core.runtime import Runtime
from labelplan.jobs import cleanup, leases
from labelplan.kit.periodic import every
from labelplan.tables.jobs import Job

_MAX_WAKES = 8
_QUEUED = select(Job.queue, func.count()).where(Job.status == "queued").group_by(Job.queue)


def sweep(runtime: Runtime) -> None:
    leases.take_back(runtime, Job.lease_ends < Clock(), crashed=True)
    leases.drop_orphaned_subjobs(runtime)
    with runtime.session() as db:
        counts = db.execute(_QUEUED).all()
    for queue, count in counts:
        for _ in range(min(count, _MAX_WAKES)):
            runtime.wake(queue)


@contextmanager
def sweeping(runtime: Runtime) -> Iterator[None]:
    settings = runtime.settings
    cleanup.restore_empty_corpora(runtime)
    with (
        every(min(2, settings.lease_seconds / 4), lambda: sweep(runtime)),
        every(settings.stray_seconds / 4, lambda: cleanup.clean_up_all(runtime)),
        cleanup.cleaning_copies(runtime),
    ):
        yield
