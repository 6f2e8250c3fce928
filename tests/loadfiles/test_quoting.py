"""Text in the wrong place is neither imported as an ID nor repeated in an error."""

import json

import pytest

from labelplan.errors import InvalidInput
from labelplan.loadfiles.faults import Faults
from labelplan.loadfiles.limits import Limits
from labelplan.loadfiles.quoting import quoted

PASSAGES = [
    "We agreed to fix the price at forty",
    "Мы решили поднять цены с первого мая",
    "来月から価格を上げることに合意しました",
    "我们同意提价。",
    "เราตกลงที่จะขึ้นราคาในเดือนหน้า",
    "اتفقنا على رفع الأسعار في الشهر القادم",
    "Burn these notes.",
]


@pytest.mark.parametrize("passage", PASSAGES)
def test_a_passage_is_not_quoted(passage):
    assert quoted(passage) == f"of {len(passage)} characters"
    faults = Faults("a.csv", Limits())
    faults.add(2, "Wrong.", column=passage, id=passage)
    error = faults.error(columns=[passage], mapping={"field_columns": [passage]})
    assert passage not in str(error.problem()) + str(faults.by_row())


@pytest.mark.parametrize("cell", ["fix the price", "Burn these notes", "我们同意提价", "نرفع الأسعار غدا"])
def test_three_words_of_a_sentence_are_not_quoted(cell):
    assert quoted(cell) == f"of {len(cell)} characters"


@pytest.mark.parametrize(
    "cell",
    [
        "Further Review Required",
        "not sure",
        "要確認",
        "ABC 0001.002",
        "3f2c9a1e-7b4d-4e0a-9c55-0d6f1b2a8e47",
        "1.0",
    ],
)
def test_a_code_or_an_id_is_quoted(cell):
    assert quoted(cell) == repr(cell)


@pytest.mark.parametrize("passage", PASSAGES)
def test_no_header_key_or_file_name_carries_a_passage_into_an_error(load, zipped, passage):
    for content, options in [
        (f"{passage},memo\nx,7\n", {}),
        (f"A1,{passage}\nA2,x\n", {"header_row": 1}),
        (f"id,{passage},{passage}\n1,a,b\n", {}),
        (json.dumps([{passage: 1}]), {}),
        (json.dumps([{"id": 1, passage: "\0"}]), {}),
        (json.dumps({passage: [{"id": 1}], "more": [{"id": 2}]}), {}),
        (zipped({"a.txt": "x", f"{passage}.pdf": "x"}), {}),
        (zipped({f"a/{passage}.txt": "x", f"b/{passage}.txt": "x"}), {}),
        (zipped({f"{passage}.eml": "Content-Type: multipart/encrypted\n\n"}), {}),
        ("Content-Type: multipart/encrypted\n\n", {"name": f"{passage}.eml"}),
    ]:
        try:
            said = load(content, **options).faults
        except InvalidInput as error:
            said = error.problem()
        assert said and passage not in str(said)


@pytest.mark.parametrize("passage", PASSAGES)
def test_a_passage_is_no_id(load, passage):
    for content in (f"id,text\n{passage},other words\n", json.dumps([{"id": passage}])):
        assert ["reads like text" in fault.message for fault in load(content).faults] == [True]
        assert load(content, allow_text_ids=True)["id"] == [passage]


@pytest.mark.parametrize(
    "rows",
    [
        "A1,one\nfix prices,A2",
        "A1,one\nFED SETS RATE,A2",
        "A1,one\n提高价格,A2",
        "A1,Dear Bob\nplease call,today",
        "A1,See you\nThanks, Bob\nA2,two",
    ],
)
def test_short_text_from_swapped_columns_or_a_line_break_is_no_id(load, rows):
    assert [fault.row for fault in load(f"id,text\n{rows}").faults] == [3]


@pytest.mark.parametrize(
    ("rows", "ids"),
    [
        ("Thanks,A1\nWe agreed to fix the price,A2\nOK,A3", []),
        ("A1,one\nThanks,A2\nA3,three", ["A1", "A3"]),
        ("A1,Dear Bob\nplease call,today\nThanks,Ann\nA2,two", ["A1", "A2"]),
    ],
)
def test_one_word_is_no_id_where_text_has_landed_among_them(load, rows, ids):
    assert load(f"id,text\n{rows}")["id"] == ids


def test_ids_may_have_spaces_and_be_in_any_script(load):
    ids = [
        "ABC 0001",
        "Smith v. Jones Exhibit 12",
        "报价单",
        "合同-2019-001",
        "notes of the call on prices.docx",
    ]
    assert load("id,text\n" + "".join(f"{each},some words\n" for each in ids))["id"] == ids
    assert load(f"Title,text\n{PASSAGES[0]},some words", id_column="Title")["id"] == PASSAGES[:1]
