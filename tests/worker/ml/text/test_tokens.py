import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelplan_worker.ml.text.tokens import subwords, tokenize


def words_of(*texts):
    tokens = tokenize(texts)
    words = tokens.words.take(tokens.indices).to_pylist()
    return [words[start:end] for start, end in zip(tokens.bounds, tokens.bounds[1:], strict=False)]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("abAB1éЖж ,—\n\0", max_size=40), max_size=6))
def test_words_match_a_regular_expression(texts):
    assert words_of(*texts) == [re.findall(r"\w\w+", text.lower()) for text in texts]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("STRASSE Straße", "strasse strasse"),
        ("ｆｕｌｌ ﬁle", "full file"),
        ("cafe\u0301", "café"),
        ("İSTANBUL", "istanbul"),
        ("hạn hơn Mỹ mù", "hạn hơn mỹ mù"),
        ("अनुबंध की कीमत।", "अनुबंध की कीमत"),
        ("العَقْد العقـــد أمس", "العقد العقد امس"),
        ("שָׁלוֹם", "שלום"),
        ("東京都", "東京 京都"),
        ("契約をreview。猫", "契約 約を review 猫"),
        ("สัญญา", "สั ัญ ญญ ญา"),
        ("Acme™ «deal»", "acme deal"),
        ("ab\ud800cd", "ab cd"),
        ("confidenAtialities confidenBtialities", "confidenatialities confidenbtialities"),
    ],
)
def test_words_in_any_script(text, words):
    assert words_of(text) == [words.split()]


@pytest.mark.parametrize("invisible", "\u00ad\u200b\u200c\u200d\u200e\u202a\u2060\ufeff\ufe0f")
def test_an_invisible_character_does_not_split_a_word(invisible):
    assert words_of(f"pri{invisible}ce 合{invisible}同") == [["price", "合同"]]


def test_subwords_of_each_kind_of_word():
    words = tokenize([f"цена да gas 2nd 报价 税 {'x' * 31}"]).words
    owners, parts = subwords(words)
    found = {word: parts.filter(owners == index).to_pylist() for index, word in enumerate(words.to_pylist())}
    assert found == {
        "цена": [" цен", "цена", "ена "],
        "да": [" да "],
        "gas": [" gas", "gas "],
        "2nd": [],
        "报价": ["报", "价"],
        "税": ["税"],
        "x" * 31: [],
    }
