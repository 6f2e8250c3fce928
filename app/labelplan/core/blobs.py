"""The data folder. All files of a corpus lie under `corpora/<id>/`:

    inputs/<job>/             an upload, until its job ends
    scratch/<job>-<attempt>/  working files, until the attempt ends
    outputs/<job>-<attempt>/  immutable once the job has succeeded; the database names them
    cache/                    anything that can be computed again

Only `create` makes a corpus's folder, so a job that outlives a deletion cannot bring files back.
"""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

AREAS = ("inputs", "scratch", "outputs", "cache")


class Blobs:
    def __init__(self, root: Path) -> None:
        self.corpora = root / "corpora"
        self.trash = root / "trash"
        self.spool = root / "spool"
        for folder in (root, self.corpora, self.trash, self.spool):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def folder(self, corpus_id: str) -> Path:
        return self.corpora / corpus_id

    def area(self, corpus_id: str, name: str) -> Path:
        """Makes the area again if it is gone, since many ways of copying drop empty folders."""
        area = self.folder(corpus_id) / name
        with suppress(OSError):
            area.mkdir()
        return area

    def inputs(self, corpus_id: str, job_id: str) -> Path:
        return self.area(corpus_id, "inputs") / job_id

    def scratch(self, corpus_id: str, job_id: str, attempt: int) -> Path:
        return self.area(corpus_id, "scratch") / f"{job_id}-{attempt}"

    def outputs(self, corpus_id: str, job_id: str, attempt: int) -> Path:
        return self.area(corpus_id, "outputs") / f"{job_id}-{attempt}"

    def cache(self, corpus_id: str) -> Path:
        return self.area(corpus_id, "cache")

    def create(self, corpus_id: str) -> None:
        for area in AREAS:
            (self.folder(corpus_id) / area).mkdir(parents=True, exist_ok=True)
        make_durable(self.folder(corpus_id))

    def temporary_file(self) -> IO[bytes]:
        """It goes when it is closed or its process dies. On Linux `store_inputs` can name it instead."""
        try:
            return os.fdopen(os.open(self.spool, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
        except (AttributeError, OSError):
            return tempfile.TemporaryFile(dir=self.spool)

    def store_inputs(self, corpus_id: str, job_id: str, files: Mapping[str, IO[bytes]]) -> None:
        folder = self.inputs(corpus_id, job_id)
        folder.mkdir()
        for name, source in files.items():
            source.seek(0)
            source.flush()
            try:
                _link(source, folder / name)
            except OSError:
                with (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target, 2**20)
        make_durable(folder)

    def delete(self, corpus_id: str) -> None:
        # Renamed first, so that a running job's next write fails instead of racing the removal.
        with suppress(FileNotFoundError):
            self.folder(corpus_id).rename(self.trash / corpus_id)
        remove(self.trash / corpus_id)


def _link(file: IO[bytes], name: Path) -> None:
    # Naming a descriptor makes Python call `linkat`, which alone follows the link in /proc.
    os.link(f"/proc/self/fd/{file.fileno()}", name, src_dir_fd=file.fileno())


def make_durable(path: Path) -> None:
    """Flushes a file or a whole folder, and its name, to the disk."""
    for each in (*path.rglob("*"), path, path.parent):
        descriptor = os.open(each, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> None:
    """Removes a file or a folder. Whatever cannot be removed now is left to the sweeper."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
