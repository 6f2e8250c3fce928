import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from labelplan_worker.ml.text.terms import COLUMNS, MAX_CHARACTERS, TfIdf, count_terms, document_frequencies


def row(text, **options):
    counts = count_terms([text], **options)
    return dict(zip(counts.indices.tolist(), counts.data.tolist(), strict=True))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("abAB1éЖж ,\n\0", max_size=40), min_size=1, max_size=6))
def test_counts_match_a_regular_expression(texts):
    counts = count_terms(texts)
    words = [Counter(re.findall(r"\w\w+", text.lower())) for text in texts]
    overlaps = [[sum(a[word] * b[word] for word in a) for b in words] for a in words]
    assert (counts @ counts.T).toarray().tolist() == overlaps


def test_a_word_has_one_column_whatever_surrounds_it():
    assert row("Indemnification").keys() < row("« indemnification » 東京").keys()


def test_long_words_that_differ_only_at_the_end_are_apart():
    assert len(row("confidential confidentiality confidentially")) == 3


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("STRASSE", "Straße"),
        ("ｆｕｌｌ", "full"),
        ("cafe\u0301", "café"),
        ("東京都", "東京 京都"),
        ("契約をreview。猫", "契約 約を review 猫"),
        ("สัญญา", "สั ัญ ญญ ญา"),
        ("ab\ud800cd", "ab cd"),
    ],
)
def test_spellings_with_the_same_terms(one, other):
    assert row(one) == row(other) != {}


def test_marks_do_not_split_a_word():
    assert len(row("अनुबंध")) == 1


def test_pairs_keep_their_order_and_stay_within_a_text():
    counts = count_terms(["gas price", "price gas", "gas"], pairs=True)
    assert (counts @ counts.T).toarray().tolist() == [[3, 2, 1], [2, 3, 1], [1, 1, 1]]


def test_rows_keep_their_place_across_batches():
    sizes = [number % 7 for number in range(2500)]
    counts = count_terms(("word " if size % 2 else "mot\u00e9 ") * size for size in sizes)
    assert counts.sum(1).tolist() == sizes


def test_only_the_start_of_a_huge_text_is_read():
    assert sum(row("abc " * MAX_CHARACTERS).values()) == MAX_CHARACTERS // 4


def test_no_texts():
    assert count_terms([]).shape == (0, COLUMNS)


def test_weights_match_scikit_learn():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.zipf(1.5, rng.integers(0, 30))) for _ in range(50)]
    counts = count_terms(texts)
    ours = TfIdf.fit(document_frequencies(counts), len(texts)).weigh(counts)
    theirs = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


def test_a_limit_keeps_the_most_frequent_terms():
    counts = count_terms(["aa bb", "aa bb", "aa"])
    weights = TfIdf.fit(document_frequencies(counts), 3, max_terms=1).weigh(counts)
    assert weights.toarray().tolist() == [[1], [1], [1]]
