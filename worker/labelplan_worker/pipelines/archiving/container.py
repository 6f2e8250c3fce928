"""An archive is an uncompressed ZIP, so none unpacks to more than it weighs:

    manifest.json       the release that wrote it, and the corpus's audit events
    tables/NAME.jsonl   a table's rows
    files/outputs/...   the files that they need

Its comment, the last 64 bytes, is the SHA-256 of all before. That shows damage, but anyone can recompute it.
"""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from labelplan.errors import InvalidInput
from labelplan.features.archives.schemas import ArchivedEvent
from labelplan.loadfiles.limits import Limits
from labelplan_worker.ml.features import Progress

FORMAT = 1
MANIFEST = "manifest.json"
_CHECKSUM_BYTES = 64
_BLOCK_BYTES = 2**22


class Format(BaseModel):
    """No release may change this part of the manifest, since earlier ones must be able to refuse."""

    format: int


class Manifest(Format):
    software_version: str
    revision: str
    """The migration that the tables stand at."""
    exported_at: datetime
    events: list[ArchivedEvent]
    draws_elsewhere: list[ArchivedEvent]


def damaged(fault: str) -> InvalidInput:
    return InvalidInput(
        f"`file` is damaged, or is not a labelplan archive: {fault}. Nothing was restored. Send the file "
        "from an export's `archive_url` exactly as it was downloaded."
    )


def too_new() -> InvalidInput:
    return InvalidInput("A later release of labelplan wrote this archive. Upgrade, then send it again.")


def create(path: Path) -> zipfile.ZipFile:
    """Close it, then call `seal`."""
    archive = zipfile.ZipFile(path, "w")
    archive.comment = bytes(_CHECKSUM_BYTES)
    return archive


def seal(path: Path, progress: Progress) -> str:
    """Writes the checksum, and returns the SHA-256 of the whole file."""
    checksum, whole = _hashes(path, progress)
    with path.open("r+b") as file:
        file.seek(-_CHECKSUM_BYTES, 2)
        file.write(checksum)
    return whole


@contextmanager
def opened(path: Path, limits: Limits, progress: Progress) -> Iterator[tuple[zipfile.ZipFile, Manifest, str]]:
    """Gives the archive, its manifest and its SHA-256."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_members(archive, path.stat().st_size, limits)
            manifest = _read_manifest(archive, limits)
            checksum, whole = _hashes(path, progress)
            with path.open("rb") as file:
                file.seek(-_CHECKSUM_BYTES, 2)
                if file.read() != checksum:
                    raise damaged("its checksum is wrong")
            yield archive, manifest, whole
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError, EOFError):
        raise damaged("it is not a whole ZIP file") from None


def _check_members(archive: zipfile.ZipFile, size: int, limits: Limits) -> None:
    members = archive.infolist()
    limits.check("max_archive_members", len(members), "The number of files", "Archive a smaller matter")
    if MANIFEST not in archive.namelist():
        raise damaged("it has no manifest")
    is_encrypted = any(each.flag_bits & 1 for each in members)
    if is_encrypted or any(each.compress_type != zipfile.ZIP_STORED for each in members):
        raise damaged("it has been packed again")
    is_inside = all(0 <= each.header_offset < size for each in members)
    if not is_inside or sum(each.file_size for each in members) > size:
        raise damaged("its list of files does not fit it")


def _read_manifest(archive: zipfile.ZipFile, limits: Limits) -> Manifest:
    limits.check("max_whole_file_bytes", archive.getinfo(MANIFEST).file_size, "The manifest", "Export again")
    content = archive.read(MANIFEST)
    try:
        if Format.model_validate_json(content).format > FORMAT:
            raise too_new()
        return Manifest.model_validate_json(content)
    except ValidationError:
        raise damaged("its manifest cannot be read") from None


def _hashes(path: Path, progress: Progress) -> tuple[bytes, str]:
    """Returns the checksum that is due, and the SHA-256 of the file when it ends with that."""
    size = path.stat().st_size - _CHECKSUM_BYTES
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for done in range(0, size, _BLOCK_BYTES):
            progress(done, size)
            digest.update(file.read(min(_BLOCK_BYTES, size - done)))
    checksum = digest.hexdigest().encode()
    digest.update(checksum)
    return checksum, digest.hexdigest()
