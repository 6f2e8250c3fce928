import datetime
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelplan.errors import InvalidInput, LabelplanError, TooLarge
from labelplan.loadfiles.parquet import WORST_BATCH_BYTES
from labelplan.loadfiles.tables import open_table

RECORDS = [
    {"id": 12, "text": "one", "Size": 3.0, "Sent": "2001-05-21"},
    {"id": 13, "text": None, "Size": 2.5, "Sent": None},
]
EXPECTED = [("12", "one", {"Size": "3", "Sent": "2001-05-21"}), ("13", "", {"Size": "2.5", "Sent": ""})]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


SHEET = [["id", "text", "Size", "Sent"], [12.0, "one", 3, datetime.date(2001, 5, 21)], [13, None, 2.5]]
FORMS = {
    "a.jsonl": LINES,
    "unnamed lines": "\n" + LINES.replace("\n", "\r\n\r\n"),
    "a.jsonl.gz": gzip.compress(LINES.encode("utf-16")),
    "a.json": json.dumps(RECORDS),
    "wrapped.json": json.dumps({"documents": RECORDS}),
    "pretty": json.dumps({"count": 2, "data": RECORDS}, indent=2),
    "beside an id.json": json.dumps({"id": 7, "users": [{"id": 1}], "posts": RECORDS}),
    "deep.json": json.dumps({"response": {"hits": RECORDS}}, indent=1),
    "a.xlsx": workbook(Docs=SHEET),
    "titled.xlsx": workbook(Notes=[["Read me"]], Docs=[[], ["Export"], [], *([None, *row] for row in SHEET)]),
    "a.parquet": parquet(pa.Table.from_pylist(RECORDS)),
    "a.parquet.gz": gzip.compress(parquet(pa.Table.from_pylist(RECORDS))),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("in_zip", [False, True])
def test_every_format_gives_the_same_documents(load, zipped, name, in_zip):
    loaded = load(zipped({name: FORMS[name]}), load_file=name) if in_zip else load(FORMS[name], name)
    assert [(d["id"], d["text"], d["fields"]) for d in loaded.documents] == EXPECTED
    assert loaded.faults == []


def test_json_keeps_long_numbers_nested_values_and_late_keys(load):
    loaded = load(
        '{"id": 123456789012345678901234}\n{"ID": " b", "fields": {"To": ["x", "y"]}, "m": {"k": true}}'
    )
    assert loaded["id"] == ["123456789012345678901234", " b"]
    assert loaded["fields"] == [{"To": "", "m.k": ""}, {"To": "x; y", "m.k": "true"}]


def test_nested_objects_are_stored_as_json(load):
    record = {"id": "a", "text": "one", "files": [{"id": 2, "name": "é.pdf", "read": True, "size": None}]}
    for content in (json.dumps(record), parquet(pa.Table.from_pylist([record]))):
        [document] = load(content).documents
        assert (document["id"], json.loads(document["fields"]["files"])) == ("a", record["files"])


def test_a_wrapped_list_may_fill_one_long_line(load, tiny_chunks):
    assert load(json.dumps({"id": 7, "posts": RECORDS}))["id"] == ["12", "13"]


def test_a_text_in_styled_runs_is_joined(load):
    record = {"id": 1, "text": ["fix the ", {"type": "italic", "text": "price"}, " today"]}
    assert load(json.dumps({"id": 9, "messages": [record]}))["text"] == ["fix the price today"]


def test_records_whose_texts_lie_deeper_are_not_imported_without_them(load):
    chats = json.dumps([{"id": 9, "messages": [{"id": 1, "text": "one"}, {"id": 2, "text": "two"}]}])
    with pytest.raises(InvalidInput, match=r"'messages'.*options\.text_columns"):
        load(chats)
    assert load(chats, text_columns=["messages"])["text"] == ["one\ntwo"]
    with pytest.raises(InvalidInput, match="several lists of records: 'sent', 'drafts'"):
        load(json.dumps({"id": 9, "sent": RECORDS, "drafts": RECORDS}))
    with pytest.raises(InvalidInput, match=r"a text of its own.*'replies'"):
        load(json.dumps({"id": 9, "text": "post", "replies": RECORDS}))
    [fault] = load(json.dumps([RECORDS[0], {"id": 2, "text": {"en": "two"}}])).faults
    assert "text is an object" in fault.message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "b", "text": "secret', "not valid JSON"),
        ('["secret"]', "not an object"),
        ('{"id": "b", "size": NaN}', "NaN is not JSON"),
        ('{"id": "b", "id": "c"}', "repeats a key"),
        ('{"id": "b", "text": "\\ud800"}', "surrogate"),
        ('{"id": "b", "text": "a\\u0000"}', "NUL"),
        ('{"id": "b\\n"}', "control character"),
        ('{"text": "secret"}', "ID is empty"),
        ('{"id": ["b", "c"], "text": ["secret", "secret"]}', "in quotes"),
        ('{"id": 5.010}', "in quotes"),
        ('{"id": true}', "in quotes"),
        ('{"id": " "}', "values are empty"),
        ("[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_json_line_is_a_fault_of_its_row(load, line, cause):
    loaded = load(f'{{"id": "a"}}\n\n{line}\n{{"id": "z"}}', "a.jsonl")
    [fault] = loaded.faults
    assert (fault.row, loaded["id"]) == (3, ["a", "z"])
    assert cause in fault.message and "secret" not in fault.message


def test_vectors_come_from_json_csv_and_parquet_alike(load):
    vectors = [[0.5, -1.0, 2.0] * 8, [1.0, 0.0, 0.25] * 8]
    records = [{"id": str(number), "vector": vector} for number, vector in enumerate(vectors)]
    assert load(json.dumps(records))["vector"] == vectors
    assert load(parquet(pa.Table.from_pylist(records)))["vector"] == vectors
    assert load(f'id,embedding\n0,"{vectors[0]}"\n1,"{vectors[1]}"')["vector"] == vectors


def test_bad_vectors_are_faults(load):
    loaded = load("id,vector\na,1 2\nb,1 2 3\nc,1 nan\nd,\ne,1 1e99\nf,x y\ng,3 4")
    assert (loaded["id"], loaded["vector"]) == (["a", "d", "g"], [[1, 2], None, [3, 4]])
    assert [fault.row for fault in loaded.faults] == [3, 4, 6, 7]


@pytest.mark.parametrize("vector", ["[1, null, 2]", "[1, 2, null]", '"1,,2"', '"0,5; 1,5"', '"0,5 1,5"'])
def test_a_gap_or_a_decimal_comma_does_not_shift_a_vector(load, vector):
    loaded = load(f'{{"id": "a", "vector": {vector}}}', "a.jsonl")
    assert ["gap or a decimal comma" in fault.message for fault in loaded.faults] == [True]


def test_a_json_record_is_never_taken_for_a_repeated_header(load):
    assert load('[{"id": "id", "text": "text"}]')["id"] == ["id"]


def test_columns_are_joined_as_the_text_and_the_mapping_is_echoed(load):
    content = "Key,Subject,Body,BEGATTACH,Parent ID\n1,Hi,there,F1,\n2,,alone,,1\n3,Only,,,\n"
    loaded = load(content, id_column="key", text_columns=["subject", "BODY"])
    assert loaded["text"] == ["Hi\n\nthere", "alone", "Only"]
    assert loaded["family"] == ["group:F1", "parent:1", ""]
    assert loaded.mapping["text_columns"] == ["Subject", "Body"]
    assert load(content, **loaded.mapping).documents == loaded.documents


def test_declined_text_is_not_kept_as_a_field(load):
    [document] = load("id,text,Custodian\n1,secret,Roe", text_columns=[]).documents
    assert (document["text"], document["fields"]) == ("", {"Custodian": "Roe"})


def test_a_workbook_counts_rows_as_the_sheet_does(load):
    loaded = load(workbook(Docs=[[], [], ["id", "text"], ["007", "a"], [], ["007", "b"]]))
    assert [fault.row for fault in loaded.faults] == [6]


def test_a_number_shown_with_leading_zeros_keeps_them(load):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Docs")
    for row in [[], [None, "id", "Size"], *([None, 12, 12] for _ in range(4))]:
        sheet.append(row)
    sheet["B3"].number_format, sheet["B4"].number_format = "00000", '"ABC"\\-0000'
    sheet["B5"].number_format, sheet["C5"].number_format = "000", "0.000"
    book.save(file := io.BytesIO())
    loaded = load(file.getvalue())
    assert (loaded["id"], loaded["fields"]) == (["00012", "ABC-0012", "012", "12"], [{"Size": "12"}] * 4)


def test_a_number_that_lost_digits_is_no_id(load):
    for content in (
        workbook(Sheet=[["id"], [12.0], [1.2345678901234568e18]]),
        parquet(pa.table({"id": [12.0, 1e18]})),
    ):
        loaded = load(content)
        assert (loaded["id"], ["too long" in fault.message for fault in loaded.faults]) == (["12"], [True])


def test_a_row_of_totals_is_not_taken_for_a_document(load):
    rows = [["id", "text", "Pages"], ["Sum", "a memo", 3], ["Total", None, 3]]
    for content in (workbook(Docs=rows), "id,text,Pages\nSum,a memo,3\nTOTAL:,,3"):
        loaded = load(content)
        assert (loaded["id"], [fault.row for fault in loaded.faults]) == (["Sum"], [3])


def test_a_json_file_that_is_not_json_is_refused_as_such(load):
    with pytest.raises(InvalidInput, match="not valid JSON in line 1"):
        load("// exported on Monday\n" + json.dumps(RECORDS), "a.json")


def test_two_sheets_of_documents_need_a_choice(load):
    book = workbook(First=[["id"], ["a"]], Second=[["id"], ["b"]])
    with pytest.raises(InvalidInput, match=r"'First', 'Second'.*options\.sheet"):
        load(book)
    assert load(book, sheet="second")["id"] == ["b"]


def test_a_long_text_that_parquet_stores_once_is_unpacked_a_little_at_a_time(tmp_path):
    texts = pa.DictionaryArray.from_arrays([0] + [1] * 399, ["short", "x" * 500_000])
    pq.write_table(pa.table({"id": range(400), "text": texts}), path := tmp_path / "a", store_schema=False)
    with open_table(path, "a.parquet") as table:
        sizes = [rows.columns["text"].nbytes for rows in table.batches()]
    assert sum(sizes) >= 399 * 500_000 and max(sizes) <= WORST_BATCH_BYTES


def test_a_far_away_cell_is_refused_before_the_sheet_is_built(load):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "x"
    book.save(file := io.BytesIO())
    with pytest.raises(TooLarge):
        load(file.getvalue())


SEEDS = [content.encode() if isinstance(content, str) else content for content in FORMS.values()]
SEEDS += [b'id,text\n1,"a ""b"""\n2,c\n', "þidþ\x14þtextþ\r\nþ1þ\x14þaþ\r\n".encode(), b"id|text\n^1^|a\n"]
SPLICE = st.tuples(
    st.floats(0, 1),
    st.integers(0, 9),
    st.binary(max_size=6) | st.text('",\n\r\x14þ^|{}[]:\\').map(str.encode),
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.sampled_from([*SEEDS, b""]),
    st.lists(SPLICE, min_size=1, max_size=4),
    st.sampled_from(["plain", "zip", "mail"]),
)
def test_any_bytes_give_documents_or_a_clear_error(load, zipped, seed, splices, packing):
    content = seed if packing == "plain" else zipped({"a.csv" if packing == "zip" else "a.eml": seed})
    for share, removed, inserted in splices:
        at = int(share * len(content))
        content = content[:at] + inserted + content[at + removed :]
    try:
        loaded = load(content)
    except LabelplanError as error:
        assert 400 <= error.status < 500 and error.detail.encode()
    else:
        assert all(loaded["id"]) and len(set(loaded["id"])) == len(loaded.documents)


@pytest.mark.parametrize(
    "docs", [{"a": {"text": "one"}, "b": {"text": "two"}}, [["A1", "one"]], [{"key": 1}]]
)
@pytest.mark.parametrize("indent", [None, 1])
def test_records_in_another_shape_are_not_taken_for_one_document(load, docs, indent):
    content = json.dumps({"id": "export", "docs": docs}, indent=indent)
    with pytest.raises(InvalidInput, match="may hold the records in 'docs'"):
        load(content, "export.json")
    assert load(content, "export.json", text_columns=[])["id"] == ["export"]
