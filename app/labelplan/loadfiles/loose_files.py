"""A ZIP of .txt or .eml files, one a document. A file's name is its ID."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from labelplan.errors import InvalidInput
from labelplan.loadfiles import mail
from labelplan.loadfiles.archives import Archive
from labelplan.loadfiles.encoding import decode
from labelplan.loadfiles.rows import ReadContext, Reader, to_batches
from labelplan.loadfiles.sources import Source

SUFFIXES = (".txt", ".eml")


def open_loose_files(source: Source, archive: Archive, context: ReadContext) -> Reader:
    paths = sorted(archive.members)
    has_mail = any(path.lower().endswith(".eml") for path in paths)
    columns = ["id", "text", "Path", "Folder", *(mail.COLUMNS if has_mail else [])]

    def records() -> Iterator[tuple[int, dict[str, str]]]:
        for number, path in enumerate(paths, 1):
            source.position = source.size * number // len(paths)
            names = {"id": PurePosixPath(path).stem, "Path": path, "Folder": path.rpartition("/")[0]}
            try:
                yield number, names | _content(archive, path, context.options.encoding)
            except InvalidInput as error:
                context.faults.add(number, error.detail)

    return Reader(columns, lambda _: to_batches(records(), columns), lambda: {"format": "files"})


def _content(archive: Archive, path: str, encoding: str | None) -> dict[str, str]:
    if not path.lower().endswith(SUFFIXES):
        raise InvalidInput(f"{path} is not a .txt or .eml file. Send its extracted text instead.")
    data = archive.read(path)
    if path.lower().endswith(".eml"):
        return mail.read_mail(data, path)
    return {"text": decode(data, path, encoding)}
