"""A load file as documents: IDs, texts, vectors, family links and fields."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.loadfiles import loose_files
from labelplan.loadfiles.archives import Archive
from labelplan.loadfiles.ids import IdChecker
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.mapping import map_columns
from labelplan.loadfiles.options import DocumentOptions
from labelplan.loadfiles.quoting import redacted
from labelplan.loadfiles.rows import Mask, Rows
from labelplan.loadfiles.tables import Table, open_table
from labelplan.loadfiles.text_files import TextFiles

MAX_DIMENSIONS = 16_384
GROUP_LINK, PARENT_LINK, LINK_SEPARATOR = "group:", "parent:", "\0"
_VECTOR_PUNCTUATION = str.maketrans("[](),;", "      ")


@dataclass(frozen=True)
class Documents:
    """One batch. The arrays hold strings without nulls, but for the vectors."""

    rows: NDArray[np.int64]
    ids: pa.Array
    texts: pa.Array
    families: pa.Array
    """`group:VALUE`, `parent:ID`, both with `LINK_SEPARATOR` between them, or empty."""
    vectors: pa.Array | None
    """Lists of float32; null where a document has none."""
    fields: dict[str, pa.Array]


class DocumentReader:
    def __init__(self, table: Table, options: DocumentOptions, texts: Archive | None) -> None:
        self.table = table
        self.faults = table.faults
        self.mapping = map_columns(table, options)
        self.dimensions: int | None = None
        self._texts = texts
        if table.archive and not self.mapping.text_columns and options.text_columns is None:
            _refuse_unnamed_texts(table, table.archive)
        self._text_files = TextFiles(table, self.mapping, options, texts)
        self._ids = IdChecker(table, self.mapping, options)

    def describe(self) -> dict[str, Any]:
        """How the file was read, as options that would read it the same way."""
        return (
            self.table.describe() | asdict(self.mapping) | {"text_is_path": self._text_files.is_used or None}
        )

    def __iter__(self) -> Iterator[Documents]:
        """The valid documents. Bad rows go to `faults`."""
        for batch in self.table.batches(self.mapping.text_columns):
            for rows, is_found in self._text_files.resolve(batch):
                is_valid = is_found & self._ids.check(rows)
                vectors = self._read_vectors(rows, is_valid)
                if rows := rows.keep(is_valid):
                    yield self._documents(rows, vectors)
        self._ids.first_rows.clear()
        if self._texts and not self._text_files.has_read and not self.faults:
            raise InvalidInput(
                f"{self._texts.name} was sent as `texts`, but no column of {self.table.name} is known to "
                "hold paths into it. Name it in options.text_columns, and turn on options.text_is_path.",
                columns=redacted(self.table.columns),
            )

    def _documents(self, rows: Rows, vectors: pa.Array | None) -> Documents:
        mapping, columns = self.mapping, rows.columns
        texts = families = pa.repeat("", len(rows))
        for position, name in enumerate(mapping.text_columns):
            texts = join_filled(texts, columns[name], "\n\n") if position else columns[name]
        for prefix, column in ((GROUP_LINK, mapping.family_column), (PARENT_LINK, mapping.parent_column)):
            if column:
                links = pc.utf8_trim_whitespace(columns[column])
                prefixed = pc.binary_join_element_wise(prefix, links, "")
                families = join_filled(
                    families, pc.if_else(pc.equal(links, ""), "", prefixed), LINK_SEPARATOR
                )
        fields = {name: pc.utf8_trim_whitespace(columns[name]) for name in mapping.field_columns}
        return Documents(rows.numbers, columns[mapping.id_column], texts, families, vectors, fields)

    def _read_vectors(self, rows: Rows, is_valid: Mask) -> pa.Array | None:
        """The vectors of the valid rows. Clears `is_valid` where a vector is bad."""
        if (column := self.mapping.vector_column) is None:
            return None
        vectors = []
        for index in np.flatnonzero(is_valid):
            try:
                vectors.append(self._parse_vector(rows.columns[column][index].as_py()))
            except InvalidInput as error:
                is_valid[index] = False
                self.faults.add(rows.numbers[index], error.detail, column=column)
        return pa.array(vectors, pa.large_list(pa.float32()))

    def _parse_vector(self, cell: str) -> NDArray[np.float32] | None:
        numbers = cell.translate(_VECTOR_PUNCTUATION).split(maxsplit=MAX_DIMENSIONS)
        if not numbers:
            return None
        try:
            with np.errstate(over="ignore"):
                vector = np.array(numbers, np.float32)
        except ValueError:
            vector = np.array([np.nan], np.float32)
        if len(vector) > MAX_DIMENSIONS or not np.isfinite(vector).all():
            raise InvalidInput(f"The vector must be up to {MAX_DIMENSIONS:,} finite numbers, with no NaN.")
        commas, semicolons = cell.count(","), cell.count(";")
        if (commas and semicolons) or commas + semicolons not in (0, len(vector) - 1):
            raise InvalidInput("The vector has a gap or a decimal comma. Write it as [0.5, 0, -1.25].")
        self.dimensions = self.dimensions or len(vector)
        if len(vector) != self.dimensions:
            raise InvalidInput(
                f"The vector has {len(vector)} numbers where the others have {self.dimensions}."
            )
        return vector


def _refuse_unnamed_texts(table: Table, archive: Archive) -> None:
    # One such file is usually a note about the production.
    count = sum(path.lower().endswith(loose_files.SUFFIXES) for path in archive.members if path != table.name)
    if count > 1:
        raise InvalidInput(
            f"{archive.name} holds {count:,} .txt or .eml files, but no column of {table.name} is known to "
            "hold their paths. Name it in options.text_columns, or make that empty to import no text. "
            f"If each of those files is a document, leave {table.name} out of the ZIP.",
            columns=redacted(table.columns),
        )


def join_filled(first: pa.Array, second: pa.Array, gap: str) -> pa.Array:
    gaps = pc.if_else(pc.or_(pc.equal(first, ""), pc.equal(second, "")), "", gap)
    return pc.binary_join_element_wise(first, second, gaps)


@contextmanager
def open_documents(
    path: Path,
    filename: str,
    options: DocumentOptions | None = None,
    limits: Limits | None = None,
    texts: Path | None = None,
    texts_name: str = "texts",
) -> Iterator[DocumentReader]:
    """`texts` is a ZIP of the text files that the load file names."""
    options, limits = options or DocumentOptions(), limits or Limits()
    with ExitStack() as files:
        table = files.enter_context(open_table(path, filename, options, limits, [options.id_column]))
        archive = (
            Archive(files.enter_context(texts.open("rb")), texts_name, limits, options) if texts else None
        )
        yield DocumentReader(table, options, archive)
