import pyarrow as pa

from labelplan_worker.ml.features import Fit
from labelplan_worker.ml.linalg import unit_rows
from labelplan_worker.ml.representations import lsa
from labelplan_worker.ml.representations.static import word_vectors


def test_each_word_is_nearest_to_its_synonym():
    words = unit_rows(word_vectors(["lawyer", "petrol", "physician", "salary", "airplane"]))
    synonyms = unit_rows(word_vectors(["attorney", "gasoline", "doctor", "wages", "aircraft"]))
    assert (words @ synonyms.T).argmax(1).tolist() == [0, 1, 2, 3, 4]


def test_unknown_words_are_zero():
    vectors = word_vectors(pa.array(["договор", "contract", "xqzzy", ""]))
    assert vectors.any(1).tolist() == [False, True, False, False]
    assert word_vectors([]).shape == (0, 128)


def test_texts_that_share_no_word_are_joined_by_meaning():
    texts = ["lawyer lawsuit", "petrol engine", "attorney litigation", "gasoline motor"]
    features = lsa.represent(texts * 2, Fit())
    static = unit_rows(features.terms @ features.term_vectors)
    assert (static[:2] @ static[2:4].T).argmax(1).tolist() == [0, 1]


def test_a_few_english_words_in_another_language_give_no_embeddings():
    assert lsa.represent(["цена на газ gas", "договор на газ gas"] * 2, Fit()).term_vectors is None
