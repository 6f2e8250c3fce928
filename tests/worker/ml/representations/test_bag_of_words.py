"""The paper's bag of words, and the five representations that are fitted on it."""

import importlib

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.feature_extraction.text import CountVectorizer

from labelplan.features.selections.catalog import REPRESENTATIONS
from labelplan_worker.ml.features import Fit
from labelplan_worker.ml.representations import nmf, pca, topics, tsne
from labelplan_worker.ml.representations.bag_of_words import count_grams

NAMES = ["topics", "pca", "nmf", "tsne", "umap"]
AWKWARD = {
    "none": [],
    "one": ["gas price"],
    "empty": ["", "", ""],
    "stop words": ["the and of", "of the", "!!!"],
    "nothing shared": ["gas", "price", "meter"],
    "copies": ["gas price meter"] * 40,
    "one term": ["gas " * count for count in range(1, 3)] + ["x"],
    "two texts": ["gas price meter", "court memo"] * 60,
    "few": ["gas price", "gas deal", "deal price", "memo gas", "memo memo deal", "price price", "gas", ""],
}


def themed(count, words=30):
    """Texts on three themes with their own words, and each text's theme."""
    rng, themes = np.random.default_rng(0), np.arange(count) % 3
    vocabularies = [[f"{stem}{i}" for i in range(12)] + ["the", "Of,"] for stem in ("gas", "Law", "çay")]
    return [" ".join(rng.choice(vocabularies[theme], words)) for theme in themes], themes


def represent(name, texts, dimensions=None):
    if name == "umap":
        pytest.importorskip("umap")
    module = importlib.import_module(f"labelplan_worker.ml.representations.{name}")
    return module.represent(texts, Fit(dimensions))


@pytest.mark.parametrize(("count", "least"), [(50, 2), (3500, 4)])
def test_counts_are_scikit_learns_up_to_the_order_of_terms(count, least):
    texts = [*themed(count, words=5)[0], "", "a I"]
    theirs = CountVectorizer(ngram_range=(1, 3), stop_words="english", min_df=least).fit_transform(texts)
    ours, _ = count_grams(texts)
    probe = np.random.default_rng(0).integers(1, 2**30, len(texts)).astype(float)
    assert sorted(ours.T @ probe) == sorted(theirs.T @ probe)


def test_lengths_count_distinct_words():
    assert count_grams(["The gas, the GAS price", ""])[1].tolist() == [3, 0]


def test_chinese_is_counted_by_pairs_of_characters():
    assert count_grams(["天然气价格", "天然气合同"])[0].toarray().tolist() == [[1] * 3] * 2


@pytest.mark.parametrize("name", NAMES)
def test_the_default_width_is_the_catalogs(name):
    assert represent(name, ["gas"]).vectors.shape == (1, REPRESENTATIONS[name].dimensions)


@pytest.mark.parametrize("name", NAMES)
def test_themes_stay_apart_and_a_second_fit_is_the_same(name):
    count, width = (18, 3) if name == "umap" else (90, REPRESENTATIONS[name].dimensions)
    texts, themes = themed(count)
    vectors = represent(name, texts, width).vectors
    assert (vectors.shape, vectors.dtype) == ((count, width), np.float32)
    nearest = np.argmin(cdist(vectors, vectors) + 1e9 * np.eye(count), axis=1)
    assert (themes[nearest] == themes).mean() > 0.95
    np.testing.assert_array_equal(represent(name, texts, width).vectors, vectors)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_corpora_give_finite_vectors(name, kind):
    features = represent(name, AWKWARD[kind], 2)
    assert features.vectors.shape == (len(AWKWARD[kind]), 2)
    assert np.isfinite(features.vectors).all()


def test_pca_is_the_singular_value_decomposition_of_centred_counts():
    texts, _ = themed(60)
    counts = count_grams(texts)[0].toarray().astype(float)
    left, values, _ = np.linalg.svd(counts - counts.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(
        abs(pca.represent(texts, Fit(5)).vectors), abs(left * values)[:, :5], atol=1e-4
    )


def test_nmf_gives_each_theme_a_factor():
    texts, themes = themed(60)
    weights = nmf.represent(texts, Fit(3)).vectors
    assert weights.min() >= 0
    assert len(set(zip(themes, weights.argmax(axis=1), strict=True))) == 3 == len(set(weights.argmax(axis=1)))


def test_tsne_gives_copies_one_point():
    texts, _ = themed(20)
    vectors = tsne.represent(texts * 2, Fit()).vectors
    np.testing.assert_array_equal(vectors[:20], vectors[20:])


def test_topics_are_the_posterior_mode_that_a_general_optimiser_finds():
    rng = np.random.default_rng(0)
    truth = np.array([[5, 4, 1, 0, 0, 1], [0, 1, 0, 5, 4, 1]]) / 11
    counts = rng.multinomial(30, rng.dirichlet([0.5, 0.5], 10) @ truth)

    def unpack(natural):
        return softmax(natural[:20].reshape(10, 2), axis=1), softmax(natural[20:].reshape(2, 6), axis=1)

    def negative_log_posterior(natural):
        w, theta = unpack(natural)
        return -(np.sum(counts * np.log(w @ theta)) + np.log(w).sum() / 2 + np.log(theta).sum() / (2 * 6))

    expected, _ = unpack(minimize(negative_log_posterior, rng.normal(size=32)).x)
    weights, _ = topics.fit_topics(csr_array(counts.astype(np.float32)), 2, tolerance=-1)
    assert min(abs(weights - expected).max(), abs(weights[:, ::-1] - expected).max()) < 1e-3
