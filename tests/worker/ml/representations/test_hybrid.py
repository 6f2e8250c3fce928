import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from labelplan_worker.ml.features import Features
from labelplan_worker.ml.representations.hybrid import join


def test_cosine_is_the_mean_of_the_halves_cosines():
    rng = np.random.default_rng(0)
    lsa, encoded = rng.normal(size=(9, 4)).astype("f4"), 50 * rng.normal(3, size=(9, 7)).astype("f4")
    lengths = np.arange(9, dtype="f4")
    joined = join(Features(lsa, lengths=lengths), encoded)
    expected = (cosine_similarity(lsa) + cosine_similarity(encoded - encoded.mean(0))) / 2
    np.testing.assert_allclose(joined.vectors @ joined.vectors.T, expected, atol=1e-5)
    assert joined.lengths is lengths


def test_one_empty_document_gives_finite_numbers():
    assert np.isfinite(join(Features(np.zeros((1, 2), "f4")), np.ones((1, 3), "f4")).vectors).all()
