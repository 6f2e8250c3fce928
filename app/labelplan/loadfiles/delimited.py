"""CSV, TSV, Concordance DAT and their relatives."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.errors import InvalidInput, TooLarge
from labelplan.loadfiles.dialects import SEPARATOR_LINE, SNIFFED_BYTES, sample_rows, sniff_dialect
from labelplan.loadfiles.encoding import Decoder
from labelplan.loadfiles.formulas import unguard
from labelplan.loadfiles.headers import Header, SampleRow, find_header
from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.rows import Mask, ReadContext, Reader, Rows, as_mask
from labelplan.loadfiles.scanner import Block, Dialect, Positions
from labelplan.loadfiles.sources import Source

_OPTICON_LINE = re.compile(
    r"[^,\n]+,[^,\n]*,[^,\n]+\.(tiff?|jpe?g|png|pdf),Y?,[^,\n]*,[^,\n]*,\d*$", re.I | re.M
)
_IPRO_LINE = re.compile(r"IM,[^,\n]+,[ DC],\d+,@")
_LETTER_AS_QUOTE = re.compile(r"([^\x00-\x7fþ])[^\n\x14]*\1\x14\1")
_QUOTE_FIX = 'Double each quote inside a quoted cell, or set options.quote to "" if the file quotes nothing.'
_WRAPPED = "Its first cell has something before its quote. Send the DAT as exported, not from a spreadsheet."
# The scanner takes some tens of bytes for each separator, quote and line break of a block.
_MAX_DELIMITERS = 12_000_000


def open_delimited(source: Source, context: ReadContext) -> Reader:
    decoder = Decoder(source.name, context.options.encoding)
    chunks = decoder.to_utf8(source.chunks())
    first = next(chunks)
    head = first[:SNIFFED_BYTES].decode(errors="ignore")
    _refuse_other_files(source.name, head[:4000])
    if context.options.quote is None and _LETTER_AS_QUOTE.match(head[:4000]):
        raise InvalidInput(
            f"{source.name} is a DAT in {decoder.encoding}, where its quote is a letter. Export it as UTF-8. "
            "If it is in another encoding, name that in options.encoding."
        )
    dialect = sniff_dialect(head, source.suffix, context)
    stated = SEPARATOR_LINE.match(head)
    blocks = _blocks(source, chain([first[len(stated[0].encode()) if stated else 0 :]], chunks), dialect)

    sample: list[SampleRow] = []
    for first_row, block in blocks:
        source.limits.check("max_columns", int(block.widths[0]), f"{source.name}: its number of columns")
        if sample := sample_rows(block, first_row, source.limits.max_columns + 1):
            blocks = chain([(first_row, block)], blocks)
            break
    header = find_header(source.name, sample, context.options, context.id_keys)
    # A header typed as `id, text` shows that the space after a separator is padding.
    is_padded = any(cell.startswith(" ") for cell in dict(sample).get(header.row, [])[1:])

    def read(texts: Collection[str]) -> Iterator[Rows]:
        for first_row, block in blocks:
            records = _valid_records(source, context, header, first_row, block, dialect)
            columns = {
                name: _column(block, block.first_cells[records] + position, dialect, name in texts, is_padded)
                for position, name in enumerate(header.names)
                if name
            }
            yield Rows(first_row + records, columns)

    return Reader(
        [name for name in header.names if name],
        read,
        lambda: {
            "format": "delimited",
            "encoding": decoder.encoding or "utf-8",
            "separator": dialect.separator or None,
            "quote": dialect.quote,
            "header_row": header.row or None,
        },
    )


def _refuse_other_files(name: str, head: str) -> None:
    if _OPTICON_LINE.match(head) or _IPRO_LINE.match(head):
        raise InvalidInput(
            f"{name} is an image load file (Opticon or IPRO): it lists pages, not documents. Send the DAT or "
            "CSV that came with it."
        )
    if head.count("\0") > len(head) / 5:
        raise InvalidInput(
            f"{name} is full of NUL bytes, from row 1 on. If it is UTF-16 without a byte-order mark, set "
            "options.encoding to utf-16-le or utf-16-be. Otherwise it is not a text file."
        )


def _blocks(source: Source, chunks: Iterator[bytes], dialect: Dialect) -> Iterator[tuple[int, Block]]:
    """Blocks of whole records, each with the number of its first row."""
    row, data, wanted = 1, b"", 0
    for chunk in chain(chunks, [None]):
        if chunk is None:
            # Programs from the days of DOS end a file with Ctrl-Z.
            data = data.removesuffix(b"\x1a") + b"\n"
        else:
            data += dialect.prepare(chunk)
            if len(data) < wanted or not chunk:
                continue
        if len(data) > 2 * BATCH_BYTES:
            _check_delimiters(source, row, data, dialect)
        block = Block(data, dialect)
        if len(block):
            yield row, block
        row, data = row + len(block), data[block.size :]
        source.limits.check(
            "max_columns", block.open_width, f"{source.name}: the number of cells in row {row}"
        )
        what = f"{source.name}: the size in bytes of row {row}"
        source.limits.check("max_field_bytes", len(data) - BATCH_BYTES, what, "Close its quote or shorten it")
        # Doubling keeps the time linear while a long record is scanned again.
        wanted = min(2 * len(data), source.limits.max_field_bytes + BATCH_BYTES)
    if data:
        raise InvalidInput(
            f"{source.name}: row {row} opens a quote that is never closed, or the file is cut short. "
            + _QUOTE_FIX,
            row=row,
        )


def _check_delimiters(source: Source, row: int, data: bytes, dialect: Dialect) -> None:
    delimiters = dialect.separator_byte, dialect.quote.encode() or b"\xff", b"\n"
    if sum(map(data.count, delimiters)) > _MAX_DELIMITERS:
        raise TooLarge(
            f"{source.name}: row {row} holds more than {_MAX_DELIMITERS:,} separators, quotes and line "
            "breaks. Close its quote or shorten it."
        )


def _valid_records(
    source: Source, context: ReadContext, header: Header, first_row: int, block: Block, dialect: Dialect
) -> Positions:
    """The data records that fit the header. Empty cells past its last column do no harm."""
    width, filled = len(header.names), block.filled_widths()
    is_data = (filled > 0) & (first_row + np.arange(len(block)) > header.row)
    is_bad = block.broken | (block.widths < width) | (filled > width)
    for index in np.flatnonzero(block.broken).tolist():
        if block.spans_lines(index):
            raise InvalidInput(
                f"{source.name}: row {first_row + index} has a broken quote, so where the next rows begin "
                f"is unknown. {_QUOTE_FIX}",
                row=int(first_row + index),
            )
    for index in np.flatnonzero(is_data & is_bad).tolist():
        if block.broken[index]:
            context.faults.add(first_row + index, f"A quote is broken. {_QUOTE_FIX}")
        elif filled[index] > width or "".join(block.record(index, width)).strip():
            context.faults.add(first_row + index, _width_fault(int(block.widths[index]), width))
    records = np.flatnonzero(is_data & ~is_bad)
    is_wrapped = _is_wrapped(block, block.first_cells[records], dialect)
    for index in records[is_wrapped].tolist():
        context.faults.add(first_row + index, _WRAPPED)
    return records[~is_wrapped]


def _is_wrapped(block: Block, cells: Positions, dialect: Dialect) -> Mask:
    """A spreadsheet saves a DAT's line inside quotes of its own, which would become part of the ID."""
    flags: Mask = ~block.quoted[cells] & dialect.is_dat
    if flags.any():
        flags[flags] = as_mask(pc.ends_with(block.cells(cells[flags]), dialect.quote))
    return flags


@lru_cache
def _width_fault(found: int, expected: int) -> str:
    fix = (
        "Quote the cells that hold a separator"
        if found > expected
        else "Look for a missing separator or quote"
    )
    return f"It has {found} {'cell' if found == 1 else 'cells'} where the columns are {expected}. {fix}."


def _column(block: Block, indices: Positions, dialect: Dialect, is_text: bool, is_padded: bool) -> pa.Array:
    cells = block.cells(indices)
    if (is_padded or not is_text) and not (quoted := block.quoted[indices]).all():
        cells = pc.if_else(quoted, cells, pc.utf8_trim_whitespace(cells))
    if is_text:
        return pc.replace_substring(cells, "®", "\n") if dialect.is_dat else cells
    if dialect.quote == '"' and any(as_mask(pc.starts_with(cells, mark)).any() for mark in "'="):
        return pa.array([unguard(cell) for cell in cells.to_pylist()], pa.string())
    return cells
