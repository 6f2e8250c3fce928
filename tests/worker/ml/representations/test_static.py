import pyarrow as pa

from labelplan_worker.ml.linalg import unit_rows
from labelplan_worker.ml.representations.static import word_vectors


def test_each_word_is_nearest_to_its_synonym():
    words = unit_rows(word_vectors(["lawyer", "petrol", "physician", "salary", "airplane"]))
    synonyms = unit_rows(word_vectors(["attorney", "gasoline", "doctor", "wages", "aircraft"]))
    assert (words @ synonyms.T).argmax(1).tolist() == [0, 1, 2, 3, 4]


def test_unknown_words_are_zero():
    vectors = word_vectors(pa.array(["договор", "contract", "xqzzy", ""]))
    assert vectors.any(1).tolist() == [False, True, False, False]
    assert word_vectors([]).shape == (0, 128)
