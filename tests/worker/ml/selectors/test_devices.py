"""The code that a GPU runs, on torch's CPU tensors."""

from contextlib import contextmanager

import numpy as np
import pytest

from labelplan.features.selections.catalog import METHODS
from labelplan_worker.ml.features import Features, Fit, Task
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.selectors import farthest_ks, select
from tests.support.documents import documents

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.parametrize("method", [name for name in METHODS if name != "random"])
FEATURES = Features(np.random.default_rng(2).normal(size=(700, 24)).astype(np.float32))


class _NoNumpyOperands(torch.overrides.TorchFunctionMode):
    calls = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.calls += 1
        if function.__name__ not in ("asarray", "as_tensor", "__getitem__", "__setitem__"):
            assert not any(isinstance(each, np.ndarray) for each in args), function
        return function(*args, **kwargs or {})


@contextmanager
def as_strict_as_a_gpu():
    """CPU tensors forgive two things that CUDA does not: numpy operands, and a tensor made with no device."""
    with torch.device("meta"), _NoNumpyOperands() as mode:
        yield mode


@pytest.mark.parametrize("labeled", [[], [3, 99, 400]])
def test_torch_picks_what_numpy_picks(method, labeled, monkeypatch):
    # Pruning breaks ties between whole-number distances in another order.
    monkeypatch.setattr(farthest_ks, "_PrunedSamples", farthest_ks._Samples)
    labeled = np.array(labeled, np.int64)
    with as_strict_as_a_gpu() as mode:
        on_torch = select(method, FEATURES, Task(40, labeled=labeled, device="cpu"))
    assert mode.calls > 40
    assert on_torch.tolist() == select(method, FEATURES, Task(40, labeled=labeled)).tolist()


def test_vectors_that_do_not_fit_on_the_device_are_selected_on_the_cpu(method, monkeypatch):
    def full(*given, **options):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(torch, "asarray", full)
    picks = select(method, FEATURES, Task(5, device="cpu"))
    assert picks.tolist() == select(method, FEATURES, Task(5)).tolist()


def test_the_same_holds_with_terms(method):
    features = lsa.represent([each["text"] for each in documents(150)], Fit(dimensions=8))
    with as_strict_as_a_gpu():
        on_torch = select(method, features, Task(10, device="cpu"))
    assert len(set(on_torch.tolist())) == 10
    if method == "coverage":
        assert on_torch.tolist() == select(method, features, Task(10)).tolist()
