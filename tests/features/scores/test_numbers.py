import numpy as np
import pyarrow as pa
import pytest

from labelplan.features.scores.numbers import read_numbers


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", " 2.5 ", "-.5", "+3.", "1E-3", "\u22124"], [1, 2.5, -0.5, 3, 0.001, -4]),
        (["", "N/A", "#N/A", "null", "-", "7"], [*[np.nan] * 5, 7]),
        (["12,5", "80", "1,250", "1,5E-2"], [12.5, 80, 1.25, 0.015]),
        (["1,250.25", "2,000", "0.5"], [1250.25, 2000, 0.5]),
        (["1.250,5", "2.000", "3\u00a0000,25"], [1250.5, 2000, 3000.25]),
        (["1.250", "3"], [1.25, 3]),
        (["0,125", "3"], [0.125, 3]),
        (["91%", "", "7.5 %"], [91, np.nan, 7.5]),
    ],
)
def test_numbers_are_read_as_spreadsheets_write_them(cells, values):
    read, is_bad = read_numbers(pa.array(cells))
    np.testing.assert_array_equal(read, values)
    assert not is_bad.any()


@pytest.mark.parametrize(
    "cells",
    [["0.9", "91%"], ["980", "1,250"], ["12,5", "1.25"], ["1", "inf"], ["1", "1e999"], ["1", "high"]],
)
def test_a_value_that_could_be_misread_is_bad(cells):
    assert read_numbers(pa.array(cells))[1].tolist() == [False, True]
