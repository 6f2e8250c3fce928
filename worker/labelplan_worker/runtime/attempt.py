"""One run of one job: all that a handler is given."""

import secrets
import time
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from sqlalchemy.orm import Session

from labelplan.core.db import Clock
from labelplan.core.discards import cache_name
from labelplan.core.runtime import Runtime
from labelplan.core.stores import make_durable
from labelplan.errors import LabelplanError
from labelplan.features.corpora.snapshot import Snapshot, open_snapshot
from labelplan.jobs import leases
from labelplan.jobs.params import JobParams
from labelplan.jobs.workers import CUDA
from labelplan.loadfiles.faults import Faults
from labelplan.tables.base import OfCorpus
from labelplan.tables.jobs import FAULTS_FILE, Job
from labelplan_worker.ml.features import Progress

# Files are stored in the order of their names, so this one marks an entry as whole.
_LAST_FILE = "zz-whole"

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


class NotShort(BaseException):
    """The job goes back to the queue as a long one, since its worker takes only short ones."""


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
        self.progress = self._reported = job.progress
        self.began = time.monotonic()
        self._held = True
        self._cache_name = "cache"

    def params(self, model: type[ParamsT]) -> ParamsT:
        return model.model_validate(self.record.params)

    def begin(self) -> None:
        """Settles on a cache before any text is read, so that removed text cannot reach a later one."""
        with self.read() as db:
            self._cache_name = cache_name(db, self.corpus_id)
        # A removal takes this folder from the attempts that it overtakes, and then they can cache nothing.
        _made(self.scratch)

    @property
    def cache(self) -> Path:
        """This machine's cache of the corpus."""
        return self.runtime.blobs.area(self.corpus_id, self._cache_name)

    @cached_property
    def inputs(self) -> Path:
        """The files given to `jobs.submit`."""
        folder = self.runtime.blobs.fetch(self.runtime.blobs.inputs(self.corpus_id, self.id))
        if not folder.exists():
            raise LabelplanError(
                "The worker cannot find the upload. The operator must give every worker the service's "
                "LABELPLAN_STORAGE_URL, or none if it has none."
            )
        return folder

    @cached_property
    def scratch(self) -> Path:
        """A folder that goes when this attempt ends."""
        return _made(self.runtime.blobs.scratch(self.corpus_id, self.id, self.record.attempt))

    @cached_property
    def outputs(self) -> Path:
        """A folder that is stored if the job succeeds. If it fails, only `faults.csv` stays."""
        return _made(self.runtime.blobs.outputs(self.corpus_id, self.id, self.record.attempt))

    @property
    def has_outputs(self) -> bool:
        return "outputs" in vars(self)

    def store_outputs(self) -> None:
        """The runner calls this before the `Finish`."""
        if self.has_outputs:
            self.runtime.blobs.keep(self.outputs)

    def stored_path(self, output: Path) -> str:
        """How the database names a file in `outputs`, for `blobs.file`."""
        return str(output.relative_to(self.runtime.blobs.folder(self.corpus_id)))

    def keep_faults(self, faults: Faults) -> str:
        """Returns the URL at which they download."""
        faults.save(self.outputs / FAULTS_FILE)
        return f"/v1/jobs/{self.id}/faults"

    @property
    def device(self) -> str | None:
        """`cuda` for a job of the GPU queue on a worker that has one; None is numpy on the CPU."""
        return "cuda" if self.record.queue == "gpu" and CUDA in self.claimant.extras else None

    def expect_long_work(self) -> None:
        """Call this before work of more than a few seconds that `labelplan.jobs.short` cannot foresee."""
        if self.claimant.short_only:
            raise NotShort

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

    def cached(self, name: str, build: Callable[[Path], object], *, shared: bool = False) -> Path:
        """The cache's folder `name`. If it is missing, `build` fills an empty one, which appears whole.

        Other machines can get a `shared` entry, through the method of that name.
        """
        entry = self.cache / name
        if not entry.exists():
            draft = _made(self.scratch / secrets.token_hex(8))
            build(draft)
            if shared:
                (draft / _LAST_FILE).touch()
                self.runtime.blobs.keep(draft, entry)
            else:
                make_durable(draft)
            _made(entry.parent)
            try:
                draft.rename(entry)
            except OSError:
                # Another worker may have built the same entry meanwhile.
                if not entry.exists():
                    raise
        return entry

    def shared(self, name: str) -> Path:
        """The cache's folder `name`, with every entry that any machine has shared in it."""
        blobs, folder = self.runtime.blobs, self.cache / name
        entries: dict[str, list[str]] = {}
        for key in blobs.store.files(blobs.key(folder)):
            entries.setdefault(key.split("/")[-2], []).append(key)

        def download(keys: list[str], draft: Path) -> None:
            for key in keys:
                with (draft / key.rpartition("/")[2]).open("wb") as copy:
                    copy.writelines(blobs.store.read(key))

        for entry, keys in entries.items():
            if blobs.key(folder / entry / _LAST_FILE) in keys:
                self.cached(f"{name}/{entry}", partial(download, keys))
        return folder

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
