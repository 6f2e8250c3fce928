"""Excel workbooks."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from labelplan.errors import InvalidInput, LabelplanError
from labelplan.loadfiles import headers
from labelplan.loadfiles.archives import Archive
from labelplan.loadfiles.headers import SAMPLE_ROWS, SampleRow
from labelplan.loadfiles.number_formats import column_number, padded_cells
from labelplan.loadfiles.quoting import redacted
from labelplan.loadfiles.rows import ReadContext, Reader, spell, to_batches
from labelplan.loadfiles.sources import Source

_FILLED_CELL = re.compile(rb"""c\s[^<>]{0,200}?\br=["']([A-Za-z]{1,7})(\d{1,10})["'][^<>/]{0,200}>""")
_BYTES_PER_CELL = 32


def is_workbook(archive: Archive) -> bool:
    return "xl/workbook.xml" in archive.members


def open_workbook(source: Source, file: IO[bytes], archive: Archive, context: ReadContext) -> Reader:
    source.check_whole(archive.unpacked_bytes)
    for path in archive.members:
        if "sheets/" in path:
            source.check_whole(_BYTES_PER_CELL * _area(archive.source(path)))
    file.seek(0)
    with _translate_errors(source.name):
        sheet = _choose_sheet(source.name, CalamineWorkbook.from_filelike(file), context)
        header = headers.find_header(source.name, _sample(sheet), context.options, context.id_keys)
    columns = [name for name in header.names if name]

    def records(texts: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
        with _translate_errors(source.name):
            paddings = padded_cells(archive, sheet.name)
            for number, cells in _rows(sheet):
                if number <= header.row:
                    continue
                if paddings and sheet.start:
                    cell_columns = enumerate(cells, sheet.start[1] + 1)
                    cells = [_pad(cell, *paddings.get((number, at), ("", 0))) for at, cell in cell_columns]
                if any(cell.strip() for cell in cells[len(header.names) :]):
                    context.faults.add(
                        number, "It has a value past the last column. Give that column a name."
                    )
                else:
                    named = zip(header.names, cells, strict=False)
                    yield number, {name: cell if name in texts else cell.strip() for name, cell in named}

    described = {"format": "xlsx", "sheet": sheet.name, "header_row": header.row or None}
    return Reader(columns, lambda texts: to_batches(records(texts), columns), lambda: described)


def _area(sheet: Source) -> int:
    """The library holds every cell up to the farthest one, so a tiny file can ask for gigabytes."""
    width = height = 0
    overlap = b""
    for chunk in sheet.chunks():
        if cells := _FILLED_CELL.findall(overlap + chunk):
            width = max(width, *(column_number(name.decode()) for name in {name for name, _ in cells}))
            height = max(height, *(int(row) for _, row in cells))
        overlap = chunk[-500:]
    return width * height


@contextmanager
def _translate_errors(name: str) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic of the Rust reader derives from BaseException and has no importable class.
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if not is_failure or isinstance(error, LabelplanError):
            raise
        raise InvalidInput(f"{name} is a damaged workbook. Save it again as .xlsx or CSV.") from None


def _choose_sheet(name: str, workbook: CalamineWorkbook, context: ReadContext) -> CalamineSheet:
    load = partial(workbook.get_sheet_by_name, load_merged_cells=False)
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted := context.options.sheet:
        names = [sheet.name for sheet in sheets]
        if not (matches := headers.named(names, {headers.key(wanted)})):
            raise InvalidInput(f"options.sheet: the sheets of {name} are {headers.listing(names)}.")
        return load(wanted if wanted in matches else matches[0])
    visible = (sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible)
    samples = {title: _sample(load(title)) for title in visible}
    filled = [title for title, sample in samples.items() if sample]
    candidates = [title for title in filled if headers.recognised_header(samples[title], context.id_keys)]
    candidates = candidates or filled
    if not candidates:
        raise InvalidInput(f"{name} is empty. Send a workbook with a header and at least one row.")
    if len(candidates) > 1:
        raise InvalidInput(
            f"{name} has data in the sheets {headers.listing(candidates)}. Name one in options.sheet.",
            sheets=redacted(candidates),
        )
    return load(candidates[0])


def _sample(sheet: CalamineSheet) -> list[SampleRow]:
    return list(islice(_rows(sheet), SAMPLE_ROWS))


def _rows(sheet: CalamineSheet) -> Iterator[SampleRow]:
    if sheet.start is None:
        return
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows, 1):
        cells = [_spell_cell(value) for value in values]
        if any(cell.strip() for cell in cells):
            yield number, cells


def _pad(cell: str, prefix: str, digits: int) -> str:
    return prefix + cell.zfill(digits) if cell.isdecimal() else cell


def _spell_cell(value: Any) -> str:
    cell = value.value if isinstance(value, CellError) else spell(value)
    return cell.replace("\r\n", "\n").replace("\r", "\n")
