"""Any supported file as a table of string columns."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from labelplan.errors import InvalidInput
from labelplan.loadfiles import headers, loose_files, mbox
from labelplan.loadfiles.archives import Archive
from labelplan.loadfiles.delimited import open_delimited
from labelplan.loadfiles.encoding import Decoder
from labelplan.loadfiles.faults import Faults
from labelplan.loadfiles.json_records import is_json_lines, open_json, open_json_lines
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.options import TableOptions
from labelplan.loadfiles.parquet import open_parquet
from labelplan.loadfiles.quoting import redacted, redacted_path
from labelplan.loadfiles.rows import Mask, ReadContext, Reader, Rows, as_mask, is_blank
from labelplan.loadfiles.sources import Source
from labelplan.loadfiles.workbooks import is_workbook, open_workbook

_LOAD_FILES = (".dat", ".csv", ".tsv", ".psv", ".jsonl", ".ndjson", ".json", ".xlsx", ".parquet")
_MAIL_HEADERS = re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*)*(?:received|mime-version|subject):")
_UNSUPPORTED = {
    rb"%PDF-": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file (.xls, .doc or .msg)",
    rb"!BDN": "an Outlook mailbox",
    rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "a rare kind of archive",
    rb".{257}ustar *\x00": "a tar archive",
    rb"\x89PNG|\xff\xd8\xff|II\*\x00|MM\x00\*": "an image",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|!(?i:doctype)|html)": "XML or a web page",
}


@dataclass(frozen=True)
class Table:
    source: Source
    faults: Faults
    archive: Archive | None
    """The ZIP that the load file came in."""
    _reader: Reader

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def columns(self) -> list[str]:
        return self._reader.columns

    def describe(self) -> dict[str, Any]:
        return self._reader.describe() | ({"load_file": self.name} if self.archive else {})

    def column(self, name: str, option: str) -> str:
        """The column that the user means by `name`, which came from `options.<option>`."""
        if matches := headers.named(self.columns, {headers.key(name)}):
            return matches[0]
        raise self._error(f"has no column '{name}'", option)

    def recognise(self, role: str, option: str, *choices: Collection[str]) -> str | None:
        """The one column whose key is in the first of `choices` that any column is in."""
        for keys in choices:
            matches = headers.named(self.columns, keys)
            if len(matches) > 1:
                raise self._error(
                    f"has several columns that could be {role}: {headers.listing(matches)}", option
                )
            if matches:
                return matches[0]
        return None

    def id_column(self, chosen: str | None = None) -> str:
        if chosen is not None:
            return self.column(chosen, "id_column")
        if column := self.recognise("the ID", "id_column", headers.ID, headers.SECOND_CHOICE_ID):
            return column
        raise self._error("has no ID column with a usual name, such as 'id' or 'Control Number'", "id_column")

    def batches(self, texts: Collection[str] = ()) -> Iterator[Rows]:
        """The valid rows, once. Blank rows are passed over, and bad ones go to `faults`.

        `texts` names the columns of running text. In the others, spaces around an unquoted cell are dropped.
        """
        count, has_header = 0, "header_row" in self.describe()
        for rows in self._reader.read(texts):
            count += len(rows)
            self.source.limits.check("max_rows", count, f"{self.name}: its number of rows")
            if rows := rows.keep(self._check_cells(rows) & ~_is_blank_or_header(rows, has_header)):
                yield rows

    def _check_cells(self, rows: Rows) -> Mask:
        is_valid = np.ones(len(rows), bool)
        limit = self.source.limits.max_field_bytes
        for name, cells in rows.columns.items():
            data = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
            checks = []
            if not data.all():
                checks.append((pc.match_substring(cells, "\0"), "It holds a NUL byte. Remove it."))
            if len(data) > limit:
                fault = f"It is longer than {limit:,} bytes. Shorten it, or raise LABELPLAN_MAX_FIELD_BYTES."
                checks.append((pc.greater(pc.binary_length(cells), limit), fault))
            for flags, message in checks:
                is_valid &= ~as_mask(flags)
                for row in rows.numbers[as_mask(flags)]:
                    self.faults.add(row, message, column=name)
        return is_valid

    def _error(self, problem: str, option: str) -> InvalidInput:
        return InvalidInput(
            f"{self.name} {problem}. Set options.{option} from its columns: {headers.listing(self.columns)}.",
            columns=redacted(self.columns),
        )


def _is_blank_or_header(rows: Rows, has_header: bool) -> Mask:
    """Blank rows, and the header again where exports were joined end to end."""
    is_empty = np.ones(len(rows), bool)
    is_header = np.full(len(rows), has_header and len(rows.columns) > 1)
    for name, cells in rows.columns.items():
        if not (is_empty.any() or is_header.any()):
            break
        trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(cells), '\ufeff"þ')
        is_empty &= is_blank(cells)
        is_header &= as_mask(pc.equal(trimmed, name))
    is_skipped: Mask = is_empty | is_header
    return is_skipped


@contextmanager
def open_table(
    path: Path,
    filename: str,
    options: TableOptions | None = None,
    limits: Limits | None = None,
    id_headers: Sequence[str | None] = (),
) -> Iterator[Table]:
    """Opens the file at `path`, which the user calls `filename`.

    The header is the row that holds one of `id_headers` or, if none is given, a usual name for an ID.
    """
    limits = limits or Limits()
    id_keys = {headers.key(name) for name in id_headers if name} or headers.ID | headers.SECOND_CHOICE_ID
    options = options or TableOptions()
    source = Source.of_file(path, filename, limits)
    with ExitStack() as files:
        archive = outer = None
        if _is_zip(source):
            outer = Archive(files.enter_context(source.seekable()), filename, limits, options)
            if not is_workbook(outer) and (load_file := _load_file(outer, options, id_keys)):
                source, archive = outer.source(load_file), outer
        is_mail = not outer and options.format in (None, "files") and _is_mail(source)
        if is_mail:
            source.name = redacted_path(filename)
        context = ReadContext(options, id_keys, Faults(source.name, limits))
        if is_mail:
            reader = loose_files.open_mail_file(source, filename, context)
        elif outer and not archive and not is_workbook(outer):
            reader = loose_files.open_loose_files(source, outer, context)
        else:
            reader = _open_reader(source, context, files)
        limits.check("max_columns", len(reader.columns), f"{source.name}: its number of columns")
        yield Table(source, context.faults, archive, reader)


def _is_zip(source: Source) -> bool:
    return source.head(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _is_mail(source: Source) -> bool:
    """An mbox or a single message. Without its extension, a message is told by its first headers."""
    head = source.head()
    if mbox.is_mbox(head) or source.suffix in (".eml", ".mbox"):
        return True
    return source.suffix not in _LOAD_FILES and bool(_MAIL_HEADERS.match(head))


def _load_file(archive: Archive, options: TableOptions, id_keys: Collection[str]) -> str | None:
    """The archive's load file, or None if each of its files is a document."""
    if options.load_file:
        if path := archive.find(options.load_file, ""):
            return path
        raise InvalidInput(f"options.load_file: {archive.name} holds no file called {options.load_file}.")
    if options.format == "files":
        return None
    paths = [path for path in archive.members if path.lower().removesuffix(".gz").endswith(_LOAD_FILES)]
    # A production's native files, which may be spreadsheets, lie deeper than its load file.
    paths = [path for path in paths if not re.search(r"(?i)(^|/)natives?\d*/", path)]
    paths = [path for path in paths if path.lower().endswith(".dat")] or paths
    if len(paths) > 1:
        raise InvalidInput(
            f"{archive.name} holds several load files: {headers.listing(paths)}. Name one in "
            "options.load_file, and import each in turn.",
            load_files=[redacted_path(path) for path in paths[:100]],
        )
    if not paths and not any(path.lower().endswith(loose_files.SUFFIXES) for path in archive.members):
        kinds = sorted(
            {posixpath.splitext(path)[1].lower()[:6] or "no extension" for path in archive.members}
        )
        raise InvalidInput(
            f"{archive.name} holds no load file and no .txt, .eml or .mbox files "
            f"({headers.listing(kinds) or 'it is empty'}). Send a DAT, CSV or .xlsx file, or a ZIP of texts."
        )
    return paths[0] if paths else _table_among_texts(archive, id_keys)


def _table_among_texts(archive: Archive, id_keys: Collection[str]) -> str | None:
    """A load file saved as .txt lies above the texts, or alone, and starts with a header."""
    depths = {path: path.count("/") for path in archive.members if path.lower().endswith(".txt")}
    least = min(depths.values(), default=0)
    top = [path for path, depth in depths.items() if depth == least]
    if len(top) != 1:
        return None
    # Without the bytes that are not ASCII, the header reads alike in each usual encoding.
    head = archive.source(top[0]).head().replace(b"\0", b"").decode("ascii", "ignore")
    cells = [cell.strip('"^') for cell in re.split(r"[,;|\t\x14]", re.split(r"[\r\n]", head)[0])]
    return top[0] if len(cells) > 1 and headers.named(cells, id_keys) else None


def _open_reader(source: Source, context: ReadContext, files: ExitStack) -> Reader:
    head = source.head()
    if _is_zip(source):
        file = files.enter_context(source.seekable())
        if is_workbook(archive := Archive(file, source.name, source.limits)):
            return open_workbook(source, file, archive, context)
        raise InvalidInput(f"{source.name} is a ZIP inside a ZIP. Send the inner one by itself.")
    if head.startswith(b"PAR1") and head[4:5] in (b"\x15", b"\x00"):
        return open_parquet(source, files.enter_context(source.seekable()))
    for magic, kind in _UNSUPPORTED.items():
        if re.match(magic, head, re.DOTALL):
            raise InvalidInput(f"{source.name} is {kind}. Send a DAT, CSV, JSON, .xlsx, Parquet or ZIP file.")
    openers = {"delimited": open_delimited, "json": open_json, "jsonl": open_json_lines}
    format = context.options.format or _text_format(source, context)
    if format not in openers:
        raise InvalidInput(f"options.format: {source.name} is not in the format '{format}'. Leave it out.")
    return openers[format](source, context)


def _text_format(source: Source, context: ReadContext) -> str:
    if source.suffix in (".jsonl", ".ndjson") and not source.head().lstrip().startswith(b"["):
        return "jsonl"
    # Recognising a code page takes time, and is not needed to see that no bracket comes first.
    if source.suffix != ".json" and re.match(rb"[\s\0\x80-\xff]*[\w\"^]", source.head()):
        return "delimited"
    head = next(Decoder(source.name, context.options.encoding).decode(source.chunks()), "")
    if re.match(r"\s*\[\s*[{\]]", head):
        return "json"
    if re.match(r'\s*\{\s*["}]', head) or (source.suffix == ".json" and re.match(r"\s*\{", head)):
        return "jsonl" if is_json_lines(head, context.id_keys) else "json"
    return "json" if source.suffix == ".json" else "delimited"
