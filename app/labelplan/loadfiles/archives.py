"""A ZIP file. Members are looked up by name and read into memory; nothing is unpacked onto the disk."""

import io
import posixpath
import re
import struct
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import IO

from labelplan.errors import InvalidInput
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.options import TableOptions
from labelplan.loadfiles.quoting import redacted_path
from labelplan.loadfiles.sources import DAMAGED, Source, damaged

_SYSTEM_FILES = {".ds_store", "thumbs.db", "desktop.ini"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# In code page 437, these are not letters, or are more accents in a row than a Western name has.
_NOT_WESTERN = re.compile(rb"[\x9b-\x9f\xa9-\xe0\xe2-\xf7\xf9-\xff]|[\x80-\xff]{4}")
NAME_FIX = "Set options.encoding, or options.name_encoding, to their code page, such as gbk, cp932 or cp866"


class Archive:
    def __init__(
        self, file: IO[bytes], name: str, limits: Limits, options: TableOptions | None = None
    ) -> None:
        self.name = name
        self._limits = limits
        self._bytes_read = 0
        members = f"{name}: its number of members"
        limits.check("max_archive_members", _declared_members(file), members)
        try:
            self._zip = zipfile.ZipFile(file)
        except (*DAMAGED, ValueError, OSError):
            raise InvalidInput(f"{name} is not a whole ZIP file. Pack it again and send it whole.") from None
        entries = self._zip.infolist()
        limits.check("max_archive_members", len(entries), members)
        self.unpacked_bytes = sum(entry.file_size for entry in entries)
        self._check_unpacked(self.unpacked_bytes)
        self.members: dict[str, zipfile.ZipInfo] = {}
        codec = _name_codec(entries, options or TableOptions())
        self.has_garbled_names = codec is None
        for entry in entries:
            path = _path_of(entry, codec or "cp437")
            if _is_content(path) and self.members.setdefault(path, entry) is not entry:
                raise InvalidInput(
                    f"{name} holds two files called {redacted_path(path)}. Pack it again with one of them."
                )

    def source(self, path: str) -> Source:
        return Source(path, self.members[path].file_size, self._limits, lambda: self._open(path))

    def read(self, path: str) -> bytes:
        size = self.members[path].file_size
        if size > self._limits.max_field_bytes:
            what = f"{self.name}: the size of {redacted_path(path)} in bytes"
            self._limits.check("max_field_bytes", size, what, "Shorten it")
        # Counted again here, because many rows may name one member.
        self._bytes_read += size
        self._check_unpacked(self._bytes_read)
        try:
            with self._open(path) as member:
                return member.read(size + 1)
        except DAMAGED:
            raise damaged(self.name) from None

    def find(self, written: str, folder: str) -> str | None:
        """The member that a load file in `folder` means by a path, in any letter case and with any slash."""
        for path in self._candidates(posixpath.normpath(written.replace("\\", "/")), folder):
            if member := path if path in self.members else self._by_folded_path.get(_fold(path)):
                return member
        return None

    def _candidates(self, path: str, folder: str) -> Iterator[str]:
        for base in dict.fromkeys([*_ancestors(folder), *_ancestors(self._common_folder)]):
            yield posixpath.normpath(posixpath.join(base, path))
        # The ZIP may have been made from inside a folder that the path names.
        if not path.startswith(".."):
            parts = path.split("/")
            yield from ("/".join(parts[skipped:]) for skipped in range(1, len(parts)))

    @cached_property
    def _common_folder(self) -> str:
        return posixpath.commonprefix(list(self.members)).rpartition("/")[0]

    @cached_property
    def _by_folded_path(self) -> dict[str, str | None]:
        index: dict[str, str | None] = {}
        for path in self.members:
            index[_fold(path)] = None if _fold(path) in index else path
        return index

    def _check_unpacked(self, size: int) -> None:
        self._limits.check("max_unpacked_bytes", size, f"{self.name}: its unpacked size in bytes")

    def _open(self, path: str) -> IO[bytes]:
        entry = self.members[path]
        if entry.flag_bits & _ENCRYPTED:
            raise InvalidInput(f"{self.name} has a password. Pack it again without one.")
        # The library cannot bound the memory that the other methods take.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput(f"{self.name} uses a rare compression method. Pack it again with Deflate.")
        try:
            return self._zip.open(entry)
        except (ValueError, OSError, OverflowError):
            raise damaged(self.name) from None


def _declared_members(file: IO[bytes]) -> int:
    """Reads the count from the archive's last record, to refuse before a huge directory is parsed."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - 200))
    tail = file.read()
    for signature, layout in ((b"PK\x06\x06", "<32xQ"), (b"PK\x05\x06", "<10xH")):
        if 0 <= (start := tail.rfind(signature)) <= len(tail) - struct.calcsize(layout):
            return int(struct.unpack_from(layout, tail, start)[0])
    return 0


def _raw_name(entry: zipfile.ZipInfo) -> bytes | None:
    """The name's bytes, if the archive does not say how to read them."""
    is_known = entry.flag_bits & _UTF8_NAME or entry.filename != entry.orig_filename
    return None if is_known or entry.filename.isascii() else entry.filename.encode("cp437")


def _name_codec(entries: list[zipfile.ZipInfo], options: TableOptions) -> str | None:
    """Archivers write names in UTF-8 on macOS and Linux, and in the system's code page on Windows."""
    names = b"/".join(filter(None, map(_raw_name, entries)))
    western = None if _NOT_WESTERN.search(names) else "cp437"
    for codec in filter(None, [options.name_encoding, "utf-8", western, options.encoding]):
        with suppress(UnicodeError):
            if (names + b"/").decode(codec).endswith("/"):
                return codec
    return None


def _path_of(entry: zipfile.ZipInfo, codec: str) -> str:
    name = raw.decode(codec, "replace") if (raw := _raw_name(entry)) else entry.filename
    return unicodedata.normalize("NFC", name.replace("\\", "/").removeprefix("./"))


def _is_content(path: str) -> bool:
    name = posixpath.basename(path).lower()
    return bool(name) and name not in _SYSTEM_FILES and not name.startswith(("._", "~$"))


def _fold(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _ancestors(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
