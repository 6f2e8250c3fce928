"""Where files are kept for good: a local folder, or an S3 bucket. A key is a path with slashes."""

import logging
import os
import shutil
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from labelplan.errors import LabelplanError, StorageDown

log = logging.getLogger(__name__)
_BLOCK_BYTES = 2**22
# A larger file goes in parts. A killed upload leaves those where no listing shows them.
_SINGLE_UPLOAD_BYTES = 2**27
_CREDENTIALS = (
    "AWS_ACCESS_KEY_ID",
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    "AWS_METADATA_ENDPOINT",
)


class Store(ABC):
    objects: LocalStore | S3Store

    def names(self, folder: str = "") -> list[str]:
        """Lists the folders directly within a folder."""
        with self._asking():
            keys = self.objects.list_with_delimiter(folder or None)["common_prefixes"]
        return [key.rpartition("/")[2] for key in keys]

    def answers(self) -> bool:
        try:
            self.names("nothing")
        except (StorageDown, FileNotFoundError):
            return False
        return True

    def files(self, folder: str) -> dict[str, int]:
        """Returns the size of every file below a folder, by key."""
        with self._asking():
            return {each["path"]: each["size"] for each in self.objects.list(folder).collect()}

    def touched(self, folder: str) -> float:
        """Returns when a folder was last written to, in seconds since 1970; for one with no file, now."""
        with self._asking():
            files = self.objects.list(folder).collect()
        return max((each["last_modified"].timestamp() for each in files), default=time.time())

    def read(self, key: str) -> Iterator[bytes]:
        """Yields a file in blocks, or raises FileNotFoundError."""
        with self._asking():
            yield from map(bytes, self.objects.get(key).stream(_BLOCK_BYTES))

    @abstractmethod
    def write(self, key: str, source: IO[bytes]) -> None:
        """Stores the whole of `source`. It is safe from a power failure once this returns."""

    @abstractmethod
    def remove(self, key: str) -> None:
        """Removes a file or a folder. Whatever cannot be removed now is left to the sweeper."""

    @contextmanager
    def _asking(self) -> Iterator[None]:
        yield


class Folder(Store):
    def __init__(self, root: Path) -> None:
        self.root = root
        self.objects = LocalStore(root)

    def touched(self, folder: str) -> float:
        return max(each.stat().st_mtime for each in (self.root / folder, *(self.root / folder).iterdir()))

    def write(self, key: str, source: IO[bytes]) -> None:
        file = self.root / key
        # Never the top folder: after a corpus's deletion this must fail.
        folders = [self.root / folder for folder in Path(key).parents[-3::-1]]
        for folder in folders:
            folder.mkdir(exist_ok=True)
        source.seek(0)
        source.flush()
        if not _give_name(source, file):
            with file.open("wb") as target:
                shutil.copyfileobj(source, target, _BLOCK_BYTES)
        for each in (file, *folders):
            _flush(each)

    def remove(self, key: str) -> None:
        remove(self.root / key)


class Bucket(Store):
    def __init__(self, url: str) -> None:
        # With none of these, the library would ask a cloud's metadata address, wherever it runs.
        if not any(os.environ.get(name) for name in _CREDENTIALS):
            raise LabelplanError(
                "LABELPLAN_STORAGE_URL needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                f"or for a role one of {', '.join(_CREDENTIALS[1:])}."
            )
        endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
        self.objects = S3Store.from_url(
            url,
            client_options={
                "allow_http": endpoint.startswith("http://"),
                # A large file takes as long as it takes, but silence is an outage.
                "timeout": timedelta(hours=1),
                "read_timeout": timedelta(seconds=60),
            },
            retry_config={"max_retries": 4, "retry_timeout": timedelta(seconds=10)},
        )

    def write(self, key: str, source: IO[bytes]) -> None:
        is_large = source.seek(0, os.SEEK_END) > _SINGLE_UPLOAD_BYTES
        source.seek(0)
        content = iter(lambda: source.read(_BLOCK_BYTES), b"") if is_large else source.read()
        with self._asking():
            self.objects.put(key, content, use_multipart=is_large, chunk_size=2**24, max_concurrency=4)

    def remove(self, key: str) -> None:
        try:
            with self._asking():
                self.objects.delete(list(self.files(key)) or [key])
        except StorageDown:
            # Credentials that may not delete would otherwise keep deleted text without a sign.
            log.warning("the bucket did not delete files; the sweeper will try again", exc_info=True)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except BaseError as error:
            raise StorageDown(
                "The storage bucket did not answer, or refused. Try again, with the same Idempotency-Key. "
                "If it lasts, the operator must check LABELPLAN_STORAGE_URL and the AWS_* variables."
            ) from error


def _give_name(file: IO[bytes], name: Path) -> bool:
    """Saves copying an upload, where the system can name an unnamed file."""
    with suppress(OSError):
        if os.fstat(file.fileno()).st_nlink == 0:
            # Naming a descriptor makes Python call `linkat`, which alone follows the link in /proc.
            os.link(f"/proc/self/fd/{file.fileno()}", name, src_dir_fd=file.fileno())
            return True
    return False


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_durable(path: Path) -> None:
    """Flushes a file or a whole folder, and its name, to the disk."""
    for each in (*path.rglob("*"), path, path.parent):
        _flush(each)


def remove(path: Path) -> None:
    """Removes a file or a folder. Whatever cannot be removed now is left to the sweeper."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()
