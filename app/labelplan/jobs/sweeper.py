"""The API's background tasks, which repair whatever a crash or a lost message left undone."""

import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count

from sqlalchemy import func, select

from labelplan.core import usage
from labelplan.core.db import Clock
from labelplan.core.runtime import Runtime
from labelplan.errors import StorageDown
from labelplan.jobs import cleanup, leases
from labelplan.kit.periodic import every
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import Job

_MAX_WAKES = 8
_QUEUED = select(Job.queue, func.count()).where(Job.status == "queued").group_by(Job.queue)


def sweep(runtime: Runtime) -> None:
    leases.take_back(runtime, Job.lease_ends < Clock(), crashed=True)
    leases.drop_orphaned_subjobs(runtime)
    with runtime.session() as db:
        counts = db.execute(_QUEUED).all()
    for queue, jobs in counts:
        for _ in range(min(jobs, _MAX_WAKES)):
            runtime.wake(queue)


def _measure_corpora(runtime: Runtime) -> None:
    """A migration cannot read files, so it leaves the sizes at 0."""
    with runtime.session() as db:
        unmeasured = db.scalars(select(Corpus.id).where(Corpus.size_bytes == 0, Corpus.version > 0)).all()
    with suppress(StorageDown):
        for corpus_id in unmeasured:
            sizes = usage.file_sizes(runtime.blobs, corpus_id)
            with runtime.transaction(corpus_id) as db:
                usage.measure(db, corpus_id, sizes)


@contextmanager
def sweeping(runtime: Runtime) -> Iterator[None]:
    settings = runtime.settings
    cleanup.restore_empty_corpora(runtime)
    _measure_corpora(runtime)
    # A service that restarts often must not always begin with the same corpora.
    turns = count(random.randrange(2**20))
    with (
        every(min(2, settings.lease_seconds / 4), lambda: sweep(runtime)),
        every(settings.stray_seconds / 4, lambda: cleanup.clean_up_all(runtime, next(turns))),
        cleanup.cleaning_copies(runtime),
    ):
        yield
