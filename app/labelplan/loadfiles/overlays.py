"""Writes IDs, and columns beside them, in the forms that review platforms load."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Literal

from labelplan.errors import InvalidInput
from labelplan.loadfiles.formulas import guard
from labelplan.loadfiles.headers import key

OverlayFormat = Literal["txt", "csv", "dat"]
Cell = str | int | float | None

_LINES_PER_CHUNK = 5000
# Other separators are quoted too: a spreadsheet set to semicolons would start a new cell there.
_NEEDS_QUOTES = re.compile(r'[",;|^þ\t\r\n\x14]|^\s|\s$')


def write_overlay(
    ids: Iterable[str],
    format: OverlayFormat,
    *,
    id_header: str = "id",
    tag_column: str | None = None,
    tag_value: str = "Yes",
    bom: bool | None = None,
    columns: Mapping[str, Iterable[Cell]] | None = None,
) -> Iterator[bytes]:
    """Streams a UTF-8 overlay. Bad arguments raise here, before the first byte.

    `columns` holds one value for each ID. TXT is the IDs alone, one a line.
    Unless `bom` says otherwise, only a DAT starts with a byte-order mark.
    """
    if format == "txt":
        if tag_column is not None:
            raise InvalidInput("tag_column: a TXT file holds IDs only. Ask for format=csv or format=dat.")
        return _encode((f"{id_}\n" for id_ in ids), bool(bom))
    columns = columns or {}
    tag = {} if tag_column is None else {tag_column: tag_value}
    headers = [id_header, *tag, *columns]
    _check_headers(headers)
    if not tag_value.isprintable():
        raise InvalidInput("tag_value must not hold a line break or another control character.")
    values = (("" if cell is None else str(cell) for cell in cells) for cells in columns.values())
    rows = ((id_, *tag.values(), *rest) for id_, *rest in zip(ids, *values, strict=True))
    line = _dat_line if format == "dat" else _csv_line
    return _encode(map(line, chain([headers], rows)), format == "dat" if bom is None else bom)


def _check_headers(headers: Sequence[str]) -> None:
    if not all(header.strip() and header.isprintable() for header in headers):
        raise InvalidInput("id_header and tag_column must not be blank or hold control characters.")
    if len(set(map(key, headers))) < len(headers):
        raise InvalidInput(f"The columns {list(headers)} repeat a name. Change id_header or tag_column.")


def _csv_line(cells: Sequence[str]) -> str:
    values = (guard(cell) for cell in cells)
    return ",".join(_quote(value, '"') if _NEEDS_QUOTES.search(value) else value for value in values) + "\r\n"


def _dat_line(cells: Sequence[str]) -> str:
    return "\x14".join(_quote(cell, "þ") for cell in cells) + "\r\n"


def _quote(value: str, quote: str) -> str:
    return quote + value.replace(quote, quote * 2) + quote


def _encode(lines: Iterator[str], bom: bool) -> Iterator[bytes]:
    if bom:
        yield codecs.BOM_UTF8
    while chunk := "".join(islice(lines, _LINES_PER_CHUNK)):
        yield chunk.encode()
