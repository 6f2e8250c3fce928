"""Text that sits in files of its own, which a column of the load file names."""

import posixpath
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.errors import InvalidInput
from labelplan.loadfiles import headers
from labelplan.loadfiles.archives import NAME_FIX, Archive
from labelplan.loadfiles.encoding import decode
from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.mapping import ColumnMapping
from labelplan.loadfiles.options import DocumentOptions
from labelplan.loadfiles.quoting import redacted_path
from labelplan.loadfiles.rows import Mask, Rows, as_mask, is_blank
from labelplan.loadfiles.tables import Table

_MAX_PATH_BYTES = 1000
_FOLDERS = r"(?:[a-z]:|\.\.?|[^\s\\/:]*|[^\\/:\n]{1,40})(?:[\\/]+[^\\/:\n]+)"
_PATH = rf"(?i)^\s*(?:{_FOLDERS}+|[^\s\\/:]+)\.txt\s*$"
# Stricter, since it overrules a column of inline text: a sentence may well end in a file's name.
_STRICT_PATH = r"(?i)^(?:\.\.?|[\w-]+)(?:\\[^\s\\/:]+)+\.txt$"
_OTHER_PATH = r"(?i)^(?:[a-z]:|\.\.?|[\w-]*)(?:\\+[^\\/:\n]+)+\.\w{2,4}$"
# A text file needs no help to be read in these, and need not share its load file's.
_RECOGNISED_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16")


class TextFiles:
    """Replaces paths by the text of the files that they name."""

    def __init__(
        self, table: Table, mapping: ColumnMapping, options: DocumentOptions, texts: Archive | None
    ) -> None:
        self._table = table
        self._mapping = mapping
        self._options = options
        self._archives = [archive for archive in (texts, table.archive) if archive]
        self._folder = posixpath.dirname(table.name) if table.archive else ""
        self._encoding = None if options.encoding in _RECOGNISED_ENCODINGS else options.encoding
        self._holds_paths: dict[str, bool] = {}
        self.has_read = False

    @property
    def is_used(self) -> bool:
        return any(self._holds_paths.values())

    def resolve(self, rows: Rows) -> Iterator[tuple[Rows, Mask]]:
        """The rows in batches of bounded size, each with a mask of those whose text was found."""
        is_path = {name: self._paths_in(name, rows.columns[name]) for name in self._mapping.text_columns}
        paths = {name: rows.columns[name].to_pylist() for name, mask in is_path.items() if mask.any()}
        if not paths:
            yield rows, np.ones(len(rows), bool)
            return
        is_found = np.ones(len(rows), bool)
        texts: dict[str, list[str]] = {name: [] for name in paths}
        start = size = 0
        for index in range(len(rows)):
            for name, cells in paths.items():
                text = self._read(rows, index, name, cells[index]) if is_path[name][index] else cells[index]
                is_found[index] &= text is not None
                texts[name].append(text or "")
                size += len(text or "")
            if size >= BATCH_BYTES or index == len(rows) - 1:
                yield _part(rows, slice(start, index + 1), texts), is_found[start : index + 1]
                texts, start, size = {name: [] for name in paths}, index + 1, 0

    def _paths_in(self, column: str, cells: pa.Array) -> Mask:
        lengths = pc.binary_length(cells).to_numpy()
        stated = self._options.text_is_path
        if stated is False or not lengths.any() or self._table.describe()["format"] == "files":
            return np.zeros(len(cells), bool)
        if column not in self._holds_paths:
            # Of several joined columns, `text_is_path` speaks of the last: a subject comes before its body.
            is_stated = bool(stated) and column == self._mapping.text_columns[-1]
            is_named = headers.key(column) in headers.TEXT_PATH
            is_joined = len(self._mapping.text_columns) > 1 and headers.key(column) not in headers.TEXT
            is_path = _matches(cells, _STRICT_PATH if is_joined else _PATH) | self._are_members(column, cells)
            is_path |= as_mask(pc.match_substring_regex(cells, _OTHER_PATH))
            is_mostly = bool(2 * is_path.sum() > np.count_nonzero(lengths))
            self._holds_paths[column] = is_stated or is_named or is_mostly
        if not self._holds_paths[column]:
            # Some platforms write the short texts inline and the long ones to files.
            return _matches(cells, _STRICT_PATH) | self._are_members(column, cells)
        if not self._archives:
            raise InvalidInput(
                f"{self._table.name}: the column '{column}' holds paths to text files. Send those files as "
                "a ZIP in the part `texts`, or in one ZIP with the load file. To import without text, set "
                "options.text_columns to []; if the paths are the text, set options.text_is_path to false.",
                code="texts-needed",
                field="texts",
            )
        is_inline = (lengths > _MAX_PATH_BYTES) | as_mask(pc.match_substring(cells, "\n"))
        mask: Mask = ~is_blank(cells) & ~is_inline
        return mask

    def _are_members(self, column: str, cells: pa.Array) -> Mask:
        """Which cells name a text file that was sent. A subject before a body may name its attachment."""
        if not self._archives or column != self._mapping.text_columns[-1]:
            return np.zeros(len(cells), bool)
        mask = _matches(cells, r"^[^\n]+$")
        mask[mask] = [
            any(archive.find(written.strip(), self._folder) for archive in self._archives)
            for written in cells.filter(mask).to_pylist()
        ]
        return mask

    def _read(self, rows: Rows, index: int, column: str, written: str) -> str | None:
        try:
            for archive in self._archives:
                if path := archive.find(written.strip(), self._folder):
                    text = decode(archive.read(path), "Its text file", self._encoding)
                    if "\0" in text:
                        raise InvalidInput("Its text file holds NUL bytes. Save it as UTF-8 text.")
                    self.has_read = True
                    return text
            fault = self._missing(written.strip())
        except InvalidInput as error:
            fault = error.detail
        document = rows.columns[self._mapping.id_column][index].as_py()
        self._table.faults.add(rows.numbers[index], fault, column=column, id=document)
        return None

    def _missing(self, written: str) -> str:
        # The cell is quoted only if it is surely a path: it could be a document's text.
        is_path = _matches(pa.array([written]), _STRICT_PATH)[0]
        file = f"The text file {redacted_path(written)}" if is_path else "The text file that it names"
        if not self._archives:
            return f"{file} was not sent. Send a ZIP as `texts`, or turn off options.text_is_path."
        if not written.isascii() and any(archive.has_garbled_names for archive in self._archives):
            return f"{file} is not found, since the names in the ZIP are not UTF-8. {NAME_FIX}."
        return f"{file} is not in {' or '.join(a.name for a in self._archives)}. Add it, or empty the cell."


def _matches(cells: pa.Array, pattern: str) -> Mask:
    mask = np.zeros(len(cells), bool)
    for ending in ("txt", "TXT", "Txt", " "):
        mask |= as_mask(pc.ends_with(cells, ending))
    mask &= pc.binary_length(cells).to_numpy() <= _MAX_PATH_BYTES
    mask[mask] = as_mask(pc.match_substring_regex(cells.filter(mask), pattern))
    return mask


def _part(rows: Rows, part: slice, texts: dict[str, list[str]]) -> Rows:
    columns = {name: cells[part] for name, cells in rows.columns.items()}
    return Rows(rows.numbers[part], columns | {name: pa.array(texts[name], pa.string()) for name in texts})
