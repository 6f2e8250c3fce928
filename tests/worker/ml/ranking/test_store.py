import numpy as np
import pytest

from labelplan_worker.ml.ranking import records, vocabulary
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.featurizer import Block, Featurizer
from labelplan_worker.ml.ranking.model import Model
from labelplan_worker.ml.ranking.shards import count_shard, lowest_distinct
from labelplan_worker.ml.ranking.store import Store
from tests.support.documents import documents
from tests.support.ranking import store_of

TEXTS = [*(each["text"] for each in documents(60)), "válvula leak", "", "安全 alarm 2024", "?"]
ROWS = np.arange(len(TEXTS))


def margins(store):
    rng = np.random.default_rng(0)
    features = store.take(ROWS)
    weights = (rng.standard_normal(each.shape[1], np.float32) for each in (features.vectors, features.terms))
    model = Model(*weights, 0.5)
    return model.score_all(store), model.score(features)


@pytest.mark.parametrize("most_words", [1000, 10])
def test_scoring_stored_levels_is_the_product_with_the_features(monkeypatch, most_words):
    monkeypatch.setattr(vocabulary, "MAX_WORDS", most_words)
    np.testing.assert_allclose(*margins(store_of(TEXTS, block_rows=16)), atol=1e-5)


def test_neither_order_nor_blocks_change_a_bit_of_a_score():
    forwards, _ = margins(store_of(TEXTS))
    backwards, _ = margins(store_of(TEXTS[::-1], block_rows=7))
    np.testing.assert_array_equal(forwards, backwards[::-1])


def test_rows_are_taken_in_the_order_asked():
    store, rows = store_of(TEXTS, block_rows=16), np.array([62, 3, 3, 0, 57])
    some, whole = store.take(rows), store.take(ROWS).take(rows)
    np.testing.assert_array_equal(some.vectors, whole.vectors)
    assert (some.terms != whole.terms).nnz == 0


@pytest.mark.parametrize("texts", [TEXTS, [""] * len(TEXTS)])
def test_records_come_back_whole_even_after_their_files_are_removed(tmp_path, texts):
    store = store_of(texts)
    loaded = []
    for kind, record in ((Featurizer, store.featurizer), (Block, store.block(0))):
        records.save(record, tmp_path / "record")
        loaded.append(records.load(kind, tmp_path / "record"))
        (tmp_path / "record").unlink()
    again = Store(loaded[0], store.keys, store.bounds, lambda _: loaded[1])
    np.testing.assert_array_equal(margins(again), margins(store))


def test_levels_are_bm25_s_weights():
    shard = count_shard(["gas " * 7 + "price"], CONFIG)
    halfway = 2.5 * (0.25 + 0.75 * 8 / 200)
    gas, price = shard.word_matrix().toarray()[0]
    assert gas / price == pytest.approx((7 / (7 + halfway)) / (1 / (1 + halfway)), rel=0.02)


def test_pairs_keep_their_order_and_stay_within_a_text():
    pairs = count_shard(["gas price", "price gas", "gas", "GAS prices"], CONFIG).pair_matrix(2**20)
    assert (pairs @ pairs.T > 0).toarray().tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0] * 4, [1, 0, 0, 1]]


def test_a_sample_has_the_lowest_keys_once_each_and_no_empty_document():
    keys = np.array([9, 0, 4, 2**64 - 1, 4, 7], np.uint64)
    assert lowest_distinct(keys, 2).tolist() == [2, 5]
    assert lowest_distinct(keys, 9).tolist() == [2, 5, 0, 3]
    assert not len(lowest_distinct(keys[1:2], 9))
