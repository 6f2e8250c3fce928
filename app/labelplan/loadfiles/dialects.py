"""Tells a delimited file's separator and quote from its first lines."""

import re
from collections import Counter

import numpy as np

from labelplan.loadfiles.headers import SAMPLE_ROWS, SampleRow, recognised_header
from labelplan.loadfiles.rows import ReadContext
from labelplan.loadfiles.scanner import CONCORDANCE_SEPARATOR, THORN, Block, Dialect

SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SEPARATORS = ",\t;|¶"
SNIFFED_BYTES = 200_000


def sample_rows(block: Block, first_row: int, max_cells: int) -> list[SampleRow]:
    indices = np.flatnonzero(block.filled_widths())[:SAMPLE_ROWS]
    rows = [(first_row + int(index), block.record(index, max_cells)) for index in indices]
    return [(row, cells) for row, cells in rows if any(cell.strip() for cell in cells)]


def sniff_dialect(head: str, suffix: str, context: ReadContext) -> Dialect:
    options = context.options
    stated = SEPARATOR_LINE.match(head)
    head = head[stated.end() if stated else 0 :] + "\n"
    separator = options.separator or (stated[1] if stated else None)
    if separator is None and options.columns and len(options.columns) == 1 and suffix in (".txt", ""):
        return Dialect("", options.quote or "")
    if separator is None and (THORN + CONCORDANCE_SEPARATOR in head or re.match(r"\s*þ[^þ\n]*þ\n", head)):
        separator = CONCORDANCE_SEPARATOR
    separators = separator or [s for s in _SEPARATORS + CONCORDANCE_SEPARATOR if s in head] or ","
    dialects = [
        Dialect(separator, quote)
        for separator in separators
        for quote in (_quotes(separator, head, suffix) if options.quote is None else [options.quote])
        if quote != separator
    ]
    return max(dialects, key=lambda dialect: _score(dialect, head, context), default=Dialect("", ""))


def _quotes(separator: str, head: str, suffix: str) -> list[str]:
    if separator in (CONCORDANCE_SEPARATOR, "¶") or THORN + separator + THORN in head:
        return [THORN]
    if separator == "|":
        carets, quotes = (len(re.findall(rf"(?m)(^|\|){q}[^{q}]*{q}(\||$)", head)) for q in (r"\^", '"'))
        if carets or suffix == ".dat":
            return ["^", '"'] if quotes > carets else ["^"]
    # Databases write tab-separated text without quoting it.
    return ['"', ""] if separator == "\t" else ['"']


def _score(dialect: Dialect, head: str, context: ReadContext) -> tuple[bool, bool, float, int]:
    """Prefers an ID header or the stated columns, then rows that agree on a width, then more columns."""
    data = dialect.prepare(head.encode())
    block = Block(data, dialect)
    filled = block.filled_widths() > 0
    is_cut = len(head.encode()) > SNIFFED_BYTES - 100
    unclosed = block.size < len(data) and not is_cut
    if is_cut and filled.sum() > 1:
        filled[-1] = False
    widths = block.widths[filled & ~block.broken]
    if not len(widths):
        return False, False, 0, 0
    if context.options.columns:
        width = len(context.options.columns)
        is_named = bool((widths == width).any())
    elif header := recognised_header(sample_rows(block, 1, 2000), context.id_keys):
        width, is_named = len(header[1]), True
    else:
        width, is_named = Counter(widths.tolist()).most_common(1)[0][0], False
    agreement = float((widths == width).sum() / (filled.sum() + unclosed))
    # Going without quotes has to explain every row, or it would hide a broken quote.
    return is_named, width > 1, agreement if dialect.quote or agreement == 1 else 0, width
