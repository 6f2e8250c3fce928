"""Long polls. However many clients wait, they share one query and hold no thread or connection."""

import asyncio
import time
from contextlib import suppress

from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from labelplan.core.failures import DATABASE_DOWN
from labelplan.core.runtime import Runtime
from labelplan.tables.jobs import OPEN, Job

_MIN_INTERVAL = 0.01
_MAX_INTERVAL = 0.1
_IDS_PER_QUERY = 5000


class Watcher:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.closing = False
        """Set when the server is asked to stop, so that waiting clients do not hold it up."""
        self._waiting: dict[asyncio.Event, str] = {}
        self._newest_wait = 0.0
        self._task: asyncio.Task[None] | None = None

    async def wait(self, job_id: str, seconds: float) -> None:
        ended = asyncio.Event()
        self._waiting[ended] = job_id
        self._newest_wait = time.monotonic()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._watch())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), seconds)
        finally:
            del self._waiting[ended]

    async def _watch(self) -> None:
        while self._waiting:
            # Most jobs are short, so look often at first.
            await asyncio.sleep(
                min(_MAX_INTERVAL, _MIN_INTERVAL + (time.monotonic() - self._newest_wait) / 20)
            )
            waiting = dict(self._waiting)
            with suppress(*DATABASE_DOWN):
                still_open = await run_in_threadpool(self._open_among, list(set(waiting.values())))
                for ended, job_id in waiting.items():
                    if self.closing or job_id not in still_open:
                        ended.set()

    def _open_among(self, job_ids: list[str]) -> set[str]:
        found: set[str] = set()
        with self.runtime.engine.connect() as connection:
            for start in range(0, len(job_ids), _IDS_PER_QUERY):
                some = Job.id.in_(job_ids[start : start + _IDS_PER_QUERY])
                found.update(connection.scalars(select(Job.id).where(some, Job.status.in_(OPEN))))
        return found
