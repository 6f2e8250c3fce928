from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist

from labelplan_worker.ml.features import Features, Task
from labelplan_worker.ml.selectors import farthest, farthest_cosine, farthest_kl, farthest_ks
from tests.support.servers import need


def cosine_matrix(vectors):
    return cdist(vectors, vectors, "cosine")


def kl_matrix(vectors):
    mean, sd = np.array([stats.norm.fit(vector.astype(float)) for vector in vectors]).T
    kl = np.log(sd / sd[:, None]) + (sd[:, None] ** 2 + (mean[:, None] - mean) ** 2) / (2 * sd**2) - 0.5
    return kl + kl.T


def ks_matrix(vectors):
    grid = np.unique(vectors)
    distributions = (vectors[:, :, None] <= grid).mean(axis=1)
    return cdist(distributions, distributions, "chebyshev")


CASES = [(farthest_cosine, cosine_matrix), (farthest_kl, kl_matrix), (farthest_ks, ks_matrix)]


def sample(count, width, seed=0):
    """Rounded, so that entries tie within and between vectors."""
    rng = np.random.default_rng(seed)
    vectors = rng.normal(rng.normal(0, 0.2, (count, 1)), rng.uniform(1, 2, (count, 1)), (count, width))
    return vectors.round(1).astype(np.float32)


def assert_greedy(distances, start, picks):
    """Algorithm 1, allowing any choice among ties."""
    chosen = list(start)
    for pick in picks:
        nearest = distances[chosen].min(axis=0)
        assert nearest[pick] == pytest.approx(np.delete(nearest, chosen).max(), rel=1e-5, abs=1e-9)
        chosen.append(pick)


@pytest.mark.parametrize(("selector", "matrix"), CASES)
@pytest.mark.parametrize(("count", "width", "size"), [(40, 7, 40), (1200, 16, 300), (600, 70, 80)])
def test_picks_follow_algorithm_1(selector, matrix, count, width, size):
    vectors = sample(count, width)
    picks, distances = selector.select(Features(vectors), Task(size)), matrix(vectors)
    assert distances[picks[0], picks[1]] == pytest.approx(distances.max(), rel=1e-6)
    assert_greedy(distances, picks[:2], picks[2:])


@pytest.mark.parametrize(("selector", "matrix"), CASES)
def test_labeled_documents_take_the_place_of_the_first_pair(selector, matrix):
    vectors, labeled = sample(900, 12), np.array([5, 80, 700])
    assert_greedy(matrix(vectors), labeled, selector.select(Features(vectors), Task(60, labeled=labeled)))


@pytest.mark.parametrize(("selector", "matrix"), CASES[:2])
def test_past_the_limit_the_first_pair_is_nearly_the_farthest(selector, matrix, monkeypatch):
    monkeypatch.setattr(farthest, "EXACT_PAIR_LIMIT", 100)
    vectors = sample(900, 8)
    picks, distances = selector.select(Features(vectors), Task(20)), matrix(vectors)
    assert distances[picks[0], picks[1]] > 0.95 * distances.max()
    assert_greedy(distances, picks[:2], picks[2:])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("width", "scale"), [(2, 1), (5, 1e30), (40, 1), (41, 1e-30)])
def test_rows_that_a_guessed_pick_rules_out_were_never_the_farthest(width, scale):
    vectors = sample(3000, width) * np.float32(scale)
    picks = farthest_ks.select(Features(vectors), Task(40))
    distributions = (vectors[:, :, None] <= np.unique(vectors)).mean(axis=1)
    from_picks = cdist(distributions[picks], distributions, "chebyshev")
    for turn in range(2, 40):
        nearest = from_picks[:turn].min(axis=0)
        assert nearest[picks[turn]] == pytest.approx(nearest.max())


def test_the_reference_statistic_is_scipys():
    vectors = sample(6, 20)
    expected = [[stats.ks_2samp(a, b, method="asymp").statistic for a in vectors] for b in vectors]
    np.testing.assert_allclose(ks_matrix(vectors), expected, atol=1e-6)


def test_zero_vectors_come_last_by_cosine():
    vectors = np.abs(sample(20, 4))
    vectors[:5] = 0
    picks = farthest_cosine.select(Features(vectors), Task(15, labeled=np.array([0])))
    assert sorted(picks) == list(range(5, 20))


class _Waits:
    """Counts the calls after which a CUDA device would have to report to the host."""

    NAMES = frozenset({"nonzero", "item", "numpy", "__array__", "__bool__", "__int__", "__float__", "tolist"})

    def __init__(self, torch):
        self.count = 0
        waits = self

        class Mode(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, function, types, args=(), kwargs=None):
                masked = function.__name__ == "__getitem__" and getattr(args[1], "dtype", None) == torch.bool
                waits.count += masked or function.__name__ in waits.NAMES
                return function(*args, **kwargs or {})

        self.mode = Mode()


def test_on_a_device_the_ks_picks_are_exact_and_wait_about_once_each():
    need(find_spec("torch"), "the neural extra")
    vectors, waits = sample(1200, 16), _Waits(import_module("torch"))
    with waits.mode:
        picks = farthest_ks.select(Features(vectors), Task(200, device="cpu"))
    assert_greedy(ks_matrix(vectors), picks[:2], picks[2:])
    assert 200 <= waits.count < 300
