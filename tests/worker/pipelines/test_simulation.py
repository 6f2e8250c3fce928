import itertools
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.naive_bayes import MultinomialNB

from labelplan_worker.ml.features import Features, Task
from labelplan_worker.ml.selectors import select
from labelplan_worker.pipelines.studies.classifiers import CLASSIFIERS, SMOOTHINGS, stratified_folds
from labelplan_worker.pipelines.studies.findings import RandomCurve, estimate, summarise
from labelplan_worker.pipelines.studies.metrics import score
from labelplan_worker.pipelines.studies.simulation import Design, Simulation

RNG = np.random.default_rng(0)
TRUTH = RNG.random(200) < 0.3
RATES = RNG.gamma(0.3, 0.1, (2, 300)) + RNG.gamma(0.3, 0.4, 300)
COUNTS = csr_array(RNG.poisson(RATES[TRUTH.astype(int)]).astype(np.float32))
VECTORS = {name: Features(RNG.normal(size=(200, 6)).astype(np.float32)) for name in ("pca", "nmf")}
TRAIN, TEST = np.arange(60), np.arange(60, 200)
DESIGN = Design([8, 30], splits=3, seed=1)


def log_odds(model, rows):
    return np.diff(model.predict_joint_log_proba(rows))[:, 0]


def test_naive_bayes_and_its_tuning_are_scikit_learns():
    terms, folds = COUNTS.astype(float), stratified_folds(TRUTH[TRAIN])
    assert np.ptp(np.bincount(folds, TRUTH[TRAIN])) <= 1 and folds.max() == 4
    search = GridSearchCV(
        MultinomialNB(),
        {"alpha": SMOOTHINGS},
        scoring=lambda model, rows, truth: metrics.roc_auc_score(truth, log_odds(model, rows)),
        cv=PredefinedSplit(folds),
    ).fit(terms[TRAIN], TRUTH[TRAIN])
    scores, alpha = CLASSIFIERS["naive_bayes"].predict(terms, TRUTH, TRAIN, TEST)
    assert search.cv_results_["mean_test_score"][SMOOTHINGS.index(alpha)] == pytest.approx(search.best_score_)
    expected = log_odds(MultinomialNB(alpha=alpha).fit(terms[TRAIN], TRUTH[TRAIN]), terms[TEST])
    np.testing.assert_allclose(scores, expected, atol=1e-9)


def test_logistic_regression_is_as_on_the_whole_vocabulary():
    classifier = CLASSIFIERS["logistic_regression"]
    terms = classifier.prepare(COUNTS)
    scores, strength = classifier.predict(terms, TRUTH, TRAIN, TEST)
    model = LogisticRegression(C=strength).fit(terms[TRAIN], TRUTH[TRAIN])
    np.testing.assert_allclose(scores, model.decision_function(terms[TEST]), atol=1e-6)


def test_scores_with_ties_are_scikit_learns():
    odds = (np.random.default_rng(1).normal(size=200) + TRUTH).round(1)
    chances, found = 1 / (1 + np.exp(-odds)), score(odds, TRUTH)
    assert found.auc == pytest.approx(metrics.roc_auc_score(TRUTH, odds))
    assert found.average_precision == pytest.approx(metrics.average_precision_score(TRUTH, odds))
    assert found.brier == pytest.approx(metrics.brier_score_loss(TRUTH, chances))
    bins = [np.floor(10 * chances) == place for place in range(10)]
    gaps = [held.mean() * abs(chances[held].mean() - TRUTH[held].mean()) for held in bins if held.any()]
    assert found.calibration_error == pytest.approx(sum(gaps))


def test_an_interval_is_students_widened_for_shared_documents():
    values = np.array([0.70, 0.74, 0.71, 0.77])
    plain = stats.t.interval(0.9, 3, values.mean(), stats.sem(values))
    assert (estimate(values, 0, 0.9).low, estimate(values, 0, 0.9).high) == pytest.approx(plain)
    assert estimate(values, 0.25, 0.9).high - 0.73 == pytest.approx(np.sqrt(2) * (plain[1] - 0.73))


def test_worth_is_read_off_the_random_curve():
    curve = RandomCurve([10, 100, 1000], [0.6, 0.7, 0.8])
    assert curve.worth(100, 0.1 * np.log10(2)) == (pytest.approx(2), "estimate")
    assert curve.worth(100, -0.1 * np.log10(4)) == (pytest.approx(0.25), "estimate")
    assert curve.worth(100, 0.15) == (pytest.approx(10), "at_least")
    assert curve.worth(100, -0.15) == (pytest.approx(0.1), "at_most")


@pytest.fixture(scope="module")
def simulated():
    simulation = Simulation(COUNTS, TRUTH, np.arange(200, dtype=np.uint64) // 2, DESIGN)
    runs = list(simulation.random_runs())
    for method, name in itertools.product(["kmeans", "d_optimal"], VECTORS):
        runs += simulation.runs(method, name, VECTORS[name])
    return simulation, runs, summarise(simulation, runs, 0.95)


def test_splits_keep_the_share_of_positives_and_picks_come_from_the_training_side(simulated):
    simulation, runs, _ = simulated
    assert len({tuple(test) for _, test in simulation.splits}) == 3
    for train, test in simulation.splits:
        assert sorted([*train, *test]) == list(range(200))
        assert (len(test), TRUTH[test].sum()) == (40, round(TRUTH.sum() / 5))
    for run in runs:
        assert len(set(run.picks) & set(simulation.splits[run.split][0])) == run.budget
        assert run.method == "random" or len(set(run.picks // 2)) == run.budget


@pytest.mark.parametrize("method", ["kmeans", "farthest_kl", "reconstruction"])
def test_a_study_picks_what_a_selection_of_each_size_would(method):
    simulation = Simulation(COUNTS, TRUTH, np.arange(200, dtype=np.uint64), Design([3, 12, 30], 1, seed=1))
    train, seed = simulation.splits[0][0], int(simulation._rng(0, 0).integers(2**31))
    for run in simulation.runs(method, "pca", VECTORS["pca"]):
        alone = select(method, VECTORS["pca"].take(train), Task(run.budget, seed))
        assert run.picks.tolist() == train[alone].tolist()


def test_the_regression_is_least_squares(simulated):
    _, runs, findings = simulated
    picked = [run for run in runs if run.method != "random"]
    design = [
        [run.method == "kmeans", run.representation == "pca", run.budget, run.split == 1, run.split == 2, 1]
        for run in picked
    ]
    fitted = np.linalg.lstsq(np.array(design, float), [run.scores.auc for run in picked])[0]
    effects = {effect.name: effect.estimate for effect in findings.regression}
    assert [effects["kmeans"] - effects["d_optimal"], effects["pca"] - effects["nmf"]] == pytest.approx(
        fitted[:2]
    )


def test_overlap_counts_the_picks_in_common(simulated):
    _, runs, findings = simulated
    names = [arm.name for arm in findings.overlap.arms]
    picks = {(run.method, run.representation, run.split): set(run.picks) for run in runs if run.budget == 30}
    common = sum(len(picks["kmeans", "pca", split] & picks["d_optimal", "nmf", split]) for split in range(3))
    share = findings.overlap.shares[names.index("kmeans on pca")][names.index("d_optimal on nmf")]
    assert share == pytest.approx(common / 90, abs=1e-4)
    assert np.diag(findings.overlap.shares).tolist() == [1] * 5


def test_picks_on_noise_are_not_called_better_than_random(simulated):
    assert simulated[2].statement.endswith(("could be chance.", ")."))


def test_picks_of_one_class_are_not_praised_because_random_ones_did_worse_still(simulated):
    simulation, runs, _ = simulated
    runs = [
        replace(run, scores=replace(run.scores, auc=0.47 if run.method == "random" else 0.5)) for run in runs
    ]
    assert "no method did better than guessing" in summarise(simulation, runs, 0.95).statement
