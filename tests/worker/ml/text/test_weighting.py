import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from labelplan_worker.ml.text import tokens
from labelplan_worker.ml.text.counts import count_words
from labelplan_worker.ml.text.weighting import TfIdf

RNG = np.random.default_rng(0)
TEXTS = [" ".join(f"w{n}" for n in RNG.zipf(1.5, RNG.integers(0, 30))) for _ in range(80)]


def test_counts_of_several_batches_match_scikit_learn(monkeypatch):
    monkeypatch.setattr(tokens, "_BATCH_CHARACTERS", 500)
    ours, theirs = count_words(TEXTS), CountVectorizer()
    np.testing.assert_array_equal(ours.matrix.toarray(), theirs.fit_transform(TEXTS).toarray())
    assert ours.words.to_pylist() == theirs.get_feature_names_out().tolist()


def test_weights_of_unseen_texts_match_scikit_learn():
    ours = TfIdf.fit(count_words(TEXTS[:50]), 1000).weigh(count_words(TEXTS[50:]))
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(TEXTS[:50]).transform(TEXTS[50:])
    np.testing.assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-6)


def test_a_limit_keeps_the_most_frequent_words():
    assert TfIdf.fit(count_words(["aa bb", "aa bb", "bb"]), 1).words.to_pylist() == ["bb"]


def test_no_texts():
    assert count_words([]).matrix.shape == (0, 0)
