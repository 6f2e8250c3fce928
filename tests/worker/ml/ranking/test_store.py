import shutil

import numpy as np
import pytest
from scipy.sparse import random_array

from labelplan_worker.ml.features import Features
from labelplan_worker.ml.ranking import store as stores
from labelplan_worker.ml.ranking.model import Model
from labelplan_worker.ml.ranking.store import Store, write_store


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.setattr(stores, "_BLOCK_ROWS", 16)
    rng = np.random.default_rng(0)
    terms = random_array((100, 40), density=0.05, format="csr", dtype=np.float32, rng=rng)
    features = Features(rng.standard_normal((100, 3), np.float32), terms)
    batches = [features.take(rows) for rows in np.array_split(np.arange(100), 7)]
    write_store(tmp_path, batches, np.arange(100, dtype=np.uint64) % 50)
    return Store(tmp_path), features


def test_rows_come_back_as_written_even_after_the_files_are_removed(written):
    store, features = written
    shutil.rmtree(store.folder)
    rows = np.array([99, 3, 3, 0, 57])
    np.testing.assert_array_equal(store.take(rows).vectors, features.vectors[rows])
    np.testing.assert_array_equal(store.take(rows).terms.toarray(), features.terms.toarray()[rows])
    np.testing.assert_array_equal(store.frequencies, (features.terms.toarray() != 0).sum(0))
    assert sorted(store.keys[store.shuffled]) == list(range(1, 50))


def test_scoring_by_blocks_is_the_plain_product(written):
    store, features = written
    weights = np.random.default_rng(1).standard_normal(43, np.float32)
    expected = np.hstack([features.vectors, features.terms.toarray()]) @ weights + 0.5
    np.testing.assert_allclose(Model(weights[:3], weights[3:], 0.5).score_all(store), expected, atol=1e-5)
