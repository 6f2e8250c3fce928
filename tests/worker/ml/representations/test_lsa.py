import numpy as np
import pytest

from labelplan_worker.ml.features import Fit
from labelplan_worker.ml.representations import lsa


def topical_texts(count, words, separator=" "):
    """Text i draws on third i % 3 of the words."""
    rng = np.random.default_rng(0)
    topics = np.array_split(words, 3)
    return [separator.join(rng.choice(topics[i % 3], 30)) for i in range(count)]


def assert_topics_are_apart(vectors):
    similarity = vectors @ vectors.T
    same = np.equal.outer(*[np.arange(len(vectors)) % 3] * 2)
    assert similarity[same].min() > similarity[~same].max()


WORDS = [f"word{n}" for n in range(60)]


def test_vectors_match_a_dense_decomposition():
    features = lsa.represent(topical_texts(90, WORDS), Fit(dimensions=2))
    dense = features.terms.toarray()
    left, strengths, _ = np.linalg.svd(dense - dense.mean(0), full_matrices=False)
    exact = left[:, :2] * strengths[:2]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    np.testing.assert_allclose(np.abs(features.vectors), np.abs(exact), atol=0.01)


def test_texts_without_spaces_group_by_topic():
    words = [chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n) for n in range(60)]
    assert_topics_are_apart(lsa.represent(topical_texts(60, words, ""), Fit(dimensions=4)).vectors)


def test_texts_outside_the_fitted_sample_are_projected(monkeypatch):
    monkeypatch.setattr(lsa, "FIT_DOCUMENTS", 50)
    monkeypatch.setattr(lsa, "_BATCH", 64)
    assert_topics_are_apart(lsa.represent(topical_texts(200, WORDS), Fit(dimensions=4)).vectors)


@pytest.mark.parametrize("texts", [[], [""] * 5, ["only one"], ["the of"] * 4, ["aa", "bb", "?!"]])
def test_texts_with_nothing_to_tell_them_apart_give_zero_vectors(texts):
    features = lsa.represent(texts, Fit())
    assert features.vectors.shape == (len(texts), lsa.DIMENSIONS)
    assert not features.vectors.any()


def test_two_distinct_texts_are_opposite():
    vectors = lsa.represent(["gas price", "lunch menu"] * 5, Fit()).vectors
    np.testing.assert_allclose(vectors[:3] @ vectors[0], [1, -1, 1], atol=1e-5)


def test_lengths_count_distinct_words():
    assert lsa.represent(["aa bb aa", "", "cc"], Fit()).lengths.tolist() == [2, 0, 1]
    assert lsa.represent(["see  a.example/b/cc now", "合同" * 30], Fit()).words.tolist() == [3, 4]
