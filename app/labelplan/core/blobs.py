"""The files of corpora. All those of one lie under `corpora/<id>/`:

    inputs/<job>/             an upload, until its job ends
    scratch/<job>-<attempt>/  working files, until the attempt ends
    outputs/<job>-<attempt>/  immutable once the job has succeeded; the database names them
    cache/                    anything that can be computed again

Code works on local files. By default those are the store itself; with a bucket they are copies of it.
In the default store only `create` makes a corpus's folder, so a job that outlives a deletion cannot bring
files back. In a bucket it can, until the runner or the sweeper removes them.
"""

import os
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import IO

from labelplan.core.stores import Bucket, Folder, Store, make_durable, remove
from labelplan.errors import Conflict, NotStored
from labelplan.kit.periodic import every


class Blobs:
    def __init__(self, root: Path, storage_url: str | None = None, stray_seconds: float = 120) -> None:
        if storage_url and any((root / "corpora").glob("*/*")):
            raise Conflict(
                f"{root} holds corpora that are not in the bucket. To move them, make a backup without "
                "LABELPLAN_STORAGE_URL, and restore it with that set, into a new data folder and database."
            )
        # Copies are evicted, so they must never be taken for the files of a deployment without a bucket.
        self.corpora = root / ("copies" if storage_url else "corpora")
        self.trash = root / "trash"
        self.spool = root / "spool"
        for folder in (root, self.corpora, self.trash, self.spool):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._stray_seconds = stray_seconds
        self.local = Folder(self.corpora)
        self.store: Store = Bucket(f"{storage_url}/corpora") if storage_url else self.local
        self.has_bucket = self.store is not self.local
        self.stores = [self.local, self.store] if self.has_bucket else [self.store]

    def folder(self, corpus_id: str) -> Path:
        """The corpus's local folder. To read a stored file, use `file`."""
        folder = self.corpora / corpus_id
        if self.has_bucket:
            folder.mkdir(exist_ok=True)
            # The time of last use, for eviction.
            os.utime(folder)
        return folder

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

    def key(self, path: Path) -> str:
        """The store's name for a local path."""
        return path.relative_to(self.corpora).as_posix()

    def file(self, corpus_id: str, path: str) -> Path:
        """Returns a stored file, by its path within the corpus, on the local disk."""
        if path.startswith("/") or ".." in path.split("/"):
            raise FileNotFoundError("The path leaves the corpus's folder.")
        file = self.folder(corpus_id) / path
        if not file.exists():
            draft = self.area(corpus_id, "scratch") / secrets.token_hex(8)
            try:
                draft.mkdir()
                with (draft / "copy").open("wb") as copy:
                    copy.writelines(self.store.read(self.key(file)))
                make_durable(draft)
                file.parent.mkdir(parents=True, exist_ok=True)
                (draft / "copy").rename(file)
            except FileNotFoundError as error:
                raise NotStored from error
            finally:
                remove(draft)
        return file

    def fetch(self, folder: Path) -> Path:
        """Fills a local folder with every stored file that belongs in it."""
        for key in self.store.files(self.key(folder)):
            self.file(*key.split("/", 1))
        return folder

    def keep(self, folder: Path, destination: Path | None = None) -> None:
        """Stores a local folder's files, as those of `destination` if the caller is to move it there."""
        make_durable(folder)
        for file in sorted(each for each in folder.rglob("*") if each.is_file()):
            self._upload(file, (destination or folder) / file.relative_to(folder))

    def keep_file(self, file: Path) -> None:
        make_durable(file)
        self._upload(file, file)

    def _upload(self, file: Path, destination: Path) -> None:
        if self.has_bucket:
            with file.open("rb") as source:
                self.store.write(self.key(destination), source)

    def remove(self, path: Path) -> None:
        """Removes a file or a folder, here and from the store."""
        for store in self.stores:
            store.remove(self.key(path))

    def size(self, corpus_id: str) -> int:
        """The bytes that the corpus has in the store."""
        return sum(self.store.files(corpus_id).values())

    def create(self, corpus_id: str) -> None:
        self.folder(corpus_id).mkdir(exist_ok=True)
        make_durable(self.folder(corpus_id))

    def temporary_file(self) -> IO[bytes]:
        """It goes when it is closed or its process dies. On Linux `store_inputs` can name it instead."""
        try:
            return os.fdopen(os.open(self.spool, os.O_TMPFILE | os.O_RDWR, 0o600), "w+b")
        except (AttributeError, OSError):
            return tempfile.TemporaryFile(dir=self.spool)

    def store_inputs(self, corpus_id: str, job_id: str, files: Mapping[str, IO[bytes]]) -> None:
        folder = self.key(self.inputs(corpus_id, job_id))
        # A bucket dates a file by the start of its upload, so the sweeper would take a slow one for a stray.
        with every(self._stray_seconds / 4, lambda: self.store.write(f"{folder}/.arriving", BytesIO())):
            for name, source in files.items():
                self.store.write(f"{folder}/{name}", source)

    def delete(self, corpus_id: str) -> None:
        self.delete_local(corpus_id)
        self.store.remove(corpus_id)

    def delete_local(self, corpus_id: str) -> None:
        # Renamed first, so that a running job's next write fails instead of racing the removal.
        doomed = self.trash / f"{corpus_id}-{secrets.token_hex(4)}"
        with suppress(FileNotFoundError):
            (self.corpora / corpus_id).rename(doomed)
        remove(doomed)
