import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from labelplan.stats.error_rates import stand_out, weighted_share


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_equal_weights_give_clopper_and_pearson_s_limits(hits):
    share = weighted_share(np.arange(40) < hits, np.full(40, 2.5), 0.95)
    assert share == pytest.approx((hits / 40, *binomtest(hits, 40).proportion_ci()))


def test_the_limits_hold_where_the_chances_follow_the_errors():
    rng = np.random.default_rng(0)
    chances = np.repeat([0.3, 0.03], [200, 2000])
    wrong = rng.random(2200) < np.repeat([0.3, 0.03], [200, 2000])
    draws = rng.random((500, 2200)) < chances
    shares = np.array([weighted_share(wrong[drawn], 1 / chances[drawn], 0.95) for drawn in draws])
    assert shares[:, 0].mean() == pytest.approx(wrong.mean(), rel=0.05)
    assert ((shares[:, 1] <= wrong.mean()) & (wrong.mean() <= shares[:, 2])).mean() >= 0.95


def test_standing_out_is_fisher_s_test_shared_among_the_checked():
    for bad in range(25):
        p_value = fisher_exact([[bad, 40 - bad], [9, 91]], "greater").pvalue
        marks = stand_out(np.array([40, 50, 50, 0]), np.array([bad, 4, 5, 0]), 0.95)
        assert (marks[0], marks[3]) == (p_value < 0.05 / 3, False)
