import json

import pyarrow as pa
import pytest

from labelplan.errors import InvalidInput
from labelplan.features.labels.codes import UNKNOWN, Code, codes_of_values
from labelplan.features.labels.pairs import Known
from labelplan.features.labels.reading import read_overlay
from labelplan.features.labels.schemas import USUAL_CODING, OverlayOptions
from labelplan.loadfiles.limits import Limits
from labelplan.tables.reviews import Review

IDS = ["00012", "12", "1E5", "NA", "Hafþór", "=1+1"]
VALUES = ["Responsive", "Not Responsive", "Non-Responsive", "Tech Issue", "", "Yes"]
MEANT = {"00012": "positive", "12": "negative", "1E5": "negative", "NA": "neutral", "=1+1": "positive"}


def table(header=("Control Number", "Responsive"), separator=",", quote="", end="\r\n"):
    rows = [header, *zip(IDS, VALUES, strict=True)]
    return "".join(separator.join(quote + cell + quote for cell in row) + end for row in rows)


@pytest.fixture
def review(sqlite_api):
    return sqlite_api.review(sqlite_api.corpus([{"id": each} for each in IDS]))


def upload(review, content, name="coding.csv", **options):
    data = content if isinstance(content, bytes) else content.encode()
    return {
        "path": f"/v1/reviews/{review}/labels",
        "files": {"file": (name, data)},
        "data": {"options": json.dumps(options)},
    }


def labels(api, review):
    return {each["id"]: each["value"] for each in api.ok("GET", f"/v1/reviews/{review}/labels")["items"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("coding.csv", table()),
        ("coding.csv", ("sep=;\r\n" + table(separator=";") + ";\r\n").encode("cp1252")),
        ("coding.txt", table(separator="\t").encode("utf-16")),
        ("coding.dat", table(("BEGBATES", "Coding"), "\x14", "þ").encode("utf-8-sig")),
        (
            "coding.jsonl",
            "".join(json.dumps({"id": i, "value": v}) + "\n" for i, v in zip(IDS, VALUES, strict=True)),
        ),
    ],
    ids=["csv", "european-excel", "unicode-text", "concordance", "json-lines"],
)
def test_an_overlay_gives_the_same_labels_however_it_was_saved(sqlite_api, review, name, content):
    entry = sqlite_api.run(**upload(review, content, name))
    assert (entry["received"], entry["added"], entry["blank"], entry["file"]["name"]) == (6, 5, 1, name)
    assert labels(sqlite_api, review) == MEANT


@pytest.mark.parametrize("format", ["csv", "dat"])
def test_our_own_download_can_be_coded_and_sent_back(api, format):
    corpus = api.corpus([{"id": each} for each in [*IDS, "-3", "@x", "'=2"]])
    review, (sample, ids) = api.review(corpus), api.sample(corpus, size=9)
    query = {"format": format, "id_header": "Control Number", "tag_column": "Responsive"}
    api.run(**upload(review, api.get(sample["ids_url"], params=query).content, f"back.{format}"))
    assert labels(api, review) == dict.fromkeys(ids, "positive")


def test_numbers_are_codes_however_a_program_writes_them():
    values = pa.array(["1.0", "0,0", "1.000000000000000000e+00", "0E+00", "1e1"])
    assert codes_of_values(USUAL_CODING.model_dump(), values).tolist() == [1, 2, 1, 2, UNKNOWN]


def test_the_column_of_codes_is_never_a_guess(sqlite_api, review):
    api = sqlite_api
    named_for_the_review = "id,Privileged,Responsive,Custodian\n12,Yes,No,Roe\n"
    assert api.run(**upload(review, named_for_the_review))["file"]["value_column"] == "Responsive"
    two_questions = "id,Hot,Relevant,Custodian\n12,No,Yes,Roe\n"
    detail = api.failed(**upload(review, two_questions))["detail"]
    assert "'Hot'" in detail and "'Relevant'" in detail and "value_column" in detail
    assert labels(api, review) == {"12": "negative"}
    assert api.run(**upload(review, two_questions, value_column="relevant"))["changed"] == 1
    told_by_its_values = "id,Second look,Remarks\n12,Not Responsive,see above\n"
    assert api.run(**upload(review, told_by_its_values))["file"]["value_column"] == "Second look"
    for unclear in ("id\n12\n", "id,Has attachments,Remarks\n12,Yes,see above\n"):
        assert "value_column" in api.failed(**upload(review, unclear))["detail"]


def test_every_fault_is_named_with_its_row_and_nothing_is_recorded(sqlite_api, review):
    content = "id,Code\n12,Yes\n012,Yes\nNA,Maybe\n12,No\n"
    problem = sqlite_api.failed(**upload(review, content))
    assert [(fault["row"], fault["column"]) for fault in problem["faults"]] == [
        (3, "id"),
        (4, "Code"),
        (5, "Code"),
    ]
    assert all(named in problem["detail"] for named in ("'012'", "'Maybe'", "row 2"))
    assert labels(sqlite_api, review) == {}


def test_overlays_take_effect_in_the_order_sent(api):
    review = api.review(api.corpus([{"id": "a"}, {"id": "b"}]))
    jobs = [
        api.ok("POST", **upload(review, "id,code\na,Yes\nb,Yes\na,yes\n")),
        api.ok("POST", **upload(review, "id,code\na,No\nb,\n")),
        api.ok("POST", **upload(review, "id,code\nb,\n", blank_clears=True)),
    ]
    entries = map(api.result, jobs)
    assert [(e["repeated"], e["changed"], e["cleared"]) for e in entries] == [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
    assert labels(api, review) == {"a": "negative"}


def test_responsiveness_is_not_taken_for_another_question(sqlite_api):
    corpus = sqlite_api.corpus([{"id": "a"}])
    export = "id,Reviewer,Responsive,Privileged\na,Roe,Responsive,Not Privileged\n"
    privilege = sqlite_api.review(corpus, name="Privilege review")
    assert "'Privileged'" in sqlite_api.failed(**upload(privilege, export))["detail"]
    first_pass = sqlite_api.review(corpus, name="First review")
    assert sqlite_api.run(**upload(first_pass, export))["file"]["value_column"] == "Responsive"


@pytest.mark.parametrize(("method", "route"), [("POST", "labels"), ("PUT", "scores")])
def test_faults_past_those_that_the_error_lists_can_be_downloaded(sqlite_api, review, method, route):
    content = "id,value\n" + "".join(f"stranger{number},1\n" for number in range(150))
    job = sqlite_api.ok(method, f"/v1/reviews/{review}/{route}", files={"file": ("export.csv", content)})
    problem = sqlite_api.wait(job)["error"]
    assert (len(problem["faults"]), problem["fault_count"]) == (100, 150)
    lines = sqlite_api.get(problem["faults_url"]).text.splitlines()
    assert (len(lines), lines[-1]) == (151, "151,id,,The ID 'stranger149' is not in the corpus.")


@pytest.mark.parametrize(
    ("name", "header", "rows", "column"),
    [
        ("Cartel", "Cartel,Responsive", ["Yes,No", "Yes,Yes"], None),
        ("Cartel", "Cartel", ["Yes", "Yes"], None),
        ("Cartel", "Tag", ["Yes", "Yes"], None),
        ("Cartel", "Privileged", ["Yes", "No"], None),
        ("Cartel", "Not Responsive", ["Yes", "No"], None),
        ("Cartel", "label,asreview_label", ["0,1", "1,0"], None),
        ("Responsive", "Responsive,QC Responsive", ["Yes,No", "No,No"], None),
        ("Responsive", "Responsive,Second", ["Yes,Yes", "Yes,No"], None),
        ("Cartel", "Cartel", ["Yes", "No"], "Cartel"),
        ("Cartel", "Batch 7,Responsive", ["Yes,Yes", "Yes,No"], "Responsive"),
        ("Cartel", "label,Relevant", ["1,Yes", "0,No"], "label"),
        ("Cartel", "label", ["1.0", "0.0"], "label"),
        ("Cartel", "label", ['"1,0"', "0.00"], "label"),
        ("Privilege log", "Privileged", ["Yes", "No"], "Privileged"),
    ],
)
def test_a_column_is_read_only_if_it_is_plainly_the_coding(tmp_path, name, header, rows, column):
    path = tmp_path / "coding.csv"
    path.write_text(f"id,{header}\nA,{rows[0]}\nB,{rows[1]}\n")
    review = Review(name=name, coding=USUAL_CODING.model_dump())
    arguments = (path, path.name, OverlayOptions(), Limits(), review, Known(pa.array(["A", "B"])), max)
    if column is None:
        with pytest.raises(InvalidInput, match=r"options\.value_column"):
            read_overlay(*arguments)
    else:
        received = read_overlay(*arguments)
        assert (received.file["value_column"], received.labels.ids_with(Code.POSITIVE)) == (column, ["A"])


def test_a_validation_s_tagged_list_is_not_taken_for_its_coding(sqlite_api):
    api = sqlite_api
    review = api.review(api.corpus([{"id": f"D{number}"} for number in range(200)]))
    api.label(review, {f"D{number}": True for number in range(60)})
    validation = api.run(f"/v1/reviews/{review}/validations", json={"target_recall": 0.5, "size": 60})
    tagged = api.get(validation["ids_url"], params={"format": "csv", "tag_column": "Responsive"}).content
    path = f"/v1/validations/{validation['id']}/labels"
    assert "value_column" in api.refused("POST", path, files={"file": ("list.csv", tagged)})
