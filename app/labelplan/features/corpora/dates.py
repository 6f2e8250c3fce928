"""Dates, which are stored as they were written and read only when a range asks for them.

A date is the calendar day as written: the time and its zone are ignored. It is held as the number YYYYMMDD.
"""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.errors import InvalidInput
from labelplan.features.corpora.fields import split_values
from labelplan.features.corpora.schemas import DateRange
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.loadfiles.rows import Mask, as_mask

Days = NDArray[np.int64]
NO_DATE = 0
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: n for n, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_MONTH_NUMBERS |= {spelling: n for n in range(1, 13) for spelling in (f"{n}", f"{n:02d}")}
_DAYS_IN_MONTH = np.array([0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+)?"
_YEAR, _DAY, _NAME = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_TIME = r"(?:(?:t|,?\s+(?:at\s+)?)\d\d?[:.]?\d\d.*|z)?"
_DAY_OR_MONTH_FIRST = r"(?P<month>\d\d?)[-/.] ?(?P<day>\d\d?)[-/.] ?" + _YEAR
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?|[a-z]{3})[-/.](?P<day>\d\d?)",
    _DAY_OR_MONTH_FIRST,
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:\d{6})?",
    rf"{_DAY}\.?[- /]?{_NAME},?[- /]?{_YEAR}",
    rf"{_NAME}\s+{_DAY},?\s+{_YEAR}",
)


@dataclass(frozen=True)
class Readings:
    """The two differ only for a spelling such as 01/02/2003."""

    month_first: Days
    day_first: Days


def read_dates(values: pa.Array) -> Readings:
    encoded = values.dictionary_encode()
    written = pc.utf8_lower(encoded.dictionary)
    month_first, day_first = np.zeros((2, len(written)), np.int64)
    pending = np.arange(len(written))
    for spelling in _SPELLINGS:
        parts = pc.extract_regex(written.take(pending), f"^{_WEEKDAY}{spelling}{_TIME}$")
        fits = as_mask(parts.is_valid())
        parts, indices, pending = parts.filter(fits), pending[fits], pending[~fits]
        year, day = (parts.field(name).cast(pa.int64()).to_numpy() for name in ("year", "day"))
        # The POSIX rule for a year of two digits.
        is_short = pc.binary_length(parts.field("year")).to_numpy() == 2
        year = year + is_short * np.where(year < 69, 2000, 1900)
        month = _month_numbers(parts.field("month"))
        month_first[indices] = day_first[indices] = _days(year, month, day)
        if spelling is _DAY_OR_MONTH_FIRST:
            day_first[indices] = _days(year, day, parts.field("month").cast(pa.int64()).to_numpy())
    indices = encoded.indices.to_numpy()
    return Readings(month_first[indices], day_first[indices])


def _month_numbers(names: pa.Array) -> Days:
    indices = pc.index_in(names, value_set=pa.array(list(_MONTH_NUMBERS), names.type)).fill_null(-1)
    numbers: Days = np.array([*_MONTH_NUMBERS.values(), 0])[indices.to_numpy()]
    return numbers


def _days(year: Days, month: Days, day: Days) -> Days:
    is_leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0))
    last_day = _DAYS_IN_MONTH[np.where(month <= 12, month, 0)] - ((month == 2) & ~is_leap)
    return np.where((day >= 1) & (day <= last_day) & (year > 0), year * 10_000 + month * 100 + day, NO_DATE)


def read_days(snapshot: Snapshot, field: str, order: str | None, location: str) -> tuple[Days, Rows]:
    """Returns every value of the field as a day, and the row that holds it."""
    values, rows = split_values(snapshot.field(field))
    readings = read_dates(values)
    if order:
        return readings.month_first if order == "month_first" else readings.day_first, rows
    return _settle_order(snapshot, field, readings, rows, location), rows


def in_range(snapshot: Snapshot, field: str, wanted: DateRange, location: str) -> Mask:
    """Marks the documents that have a date in the range."""
    days, rows = read_days(snapshot, field, wanted.order, location)
    if wanted.undated is None and len(unread := np.unique(rows[days == NO_DATE])):
        raise InvalidInput(
            f"{location}: {len(unread):,} documents have a value that is no date, such as "
            f'{snapshot.ids_at(unread[:3])}. Mend them, or set `undated` to "include" or "exclude".'
        )
    inside = np.full(len(snapshot), wanted.undated == "include")
    inside[rows[days != NO_DATE]] = False
    start, end = _number(wanted.start or date.min), _number(wanted.end or date.max)
    inside[rows[(start <= days) & (days <= end)]] = True
    return inside


def _settle_order(snapshot: Snapshot, field: str, readings: Readings, rows: Rows, location: str) -> Days:
    """A day above 12 shows the order, but only of its own import: volumes come from several countries."""
    month_first, day_first = readings.month_first, readings.day_first
    versions = snapshot.first_versions(field)[rows]
    proves_month_first, proves_day_first = (
        np.isin(versions, versions[(this != NO_DATE) & (other == NO_DATE)])
        for this, other in ((month_first, day_first), (day_first, month_first))
    )
    is_open = (month_first != day_first) & (month_first != NO_DATE) & (day_first != NO_DATE)
    if len(unsure := np.flatnonzero(is_open & (proves_month_first == proves_day_first))):
        first, [document] = unsure[0], snapshot.ids_at(rows[unsure[:1]])
        raise InvalidInput(
            f"{location}: the day and month are ambiguous. The date of {document!r} could be "
            f'{_iso(month_first[first])} or {_iso(day_first[first])}. Set `order` to "month_first" or '
            '"day_first".'
        )
    return np.where(
        is_open, np.where(proves_month_first, month_first, day_first), np.maximum(month_first, day_first)
    )


def _number(day: date) -> int:
    return day.year * 10_000 + day.month * 100 + day.day


def _iso(number: int) -> str:
    return f"{number // 10_000:04d}-{number // 100 % 100:02d}-{number % 100:02d}"
