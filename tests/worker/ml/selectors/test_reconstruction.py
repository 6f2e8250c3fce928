import numpy as np
import pytest

from labelplan_worker.ml.features import Features, Task
from labelplan_worker.ml.selectors import reconstruction


def dense(vectors, penalty, steps=3000):
    """The paper's objective, by accelerated proximal gradient on the N × N matrix: row norms, objective."""
    y = vectors.T.astype(float)
    gram = y.T @ y
    rate = 1 / np.linalg.norm(gram, 2)
    w = ahead = np.zeros_like(gram)
    for step in range(steps):
        moved = ahead - rate * (gram @ ahead - gram)
        lengths = np.linalg.norm(moved, axis=1, keepdims=True)
        w, previous = moved * np.maximum(0, 1 - rate * penalty / lengths), w
        ahead = w + step / (step + 3) * (w - previous)
    norms = np.linalg.norm(w, axis=1)
    return norms, np.sum((y - y @ w) ** 2) / 2 + penalty * norms.sum()


def sample(count, width):
    rng = np.random.default_rng(0)
    return (rng.normal(0.3, size=(count, width)) * np.geomspace(1, 3, width)).astype(np.float32)


@pytest.mark.parametrize(("count", "width", "size"), [(70, 10, 12), (70, 20, 35), (40, 60, 10)])
def test_picks_are_the_largest_rows_of_the_dense_solution(count, width, size):
    vectors = sample(count, width)
    solution = reconstruction.Problem(vectors, Task(size)).solve_for(size)
    norms, least = dense(vectors, solution.penalty)
    assert np.count_nonzero(norms) >= size
    assert solution.gap <= reconstruction.GAP
    assert least * (1 - 1e-6) <= solution.objective <= least / (1 - solution.gap)
    picks = reconstruction.select(Features(vectors), Task(size))
    np.testing.assert_allclose(norms[picks], np.sort(norms)[::-1][:size], atol=0.01 * norms.max())


def test_the_largest_penalty_is_where_the_dense_solution_vanishes():
    vectors = sample(40, 6)
    largest = reconstruction.Problem(vectors, Task(1)).largest_penalty
    assert not dense(vectors, 1.001 * largest, 50)[0].any()
    assert dense(vectors, 0.999 * largest, 50)[0].any()


def test_directions_that_labeled_documents_span_are_passed_over():
    groups = np.repeat(np.arange(4), [60, 40, 20, 10])
    vectors = (np.eye(4)[groups] * np.random.default_rng(0).uniform(1, 2, (130, 1))).astype(np.float32)
    assert groups[reconstruction.select(Features(vectors), Task(2))].tolist() == [0, 1]
    picks = reconstruction.select(Features(vectors), Task(2, labeled=np.array([0, 70])))
    assert groups[picks].tolist() == [2, 3]
