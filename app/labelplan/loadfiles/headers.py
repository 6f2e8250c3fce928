"""The names that platforms give their columns, and finding the row that holds them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from labelplan.errors import InvalidInput
from labelplan.loadfiles.options import TableOptions
from labelplan.loadfiles.quoting import is_name, redacted

SampleRow = tuple[int, list[str]]
SAMPLE_ROWS = 120
_MAX_NAME_LENGTH = 255
_HEADER_LIKE = re.compile(
    r"(?i)(\w+[ _-])?(id|name|number|no|key|ref|text|body|content|subject|title|date|custodian|path|type)"
)


def key(name: str) -> str:
    """What two spellings of one column name share: case, spaces, underscores and hyphens do not count."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name)).casefold() or name


def _keys(names: str) -> frozenset[str]:
    return frozenset(map(key, names.split(",")))


ID = _keys(
    "id, Control Number, Control No, Control No., Control #, DOCID, Document ID, BEGBATES, BEGINBATES,"
    "BEGDOC, BEGDOC#, BEGNO, Bates Begin, Bates Beg, Start Bates, Bates Start, Bates Number, Bates/Control #"
)
SECOND_CHOICE_ID = _keys(
    "GUID, Item GUID, Production Begin Bates, Production::Begin Bates, ProdBeg, ProdBegBates"
)
TEXT_PATH = _keys("TEXTPATH, TEXTLINK, OCRPATH, Text File, Text File Path, Extracted Text Path")
TEXT = TEXT_PATH | _keys("text, body, Extracted Text, FULLTEXT")
SECOND_CHOICE_TEXT = _keys(
    "Text Precedence, OCR Text, Document Text, Doc Text, Email Body, Body Text, Content, Message"
)
VECTOR = _keys("vector, embedding")
FAMILY = _keys("Group Identifier, BEGATTACH, Begin Attach, Begin Family, BEGINGROUP, Family ID, Family")
PARENT = _keys("Parent Document ID, Parent ID, Parent Doc ID, Parent Bates, Parent GUID")


def clean_name(name: str) -> str:
    return " ".join(name.replace("\ufeff", "").split())


def named(columns: Iterable[str], keys: Collection[str]) -> list[str]:
    return [column for column in columns if len(column) <= _MAX_NAME_LENGTH and key(column) in keys]


def listing(columns: Sequence[str]) -> str:
    more = f" and {len(columns) - 60} more" if len(columns) > 60 else ""
    return ", ".join(f"'{redacted(column)}'" for column in columns[:60]) + more


def check_names(filename: str, names: Sequence[str]) -> None:
    for position, name in enumerate(names, 1):
        if len(name) > _MAX_NAME_LENGTH or re.search("[\x00-\x1f\ud800-\udfff]", name):
            raise InvalidInput(
                f"{filename}: the name of column {position} has control characters, such as NUL bytes, or "
                f"more than {_MAX_NAME_LENGTH} characters. Rename it."
            )
    for repeated, count in Counter(key(name) for name in names if name).items():
        if count > 1:
            both = listing(named(names, {repeated}))
            raise InvalidInput(f"{filename}: the columns {both} have the same name. Rename or remove one.")


@dataclass(frozen=True)
class Header:
    row: int
    """0 if the file has none."""
    names: list[str]
    """By position. A column with an empty name is left out."""


def recognised_header(sample: Sequence[SampleRow], id_keys: Collection[str]) -> SampleRow | None:
    """The first row that names an ID column, unless that is a line such as `ID: 7` in a title block."""
    rows = [row for at, row in enumerate(sample) if named(row[1], id_keys) and not _is_data(sample, at)]
    usual_width = _usual_width(sample)
    return next((row for row in rows if 2 * _filled(row[1]) > usual_width), rows[0] if rows else None)


def find_header(
    filename: str, sample: Sequence[SampleRow], options: TableOptions, id_keys: Collection[str]
) -> Header:
    """`sample` holds the first rows that are not blank."""
    if not sample:
        raise InvalidInput(f"{filename} is empty. Send a file with a header and at least one row.")
    if options.columns:
        names = [clean_name(name) for name in options.columns]
        # The file may have a header after all, which the user wants to rename.
        row, cells = sample[0]
        ids = [cell for cell, name in zip(cells, names, strict=False) if named([name], id_keys)]
        is_header = cells == names or named(ids, {*id_keys, *ID})
        header = Header(options.header_row or (row if is_header else 0), names)
    else:
        row, cells = _header_row(filename, sample, options.header_row, id_keys)
        names = [clean_name(cell) for cell in cells]
        while names and not names[-1]:
            names.pop()
        header = Header(row, names)
    check_names(filename, header.names)
    return header


def _header_row(
    filename: str, sample: Sequence[SampleRow], chosen: int | None, id_keys: Collection[str]
) -> SampleRow:
    if chosen:
        if cells := dict(sample).get(chosen):
            return chosen, cells
        raise InvalidInput(f"options.header_row: row {chosen} of {filename} is blank.")
    if header := recognised_header(sample, id_keys):
        return header
    usual_width = _usual_width(sample)
    table = [row for row in sample if 2 * _filled(row[1]) > usual_width]
    row, cells = table[0]
    below = table[1][1] if len(table) > 1 else []
    if _could_be_header(cells, below):
        return row, cells
    width = len(cells)
    is_data = any(_shape(a) == _shape(b) and "0" in _shape(a) for a, b in zip(cells, below, strict=False))
    problem = "has no header" if is_data else "has no ID column with a usual name, and perhaps no header"
    raise InvalidInput(
        f"{filename} {problem}: row {row} looks like data. Name its {width} "
        f"{'column' if width == 1 else 'columns'} in options.columns, calling the ID column 'id' and the "
        "text 'text'. If that row is the header, give its number as options.header_row.",
        column_count=width,
    )


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _usual_width(sample: Sequence[SampleRow]) -> int:
    widths = sorted(_filled(cells) for _, cells in sample)
    return widths[len(widths) // 2] if widths else 0


def _is_data(sample: Sequence[SampleRow], at: int) -> bool:
    """Whether the row continues a table that began above it, as one does whose state is ID, for Idaho."""
    cells = sample[at][1]
    above = [row for _, row in sample[:at] if 2 * _filled(row) > _filled(cells)]
    if not above:
        return False
    neighbours = [above[-1], *(row for _, row in sample[at + 1 : at + 2])]
    shapes = [(_shape(a), _shape(b)) for row in neighbours for a, b in zip(cells, row, strict=False)]
    return (
        any(a == b and "0" in a for a, b in shapes)
        or any(len(cell) > 60 or re.search(r"[\\@]|^\s*\d|\d{4}", cell) for cell in cells)
        or (len(above[0]) == len(cells) > 2 and _could_be_header(above[0], cells) and all(above[0]))
    )


def _could_be_header(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Errs towards no, since a header is quoted in errors and a document must never be."""
    if any(
        len(cell) > 60 or not is_name(cell.strip()) or re.search(r"[\\@\n]|^\s*\d", cell) for cell in cells
    ):
        return False
    shapes = [(_shape(a), _shape(b)) for a, b in zip(cells, below, strict=False)]
    if any(a == b and a for a, b in shapes):
        return False
    heads_numbers = any("0" not in a and "0" in b and " " not in b for a, b in shapes)
    return heads_numbers or any(_HEADER_LIKE.fullmatch(cell.strip()) for cell in cells)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell.strip())
