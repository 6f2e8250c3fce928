"""What every selector of the paper promises, whatever the vectors."""

import importlib
import tracemalloc

import numpy as np
import pytest

from labelplan.features.selections.catalog import METHODS
from labelplan_worker.ml.features import Features, Task

PAPER = ["kmeans", "d_optimal", "farthest_cosine", "farthest_kl", "farthest_ks", "reconstruction"]
NORMAL = np.random.default_rng(0).normal(size=(30, 5))
AWKWARD = {
    "normal": NORMAL,
    "zeros": np.zeros((30, 5)),
    "copies": np.tile(NORMAL[:3], (10, 1)),
    "constant": np.ones((30, 5)),
    "some zeros": NORMAL * (np.arange(30) % 2)[:, None],
    "one dimension": NORMAL[:, :1],
    "low rank": NORMAL[:, :2] @ NORMAL[:2],
    "wider than long": np.random.default_rng(1).normal(size=(30, 70)),
    "huge": NORMAL * 1e30,
    "tiny": NORMAL * 1e-30,
}

pytestmark = [pytest.mark.parametrize("method", PAPER), pytest.mark.filterwarnings("error")]


def pick(method, vectors, size, labeled=(), **task):
    select = importlib.import_module(f"labelplan_worker.ml.selectors.{method}").select
    vectors = np.array(vectors, np.float32)
    vectors.flags.writeable = False
    return select(Features(vectors), Task(size, labeled=np.array(labeled, np.int64), **task))


@pytest.mark.parametrize("kind", AWKWARD)
def test_picks_are_as_many_as_asked_distinct_and_unlabeled(method, kind):
    for size, labeled in [(1, []), (2, []), (30, []), (9, [0, 4]), (23, range(7))]:
        picks = pick(method, AWKWARD[kind], size, labeled)
        assert picks.dtype == np.int64
        assert len(picks) == len(set(picks.tolist()) & set(range(30)) - set(labeled)) == size


def test_one_document_is_picked(method):
    assert pick(method, NORMAL[:1], 1).tolist() == [0]


@pytest.mark.parametrize("scale", [2.0**-80, 2.0**80])
def test_the_unit_of_measure_changes_nothing(method, scale):
    assert pick(method, NORMAL * scale, 8).tolist() == pick(method, NORMAL, 8).tolist()


def test_a_nested_method_starts_a_larger_selection_with_the_smaller(method):
    vectors = np.random.default_rng(4).normal(size=(200, 8))
    is_start = all(
        pick(method, vectors, 60)[:size].tolist() == pick(method, vectors, size).tolist() for size in (1, 20)
    )
    assert is_start == METHODS[method].nested


def test_cancelling_stops_the_work(method):
    def cancelled(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        pick(method, NORMAL, 9, progress=cancelled)


def test_no_matrix_of_all_pairs_is_built(method):
    vectors = np.random.default_rng(3).normal(size=(6000, 4))
    pick(method, NORMAL, 2)
    tracemalloc.start()
    pick(method, vectors, 6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(vectors) ** 2 / 2
