import csv
import hashlib
import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.documents import documents
from tests.support.imports import form, listed, send
from tests.support.inprocess import running_service
from tests.support.jobs import run_one


def counts(**named):
    zeros = dict.fromkeys(
        ["added", "updated", "replaced", "unchanged", "rejected", "without_text", "exact_copies"], 0
    )
    return zeros | named


FIRST = "Control Number,Extracted Text,Custodian\n007,alpha,Roe\nB,alpha,\nC,,Doe\n"


def test_a_file_becomes_the_first_version_with_counts_and_mapping(api):
    corpus = api.corpus()
    result = send(api, corpus, FIRST)
    assert result["counts"] == counts(rows=3, added=3, without_text=1, exact_copies=1)
    assert (result["mapping"]["id_column"], result["mapping"]["text_columns"]) == (
        "Control Number",
        ["Extracted Text"],
    )
    assert result["sha256"] == hashlib.sha256(FIRST.encode()).hexdigest()
    state = api.ok("GET", f"/v1/corpora/{corpus}")
    assert (state["version"], state["document_count"], state["fields"]) == (1, 3, ["Custodian"])
    assert listed(api, corpus)[0] == {"id": "007", "text": "alpha", "fields": {"Custodian": "Roe"}}
    assert api.ok("GET", f"/v1/corpora/{corpus}/imports")["items"] == [result]


def test_a_json_body_keeps_ids_and_texts_exactly(api):
    corpus = api.corpus()
    sent = [
        {"id": " =1+1", "text": "a\r\nb ", "DOCID": "x", "vector": [1, 2.5]},
        {"id": 12, "text": "dir\\a.txt"},
    ]
    api.run(f"/v1/corpora/{corpus}/imports", json={"documents": sent})
    assert listed(api, corpus) == [
        {"id": " =1+1", "text": "a\r\nb ", "fields": {"DOCID": "x"}},
        {"id": "12", "text": "dir\\a.txt", "fields": {}},
    ]
    assert api.ok("GET", f"/v1/corpora/{corpus}")["dimensions"] == 2
    problem = api.failed(f"/v1/corpora/{corpus}/imports", json={"documents": [{"id": "c", "vector": [1]}]})
    assert "1 numbers where the others have 2" in problem["detail"]


def test_the_same_rows_again_change_nothing_even_from_another_format(api):
    corpus = api.corpus()
    send(api, corpus, FIRST)
    again = [{"CUSTODIAN": "Doe", "id": "C", "extra": ""}, {"id": "B", "text": "alpha"}]
    result = api.add(corpus, again)
    assert result["counts"] == counts(rows=2, unchanged=2, without_text=1, exact_copies=1)
    assert result["corpus_version"] == api.ok("GET", f"/v1/corpora/{corpus}")["version"] == 1


def test_other_content_under_a_known_id_needs_replace(api):
    corpus = api.corpus()
    send(api, corpus, FIRST)
    second = "id,text,custodian\nD,delta,Poe\n007,alpha,Moe\n"
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form(second))
    assert [(fault["row"], fault["id"]) for fault in problem["faults"]] == [(3, "007")]
    assert len(listed(api, corpus)) == 3
    result = send(api, corpus, second, replace=True)
    assert result["counts"] == counts(rows=2, added=1, replaced=1, exact_copies=1)
    send(api, corpus, "id,text,custodian\n007,omega,Zoe\n", replace=True)
    custodians = {document["id"]: document["fields"] for document in listed(api, corpus)}
    assert custodians == {
        "B": {},
        "C": {"Custodian": "Doe"},
        "D": {"Custodian": "Poe"},
        "007": {"Custodian": "Zoe"},
    }


def test_an_earlier_selection_stays_as_it_was(api):
    corpus = api.corpus(documents(5))
    selection = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 5, "method": "random"})
    ids = api.ok("GET", selection["ids_url"])
    api.add(corpus, documents(9, seed=1), replace=True)
    assert api.ok("GET", selection["ids_url"]) == ids
    assert api.ok("GET", f"/v1/selections/{selection['id']}")["corpus_version"] == 1
    assert (selection["stale"], api.ok("GET", f"/v1/selections/{selection['id']}")["stale"]) == (False, True)


@pytest.mark.parametrize("format", ["txt", "csv", "dat"])
def test_a_downloaded_overlay_imports_with_the_same_ids(sqlite_api, format):
    ids = ["00012", "12", "1E5", "NA", "=1+1", "'=x", "Hafþór", 'a,"b"', "a|b;c", "日本"]
    corpus = sqlite_api.corpus([{"id": id_} for id_ in ids])
    url = sqlite_api.run(f"/v1/corpora/{corpus}/selections", json={"size": 10, "method": "random"})["ids_url"]
    headers = {} if format == "txt" else {"id_header": "Control Number", "tag_column": "Seed Set"}
    overlay = sqlite_api.get(url, params={"format": format, "bom": True, **headers}).content
    copy = sqlite_api.corpus()
    send(sqlite_api, copy, overlay, name=f"ids.{format}", **({} if headers else {"columns": ["id"]}))
    assert [document["id"] for document in listed(sqlite_api, copy)] == sqlite_api.ok("GET", url)["ids"]


def test_long_texts_shorten_a_page_and_none_is_lost(sqlite_api, monkeypatch):
    monkeypatch.setattr("labelplan.features.corpora.service._PAGE_CHARACTERS", 15)
    corpus = sqlite_api.corpus([{"id": id_, "text": "x" * 10} for id_ in "abc"])
    path = f"/v1/corpora/{corpus}/documents?include_text=true"
    first = sqlite_api.ok("GET", path)
    second = sqlite_api.ok("GET", f"{path}&cursor={first['next_cursor']}")
    assert [[item["id"] for item in page["items"]] for page in (first, second)] == [["a", "b"], ["c"]]
    assert second["next_cursor"] is None


BAD = "id,text\n" + "ok,fine\n=X,one\n" + "=X,secret\n" * 150 + "late,secret,extra\n"


def test_a_bad_row_fails_the_whole_import_and_all_faults_download(api):
    corpus = api.corpus()
    problem = api.failed(f"/v1/corpora/{corpus}/imports", **form(BAD))
    assert (problem["status"], problem["fault_count"], len(problem["faults"])) == (422, 151, 100)
    assert "Row 4" in problem["detail"] and "secret" not in json.dumps(problem)
    rows = list(csv.DictReader(io.StringIO(api.get(problem["faults_url"]).text)))
    assert [int(row["row"]) for row in rows] == list(range(4, 155))
    assert rows[0]["id"] == "'=X"
    assert api.ok("GET", f"/v1/corpora/{corpus}")["version"] == 0


def test_bad_rows_can_be_skipped(api):
    corpus = api.corpus()
    result = send(api, corpus, BAD, skip_bad_rows=True)
    assert result["counts"] == counts(rows=153, added=2, rejected=151)
    assert len(api.get(result["faults_url"]).text.splitlines()) == 152
    assert [document["text"] for document in listed(api, corpus)] == ["fine", "one"]


def test_a_dry_run_reports_and_stores_nothing(api):
    corpus = api.corpus()
    result = send(api, corpus, FIRST, dry_run=True)
    assert (result["counts"]["added"], result["corpus_version"], listed(api, corpus)) == (3, 0, [])


def test_text_files_come_in_a_second_zip(api):
    with zipfile.ZipFile(texts := io.BytesIO(), "w") as archive:
        archive.writestr("TEXT/A.txt", "from a file")
    corpus = api.corpus()
    send(api, corpus, "DOCID,TEXTPATH\nA,.\\TEXT\\A.txt\n", texts=texts.getvalue())
    assert listed(api, corpus)[0]["text"] == "from a file"


def test_a_corpus_without_text_says_so_and_can_be_drawn_from(api):
    corpus = api.corpus()
    assert "No text column" in send(api, corpus, "id,Custodian\nA,Roe\nB,Doe\n")["notes"][0]
    assert sorted(api.select(corpus, size=2, method="random")) == ["A", "B"]


def test_imports_at_once_lose_nothing_however_many_workers_there_are(new_database, tmp_path):
    with (
        running_service(tmp_path, work=False, database_url=new_database()) as service,
        service.client() as api,
    ):
        corpus = api.corpus()

        def send_and_work(number):
            job = api.ok("POST", f"/v1/corpora/{corpus}/imports", **form(f"id,text\nall,x\nown{number},y\n"))
            while run_one(service, name=f"worker_{number}"):
                pass
            return job

        with ThreadPoolExecutor(6) as pool:
            jobs = list(pool.map(send_and_work, range(6)))
        assert sorted(api.result(job)["corpus_version"] for job in jobs) == [1, 2, 3, 4, 5, 6]
        assert sorted(item["id"] for item in listed(api, corpus)) == ["all", *(f"own{n}" for n in range(6))]


def test_the_operators_limits_reach_the_worker(tmp_path):
    with running_service(tmp_path, max_columns=3) as service, service.client() as api:
        corpus = api.corpus()
        problem = api.failed(f"/v1/corpora/{corpus}/imports", **form("id,a,b,c\n1,2,3,4\n"))
        assert (problem["status"], problem["limit"], listed(api, corpus)) == (413, "max_columns", [])


def test_a_large_import_spans_parts(sqlite_api, monkeypatch):
    monkeypatch.setattr("labelplan.loadfiles.sources.BATCH_BYTES", 100)
    monkeypatch.setattr("labelplan_worker.pipelines.importing.part_writer.PART_BYTES", 1000)
    corpus = sqlite_api.corpus()
    send(sqlite_api, corpus, "id,text\n" + "".join(f"{n},old {n}\n" for n in range(90)))
    send(sqlite_api, corpus, "id,text\n" + "".join(f"{n},new {n}\n" for n in range(0, 90, 2)), replace=True)
    texts = {document["id"]: document["text"] for document in listed(sqlite_api, corpus)}
    assert texts == {str(n): f"{'old' if n % 2 else 'new'} {n}" for n in range(90)}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n", "no rows"),
        ("name,text\na,b\n", "no ID column"),
        ("id,text\na,x\na,y\n", "Row 3, column 'id': The ID is repeated"),
        ('id,text\na,x\nb,"y\n', "row 3 opens a quote"),
        ("id,text\na,x\0y\n", "Row 2, column 'text': It holds a NUL"),
        ('{"id": "a", "vector": [NaN]}\n', "Row 1: NaN"),
    ],
)
def test_bad_input_names_the_cause_and_leaves_the_corpus_as_it_was(api, content, cause):
    corpus = api.corpus(documents(2))
    before = api.ok("GET", f"/v1/corpora/{corpus}"), listed(api, corpus)
    assert cause in api.failed(f"/v1/corpora/{corpus}/imports", **form(content))["detail"]
    assert (api.ok("GET", f"/v1/corpora/{corpus}"), listed(api, corpus)) == before


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (form(""), "is empty"),
        (form("id\na", seperator=";"), "seperator"),
        (form("id\na", encoding="klingon"), "encoding"),
        ({"files": {"file": (None, "docs.csv")}}, "file=@PATH"),
        ({"json": {"documents": []}}, "documents"),
    ],
)
def test_what_can_be_refused_at_submission_is(api, request_, cause):
    assert cause in api.refused("POST", f"/v1/corpora/{api.corpus()}/imports", **request_)
