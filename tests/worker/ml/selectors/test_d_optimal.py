import numpy as np
import pytest

from labelplan_worker.ml.features import Features, Task
from labelplan_worker.ml.selectors import d_optimal


def naive(vectors, size, labeled=()):
    """Try every row, and keep the one that gives the largest determinant."""
    x, picks = vectors.astype(float), list(labeled)
    ridge = d_optimal.RIDGE * (x**2).sum(axis=1).mean() * np.eye(x.shape[1])
    for _ in range(size):
        logs = np.linalg.slogdet(x[picks].T @ x[picks] + ridge + x[:, :, None] * x[:, None, :])[1]
        logs[picks] = -np.inf
        picks.append(int(logs.argmax()))
    return picks[len(labeled) :]


@pytest.mark.parametrize("labeled", [[], [1, 2], list(range(50))])
@pytest.mark.parametrize("kind", ["normal", "simplex", "low rank"])
def test_each_pick_raises_the_determinant_most(kind, labeled):
    rng = np.random.default_rng(0)
    vectors = {
        "normal": rng.normal(size=(1500, 6)) * np.geomspace(1, 100, 6),
        "simplex": rng.dirichlet(np.ones(6), 1500),
        "low rank": rng.normal(size=(1500, 3)) @ rng.normal(size=(3, 6)),
    }[kind].astype(np.float32)
    picks = d_optimal.select(Features(vectors), Task(60, labeled=np.array(labeled, np.int64)))
    assert picks.tolist() == naive(vectors, 60, labeled)


def test_once_the_picks_span_the_space_the_ridge_plays_no_part():
    vectors = np.random.default_rng(1).normal(size=(900, 10)).astype(np.float32)
    picks, x = d_optimal.select(Features(vectors), Task(400)), vectors.astype(float)
    for step in range(10, 400):
        leverage = ((x @ np.linalg.inv(x[picks[:step]].T @ x[picks[:step]])) * x).sum(axis=1)
        assert leverage[picks[step]] == pytest.approx(np.delete(leverage, picks[:step]).max(), rel=1e-5)
