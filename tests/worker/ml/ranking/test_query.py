import pytest

from labelplan_worker.ml.ranking.query import query_likeness
from tests.support.ranking import store_of

OTHERS = [
    "lunch party at noon",
    "обед у стены",
    "الغداء عند الظهر",
    "中午一起吃饭",
    "Mittag um zwölf",
    "hơn mù",
]


def likeness(query, texts):
    return query_likeness(store_of([*texts, *OTHERS], block_rows=4), query).tolist()


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("عقد", ["وقعنا العقد", "نسخة بالعقد", "عَقْدُها"]),
        ("العقد", ["عقد جديد", "للعقد"]),
        ("חוזה", ["החוזה נחתם", "בחוזה"]),
        ("цена", ["согласуем цену", "цены", "ценами"]),
        ("税", ["增值税发票", "税"]),
        ("계약", ["계약서를 보냈다"]),
        ("Absprache", ["die Preisabsprache", "Absprachen"]),
        ("sözleşme", ["SÖZLEŞMENİN sonu"]),
        ("hạn Mỹ", ["thời hạn", "nước Mỹ"]),
        ("कीमत", ["कीमतों में"]),
        ("pricing", ["the pri\u00adce", "prices"]),
        ("art", ["modern arts"]),
        ("2024", ["in 2024"]),
    ],
)
def test_a_query_finds_the_forms_of_its_words_and_nothing_else(query, texts):
    assert [each > 0 for each in likeness(query, texts)] == [True] * len(texts) + [False] * len(OTHERS)


def test_the_word_itself_outranks_its_compounds_and_those_its_stem():
    exact, compound, stem = likeness("contract", ["contract", "subcontractor", "contrast"])[:3]
    assert exact > compound > stem


def test_rare_and_adjacent_words_count_most():
    adjacent, apart, rare, common = likeness(
        "price fixing", ["price fixing", "fixing a price", "fixing", *["price"] * 5]
    )[:4]
    assert adjacent > apart > rare > common


@pytest.mark.parametrize(
    "query", ["?!", "x" * 100_000, " ".join(f"zz{number}" for number in range(9000))], ids=len
)
def test_an_odd_query_matches_nothing(query):
    assert not any(likeness(query, []))
