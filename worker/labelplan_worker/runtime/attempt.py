"""One run of one job: all that a handler is given."""

import secrets
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from sqlalchemy.orm import Session

from labelplan.core import blobs
from labelplan.core.db import Clock
from labelplan.core.runtime import Runtime
from labelplan.features.corpora.snapshot import Snapshot, open_snapshot
from labelplan.jobs import leases
from labelplan.jobs.params import JobParams
from labelplan.loadfiles.faults import Faults
from labelplan.tables.base import OfCorpus
from labelplan.tables.jobs import FAULTS_FILE, Job
from labelplan_worker.ml.features import Progress

ParamsT = TypeVar("ParamsT", bound=JobParams)
Handlers = Mapping[str, str]
"""For each job kind, the module that has its `run`."""
Finish = Callable[[Session], str | None]
"""What a handler returns. It writes the result and gives its URL, inside the transaction that marks the job
as succeeded. It must be quick, and it runs again if the database drops that transaction."""


def storing(result: OfCorpus, url: str) -> Finish:
    def finish(db: Session) -> str:
        db.add(result)
        return url

    return finish


class Cancelled(BaseException):
    """This attempt no longer holds the job: it was cancelled, deleted or taken back. No kernel catches it."""


class StartAgain(BaseException):
    """The job goes back to the queue: its worker is stopping, or what it read has changed meanwhile."""


class Attempt:
    def __init__(
        self,
        runtime: Runtime,
        job: Job,
        claimant: leases.Claimant,
        handlers: Handlers,
        stopping: Callable[[], bool],
    ) -> None:
        self.runtime = runtime
        self.settings = runtime.settings
        self.record = job
        self.claimant = claimant
        self.handlers = handlers
        self.stopping = stopping
        self.id, self.tenant, self.corpus_id = job.id, job.tenant, job.corpus_id
        self.inputs = runtime.blobs.inputs(job.corpus_id, job.id)
        """The files given to `jobs.submit`."""
        self.progress = self._reported = job.progress
        self._held = True

    def params(self, model: type[ParamsT]) -> ParamsT:
        return model.model_validate(self.record.params)

    @property
    def cache(self) -> Path:
        return self.runtime.blobs.cache(self.corpus_id)

    @cached_property
    def scratch(self) -> Path:
        """A folder that goes when this attempt ends."""
        return _made(self.runtime.blobs.scratch(self.corpus_id, self.id, self.record.attempt))

    @cached_property
    def outputs(self) -> Path:
        """A folder that is flushed and kept if the job succeeds. If it fails, only `faults.csv` stays."""
        return _made(self.runtime.blobs.outputs(self.corpus_id, self.id, self.record.attempt))

    def stored_path(self, output: Path) -> str:
        """How the database names a file in `outputs`: within `blobs.folder(corpus_id)`."""
        return str(output.relative_to(self.runtime.blobs.folder(self.corpus_id)))

    def keep_faults(self, faults: Faults) -> str:
        """Returns the URL at which they download."""
        faults.save(self.outputs / FAULTS_FILE)
        return f"/v1/jobs/{self.id}/faults"

    @cached_property
    def device(self) -> str | None:
        """`cuda` for a job of the GPU queue on a worker that has one; None is numpy on the CPU."""
        if self.record.queue != "gpu":
            return None
        import torch

        return "cuda" if torch.cuda.is_available() else None

    def read(self) -> Session:
        """For `with job.read() as db:`. Keep it short, and write only in the `Finish`."""
        return self.runtime.session()

    def snapshot(self, version: int) -> Snapshot:
        with self.read() as db:
            return open_snapshot(db, self.runtime.blobs, self.corpus_id, version)

    def stage(self, name: str) -> Progress:
        """Begin a stage. This and the function that it returns are where an interruption is noticed."""

        def report(done: int, total: int) -> None:
            if not self._held:
                raise Cancelled
            if self.stopping():
                raise StartAgain
            self.progress = {"stage": name, "done": int(done), "total": int(total)}

        report(0, 0)
        return report

    def cached(self, name: str, build: Callable[[Path], object]) -> Path:
        """The cache's folder `name`. If it is missing, `build` fills an empty one, which appears whole."""
        entry = self.cache / name
        if not entry.exists():
            draft = _made(self.scratch / secrets.token_hex(8))
            build(draft)
            blobs.make_durable(draft)
            _made(entry.parent)
            try:
                draft.rename(entry)
            except OSError:
                # Another worker may have built the same entry meanwhile.
                if not entry.exists():
                    raise
        return entry

    def heartbeat(self, *, renew: bool) -> None:
        """Called from the runner's thread."""
        progress = self.progress
        if renew or progress != self._reported:
            with self.runtime.transaction() as db:
                lease_ends = Clock() + self.settings.lease_seconds
                self._held = leases.write(db, self.record, lease_ends=lease_ends, progress=progress)
            self._reported = progress
        else:
            with self.read() as db:
                self._held = leases.is_held(db, self.record)


def _made(folder: Path) -> Path:
    # Never with parents: after a deletion this must fail.
    folder.mkdir(exist_ok=True)
    return folder
