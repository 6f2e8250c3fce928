from datetime import date, timedelta

import pyarrow as pa
import pytest

from labelplan.features.corpora.dates import NO_DATE, read_dates


def readings(*values):
    read = read_dates(pa.array(values, pa.large_string()))
    return read.month_first.tolist(), read.day_first.tolist()


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y-%m-%dT23:59:00-08:00",
        "%Y/%m/%d 1:05",
        "%Y%m%d",
        "%d %B %Y",
        "%d-%b-%y",
        "%b %d, %Y 3:48 PM",
        "%a, %d %b %Y 16:39:00 -0700 (PDT)",
        "%A, %B %d, %Y",
    ],
)
def test_a_spelling_that_names_its_order_agrees_with_the_calendar(spelling):
    days = [date(1999, 1, 1) + timedelta(offset) for offset in range(800)]
    expected = [int(f"{day:%Y%m%d}") for day in days]
    assert readings(*(day.strftime(spelling) for day in days)) == (expected, expected)


def test_a_numeric_date_has_two_readings():
    assert readings("1/2/2003", "5/21/2001 3:48 PM", "21.05.01") == (
        [20030102, 20010521, NO_DATE],
        [20030201, NO_DATE, 20010521],
    )


@pytest.mark.parametrize(
    "value",
    ["13/21/2001", "2001-02-29", "1900-02-29", "00/00/0000", "37032", "soon", "1 Foo 2001", "2001-05-211"],
)
def test_what_is_no_date(value):
    assert readings(value) == ([NO_DATE], [NO_DATE])
