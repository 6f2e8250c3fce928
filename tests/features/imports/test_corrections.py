import random

import pytest

from tests.support.imports import form, listed, send

MAIL = (
    "id,text,Custodian,BEGATTACH,Parent ID,vector\n"
    'A,alpha,Roe,F1,,"[1, 2]"\nB,beta,Doe,F1,,"[3, 4]"\nC,gamma,Doe,,A,\nD,delta,,,,\n'
)


@pytest.fixture
def corpus(api):
    corpus = api.corpus()
    send(api, corpus, MAIL)
    return corpus


def by_id(api, corpus):
    return {each["id"]: {"text": each["text"], **each["fields"]} for each in listed(api, corpus)}


def largest_family(api, corpus):
    return api.ok("GET", f"/v1/corpora/{corpus}/profile")["families"]["largest"]


def test_an_overlay_is_advised_to_update_and_then_loses_nothing(api, corpus):
    before = by_id(api, corpus)
    overlay = "id,Responsive,custodian\nB,Yes,Poe\nA,No,Roe\n"
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form(overlay))
    assert "options.update" in problem["detail"] and "replace" not in problem["detail"]
    first, second = (fault["message"] for fault in problem["faults"])
    assert "differs in Custodian, Responsive, and lacks the text, the vector, BEGATTACH, the family." in first
    assert "differs in Responsive, and lacks" in second

    result = send(api, corpus, overlay, update=True)

    assert (result["counts"]["updated"], result["changed_texts"], result["notes"]) == (2, 0, [])
    before["A"] |= {"Responsive": "No"}
    before["B"] |= {"Responsive": "Yes", "Custodian": "Poe"}
    assert by_id(api, corpus) == before
    assert largest_family(api, corpus) == 3
    assert len(api.select(corpus, size=2, representation="supplied", population={"ids": ["A", "B"]})) == 2
    again = send(api, corpus, overlay, update=True)
    assert (again["counts"]["unchanged"], again["corpus_version"]) == (2, 2)


def test_an_updated_document_equals_one_imported_whole(api, corpus):
    send(api, corpus, 'id,Custodian,vector\nC,Moe,"[5, 6]"\n', update=True)
    whole = 'id,text,Custodian,Parent ID,vector\nC,gamma,Moe,A,"[5, 6]"\n'
    assert send(api, corpus, whole)["counts"]["unchanged"] == 1


def test_a_replace_that_would_erase_text_must_say_so(api, corpus):
    overlay = "id,Responsive\nA,Yes\n"
    for options in ({}, {"skip_bad_rows": True}):
        problem = api.failed(f"/v1/corpora/{corpus}/imports", **form(overlay, replace=True, **options))
        assert "would erase the texts" in problem["detail"] and "options.update" in problem["detail"]
    assert by_id(api, corpus)["A"]["text"] == "alpha"
    assert send(api, corpus, overlay, replace=True, text_columns=[])["changed_texts"] == 1
    assert by_id(api, corpus)["A"] == {"text": "", "Responsive": "Yes"}


def test_a_blank_erases_only_when_told(api, corpus):
    sparse = [{"id": "A", "text": "new"}, {"id": "B", "Custodian": "Poe"}]
    result = api.run(f"/v1/corpora/{corpus}/imports", json={"documents": sparse, "options": {"update": True}})
    assert "2 blank cells erased nothing" in result["notes"][1]
    now = by_id(api, corpus)
    assert [(now[each]["text"], now[each]["Custodian"]) for each in "AB"] == [("new", "Roe"), ("beta", "Poe")]
    send(api, corpus, "id,Custodian,Parent ID\nC,,\n", update=True, blank_clears=True)
    assert (by_id(api, corpus)["C"], largest_family(api, corpus)) == ({"text": "gamma"}, 2)


def test_an_unknown_id_is_added_only_with_its_text(api, corpus):
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form("id,Custodian\nA,Poe\na,Poe\n", update=True))
    assert [(fault["row"], fault["id"]) for fault in problem["faults"]] == [(3, "a")]
    counts = send(api, corpus, "id,text\nE,new\nA,other\nB,beta\n", update=True)["counts"]
    assert [counts[name] for name in ("rows", "added", "updated", "unchanged")] == [3, 1, 1, 1]


def test_columns_keep_the_roles_that_they_had(api):
    corpus = api.corpus()
    send(api, corpus, "id,text,Message,Kin\nA,alpha,short,1\nB,beta,short,2\n", family_column="Kin")
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form("id,Message\nA,other\n", update=True))
    assert "in this corpus it is a field" in problem["detail"]
    send(api, corpus, "id,OCR2\nC,gamma\n", text_columns=["OCR2"])
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form("id,ocr2\nC,mended\n", update=True))
    assert "'ocr2' in options.text_columns" in problem["detail"]
    send(api, corpus, "id,kin\nB,1\n", update=True)
    assert largest_family(api, corpus) == 2


def test_options_that_contradict_are_refused(api, corpus):
    path = f"/v1/corpora/{corpus}/imports"
    assert "not both" in api.refused("POST", path, **form(MAIL, update=True, replace=True))
    assert "needs `update`" in api.refused("POST", path, **form(MAIL, blank_clears=True))


@pytest.mark.parametrize("way", ["update", "replace"])
def test_a_new_text_takes_finality_away_and_says_so(api, corpus, way):
    review = api.review(corpus)
    api.label(review, {"A": True, "B": True}, final=True)
    result = send(api, corpus, "id,text,Custodian\nA,other,Roe\nB,beta,Poe\n", **{way: True})

    def labels():
        items = api.ok("GET", f"/v1/reviews/{review}/labels")["items"]
        return [(each["value"], each["final"], each["text_changed"]) for each in items]

    assert result["changed_texts"] == 1
    assert labels() == [("positive", False, True), ("positive", True, False)]
    line = api.ok("GET", f"/v1/reviews/{review}/history", params={"id": "A"})["items"][-1]
    assert line["cause"] == {"kind": "text_changed", "id": result["id"]}
    api.label(review, {"A": False}, final=True)
    assert labels()[0] == ("negative", True, False)


def test_a_new_text_marks_a_first_pass_label_and_spares_its_reviewer(api, corpus):
    review = api.review(corpus)
    api.label(review, {"A": True, "B": True}, reviewer="Ann")
    send(api, corpus, "id,text\nA,other\n", update=True)

    items = api.ok("GET", f"/v1/reviews/{review}/labels")["items"]
    assert [(each["text_changed"], each["reviewer"]) for each in items] == [
        (True, "(new text)"),
        (False, "Ann"),
    ]
    api.label(review, {"A": False}, final=True, reviewer="Bob")
    ann, _ = api.ok("GET", f"/v1/reviews/{review}/reviewers")["items"]
    assert (ann["labels"], ann["overturned"]) == (1, 0)


def test_dates_are_still_read_in_the_order_of_the_import_that_gave_them(api):
    corpus = api.corpus()
    send(api, corpus, "id,Sent\nUS1,01/02/2003\nUS2,01/31/2003\n")
    send(api, corpus, "id,Sent\nUK1,01/02/2003\nUK2,31/01/2003\n")
    send(api, corpus, "id,Tag\nUS1,x\nUK1,x\nUK2,x\n", update=True)
    february = {"dates": {"Sent": {"from": "2003-02-01"}}}
    assert api.sample(corpus, size=1, population=february)[1] == ["UK1"]


def test_a_shuffled_update_over_many_row_groups_matches_a_dictionary(sqlite_api):
    chance = random.Random(1)
    expected = {f"D{n}": {"text": f"{n} " + "x" * 9000, "a": str(n)} for n in range(1200)}
    corpus = sqlite_api.corpus([{"id": each, **columns} for each, columns in expected.items()])
    changes = [{"id": each, "b": each + "y" * 9000} for each in chance.sample(list(expected), 1000)]
    assert sqlite_api.add(corpus, changes, update=True)["counts"]["updated"] == 1000
    for change in changes:
        expected[change["id"]]["b"] = change["b"]
    path = f"/v1/corpora/{corpus}/documents"
    for start in (0, 1000):
        page = sqlite_api.ok(
            "GET", path, params={"include_text": True, "limit": 1000, "cursor": f"2.{start}"}
        )
        for each in page["items"]:
            assert {"text": each["text"], **each["fields"]} == expected.pop(each["id"])
    assert not expected
