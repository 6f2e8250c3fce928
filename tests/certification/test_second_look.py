import pytest

from labelplan.certification.second_look import (
    after_second_look,
    awaits_second_look,
    before_sensitivity,
    with_sensitivity,
)


@pytest.mark.parametrize(
    ("readings", "awaits", "is_hit"),
    [
        ([False], False, False),
        ([True], True, True),
        ([True, False], False, False),
        ([True, True], False, True),
        ([True, True, False], False, True),
        ([False, True, False], False, True),
    ],
)
def test_only_a_first_hit_can_be_taken_back(readings, awaits, is_hit):
    assert (awaits_second_look(readings), any(after_second_look(readings))) == (awaits, is_hit)


def test_sensitivity_scales_the_misses():
    # 80 found and 15 misses seen, which are three quarters of 20.
    assert with_sensitivity(80 / 95, 0.75) == pytest.approx(0.8)
    assert before_sensitivity(0.8, 0.75) == pytest.approx(80 / 95)
