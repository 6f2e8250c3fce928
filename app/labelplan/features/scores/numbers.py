"""A column of scores as spreadsheets write it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.loadfiles.rows import as_mask

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MISSING = r"^(?i:|nan|null|none|#?n/?a|-)$"
_GROUPED = r"^[+-]?[1-9]\d?\d?([{thousands}]\d\d\d)+([{decimal}]\d+)?$"
_SPACES = " \u00a0\u202f"


def read_numbers(cells: pa.Array) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Returns the values, NaN where there is none, and which cells are bad.

    Takes percentages where all are, and commas where some cell shows what they mark.
    """
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "\u2212", "-")
    given = ~_matches(cells, _MISSING)
    if (_matches(cells, "%$") | ~given).all():
        cells = pc.utf8_rtrim_whitespace(pc.utf8_rtrim(cells, "%"))
    if _marks_decimals(cells, ",", "."):
        cells = _ungrouped(cells, "." + _SPACES, ",")
        # Any point that is left makes its cell bad.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    else:
        cells = _ungrouped(cells, "," * _marks_decimals(cells, ".", ",") + _SPACES, ".")
    is_number = _matches(cells, _NUMBER)
    values = np.full(len(cells), np.nan)
    values[is_number] = cells.filter(is_number).cast(pa.float64()).to_numpy()
    return values, given & ~np.isfinite(values)


def _marks_decimals(cells: pa.Array, mark: str, other: str) -> bool:
    grouped = _GROUPED.format(thousands=mark, decimal=other)
    return bool((_matches(cells, f"[{mark}]") & ~_matches(cells, grouped)).any())


def _ungrouped(cells: pa.Array, thousands: str, decimal: str) -> pa.Array:
    grouped = _matches(cells, _GROUPED.format(thousands=thousands, decimal=decimal))
    return pc.if_else(grouped, pc.replace_substring_regex(cells, f"[{thousands}]", ""), cells)


def _matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return as_mask(pc.match_substring_regex(cells, pattern))
