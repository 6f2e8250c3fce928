import numpy as np
from scipy.special import expit

from labelplan_worker.ml.ranking.label_errors import Readings, error_chances


def test_the_chances_are_near_those_of_bayes_rule_with_the_true_rates():
    rng = np.random.default_rng(0)
    count = 20_000
    scores = rng.normal(size=count)
    prior = expit(4 * scores - 3)
    truth = rng.random(count) < prior
    reviewers = rng.integers(2, size=count)
    miss = np.array([0.05, 0.35])[reviewers]
    false_hit = np.array([0.01, 0.08])[reviewers]
    positive = rng.random(count) < np.where(truth, 1 - miss, false_hit)
    if_relevant = prior * np.where(positive, 1 - miss, miss)
    if_not = (1 - prior) * np.where(positive, false_hit, 1 - false_hit)
    expected = np.where(positive, if_not, if_relevant) / (if_relevant + if_not)

    chances = error_chances(
        scores[:, None], Readings(np.arange(count), positive, np.zeros(count, bool), reviewers)
    )
    assert np.abs(chances - expected).mean() < 0.015
    assert abs(chances.sum() / (positive != truth).sum() - 1) < 0.15
