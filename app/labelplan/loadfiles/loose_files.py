"""Files that are documents themselves: .txt, .eml and mbox. A file's name is its ID."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from labelplan.errors import InvalidInput
from labelplan.loadfiles import mail, mbox
from labelplan.loadfiles.archives import NAME_FIX, Archive
from labelplan.loadfiles.encoding import decode
from labelplan.loadfiles.quoting import redacted_path
from labelplan.loadfiles.rows import ReadContext, Reader, to_batches
from labelplan.loadfiles.sources import Source

_MAILBOXES = (".mbox", ".mbx", "/mbox")
_MAIL = (".eml", *_MAILBOXES)
SUFFIXES = (".txt", *_MAIL)
File = tuple[str, int | None, Callable[[], dict[str, str]]]
"""A path, the position in an mbox if it is one, and the function that reads it."""


def open_loose_files(source: Source, archive: Archive, context: ReadContext) -> Reader:
    if archive.has_garbled_names:
        raise InvalidInput(f"{archive.name}: the names of its files are not UTF-8. {NAME_FIX}.")
    paths = sorted(archive.members)
    encoding = context.options.encoding

    def files() -> Iterator[File]:
        for done, path in enumerate(paths, 1):
            source.position = source.size * done // len(paths)
            if path.lower().endswith(_MAILBOXES):
                yield from _messages(replace(archive.source(path), name=redacted_path(path)), path, encoding)
            else:
                yield path, None, partial(_read_member, archive, path, encoding)

    return _reader(files(), context, has_mail=any(path.lower().endswith(_MAIL) for path in paths))


def open_mail_file(source: Source, filename: str, context: ReadContext) -> Reader:
    """Opens an mbox or a single message, sent without a ZIP."""
    path = filename.removesuffix(".gz")
    encoding = context.options.encoding
    if path.lower().endswith(_MAILBOXES) or (mbox.is_mbox(source.head()) and source.suffix != ".eml"):
        return _reader(_messages(source, path, encoding), context, has_mail=True)
    read = partial(mail.read_mail, b"".join(source.whole_chunks()), encoding)
    return _reader([(path, None, read)], context, has_mail=True)


def _read_member(archive: Archive, path: str, encoding: str | None) -> dict[str, str]:
    if path.lower().endswith(".eml"):
        return mail.read_mail(archive.read(path), encoding)
    if path.lower().endswith(".txt"):
        return {"text": decode(archive.read(path), "Its text", encoding)}
    raise InvalidInput("It is not a .txt, .eml or .mbox file. Send its extracted text instead.")


def _messages(source: Source, path: str, encoding: str | None) -> Iterator[File]:
    for position, data in enumerate(mbox.split_messages(source), 1):
        yield path, position, partial(mail.read_mail, data, encoding)


def _reader(files: Iterable[File], context: ReadContext, has_mail: bool) -> Reader:
    columns = ["id", "text", "Path", "Folder", *(mail.COLUMNS if has_mail else [])]

    def records() -> Iterator[tuple[int, dict[str, str]]]:
        for number, (path, position, read) in enumerate(files, 1):
            tail = f"-{position}" if position else ""
            # Apple Mail saves a mailbox as Name.mbox/mbox.
            stem = PurePosixPath(path.removesuffix("/mbox")).stem
            names = {"id": stem + tail, "Path": path + tail, "Folder": path.rpartition("/")[0]}
            try:
                yield number, names | read()
            except InvalidInput as error:
                where = f", message {position}" if position else ""
                context.faults.add(number, f"{redacted_path(path)}{where}: {error.detail}")

    return Reader(columns, lambda _: to_batches(records(), columns), lambda: {"format": "files"})
