"""Splits a block of delimited text into cells, by array operations on the positions of its delimiters.

pyarrow's parser takes no `þ` for a quote, and both it and the csv module drop a quote that stands alone
inside a quoted cell, which turns Hafþór into Hafór. Here such a quote is either text or a fault.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.loadfiles.rows import Mask

Positions = NDArray[np.int64]
CONCORDANCE_SEPARATOR, THORN = "\x14", "þ"
_LINE_FEED, _SPACE = 10, 32
_MAX_PADDING = 64
# UTF-8 never uses this byte. It stands for a separator of several bytes, or of none.
_PLACEHOLDER = b"\xfe"


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str

    @property
    def is_dat(self) -> bool:
        """In a DAT the quote may stand alone inside a cell, and `®` is a line break."""
        return self.quote in (THORN, "^")

    @property
    def separator_byte(self) -> bytes:
        return self.separator.encode() if len(self.separator.encode()) == 1 else _PLACEHOLDER

    def prepare(self, data: bytes) -> bytes:
        """UTF-8 as a `Block` takes it."""
        is_wide = len(self.separator.encode()) > 1
        return data.replace(self.separator.encode(), _PLACEHOLDER) if is_wide else data


@dataclass(frozen=True)
class _Quotes:
    """Runs of adjacent quotes."""

    starts: Positions
    ends: Positions
    counts: Positions
    inside_after: Mask
    opens: Mask
    closes: Mask
    stray: Mask


class Block:
    """The whole records at the start of `data`, which begins at a record and has line feeds for line ends."""

    def __init__(self, data: bytes, dialect: Dialect) -> None:
        self._dialect = dialect
        self._data = data
        octets = np.frombuffer(data, np.uint8)
        quotes = _read_quotes(octets, dialect)
        delimiters = np.flatnonzero((octets == dialect.separator_byte[0]) | (octets == _LINE_FEED))
        is_quoted = np.append(False, quotes.inside_after)[np.searchsorted(quotes.starts, delimiters)]
        delimiters = delimiters[~is_quoted]
        last_cells = np.flatnonzero(octets[delimiters] == _LINE_FEED)

        self.record_ends: Positions = delimiters[last_cells] + 1
        self.size = int(self.record_ends[-1]) if len(last_cells) else 0
        self.widths: Positions = np.diff(last_cells, prepend=-1)
        self.first_cells: Positions = last_cells - self.widths + 1
        self.open_width = len(delimiters) - int(self.widths.sum())

        ends = delimiters[: len(delimiters) - self.open_width].copy()
        starts = np.append(0, ends + 1)[:-1]
        whole = quotes.starts < self.size
        quoted = np.searchsorted(ends, quotes.starts[quotes.opens & whole])
        starts[quoted] = quotes.starts[quotes.opens & whole] + len(dialect.quote.encode())
        ends[quoted] = quotes.ends[quotes.closes & whole] - len(dialect.quote.encode())
        self.lengths: Positions = ends - starts
        self.quoted: Mask = np.zeros(len(ends), bool)
        self.quoted[quoted] = True

        # Quotes that neither open nor close a cell are text, and only their cells need more work.
        in_text = (quotes.counts > quotes.opens.astype(int) + quotes.closes) & whole
        self._has_quote: Mask = np.zeros(len(ends), bool)
        self._has_quote[np.searchsorted(ends, quotes.starts[in_text])] = True
        self.broken: Mask = np.zeros(len(last_cells), bool)
        if not dialect.is_dat:
            self.broken[np.searchsorted(self.record_ends, quotes.starts[quotes.stray & whole])] = True

        # Every second string of this array is a cell; those between are the delimiters.
        offsets = np.append(np.column_stack([starts, ends]).ravel(), self.size).astype(np.int32)
        buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
        self._slices = pa.Array.from_buffers(pa.binary(), len(offsets) - 1, buffers)

    def __len__(self) -> int:
        return len(self.widths)

    def cells(self, indices: Positions) -> pa.Array:
        cells = self._slices.take(2 * indices)
        quote, separator = self._dialect.quote.encode(), self._dialect.separator.encode()
        if (doubled := self._has_quote[indices] & self.quoted[indices]).any():
            cells = pc.if_else(doubled, pc.replace_substring(cells, quote * 2, quote), cells)
        if len(separator) > 1:
            cells = pc.replace_substring(cells, _PLACEHOLDER, separator)
        return cells.view(pa.string())

    def record(self, index: int, limit: int) -> list[str]:
        cells: list[str] = self.cells(
            self.first_cells[index] + np.arange(min(self.widths[index], limit))
        ).to_pylist()
        return cells

    def filled_widths(self) -> Positions:
        """Each record's width without its trailing empty cells."""
        if not len(self):
            return self.widths
        ordinals = np.where(self.lengths > 0, np.arange(1, len(self.lengths) + 1), 0)
        widths: Positions = np.maximum(np.maximum.reduceat(ordinals, self.first_cells) - self.first_cells, 0)
        return widths

    def spans_lines(self, index: int) -> bool:
        start = self.record_ends[index - 1] if index else 0
        return self._data.find(b"\n", start, self.record_ends[index] - 1) >= 0


def _read_quotes(octets: NDArray[np.uint8], dialect: Dialect) -> _Quotes:
    quote = dialect.quote.encode()
    positions = np.flatnonzero(octets == quote[0]) if quote else np.empty(0, np.int64)
    for offset in range(1, len(quote)):
        positions = positions[octets.take(positions + offset, mode="clip") == quote[offset]]
    starts = positions[np.diff(positions, prepend=-len(quote) - 1) > len(quote)]
    ends = positions[np.diff(positions, append=len(octets) + 1) > len(quote)] + len(quote)
    counts = (ends - starts) // max(len(quote), 1)
    separator = dialect.separator_byte[0]
    before, after = _neighbours(octets, starts - 1, -1, separator), _neighbours(octets, ends, 1, separator)
    at_start = (before == separator) | (before == _LINE_FEED)
    at_end = (after == separator) | (after == _LINE_FEED)
    odd = counts % 2 == 1

    # For each run: would the reader be inside a quoted cell after it, coming from outside, and from inside?
    from_outside = at_start & (odd | ~at_end)
    from_inside = ~(odd & at_end)
    if dialect.separator == CONCORDANCE_SEPARATOR:
        # No text holds this separator, so a cell may end in a thorn that was not doubled.
        from_inside &= after != separator
        from_outside &= ~((after == separator) & (counts > 1))
    inside_after = _scan_states(from_outside, from_inside)
    inside_before = np.append(False, inside_after)[:-1]
    opens = ~inside_before & at_start
    closes = (inside_before | opens) & ~inside_after
    stray = ~at_end & ((inside_before & odd) | (opens & ~odd))
    return _Quotes(starts, ends, counts, inside_after, opens, closes, stray)


def _scan_states(from_outside: Mask, from_inside: Mask) -> Mask:
    """Runs a two-state machine without a loop: each step sets the state, flips it or leaves it."""
    sets = np.append(True, from_outside == from_inside)
    flipped = np.logical_xor.accumulate(np.append(False, from_outside & ~from_inside))
    last_set = np.maximum.accumulate(np.where(sets, np.arange(len(sets)), 0))
    states: Mask = (np.append(False, from_outside) ^ flipped)[last_set] ^ flipped
    return states[1:]


def _neighbours(octets: NDArray[np.uint8], positions: Positions, step: int, separator: int) -> Positions:
    """The first byte from each position that is not padding. The block's edges count as line feeds."""
    found = np.full(len(positions), _SPACE)
    pending = np.arange(len(positions))
    for distance in range(1 if separator == _SPACE else _MAX_PADDING):
        at = positions[pending] + distance * step
        found[pending] = np.where((at >= 0) & (at < len(octets)), octets.take(at, mode="clip"), _LINE_FEED)
        pending = pending[found[pending] == _SPACE]
        if not len(pending):
            break
    return found
