import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labelplan.errors import InvalidInput, TooLarge
from labelplan.loadfiles.overlays import write_overlay

HEADER = ["Control Number", "Extracted Text", "Custodian"]
ROWS = [
    ["00012", 'She said "no", twice;\nthen left | early', "Hafþór"],
    ["12", "café — €5", "Müller"],
    ["1E5", "", ""],
    ["NA", "Hafþór\twrote", "Doe, Jane"],
    ["ABC0005.001", "plain", "Roe"],
]
QUICK = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def saved(rows, separator=",", quote='"', end="\n", **more):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quotechar=quote, lineterminator="\n", **more).writerows(rows)
    return text.getvalue().replace("\n", end)


def concordance(rows):
    return "".join("\x14".join(f"þ{cell}þ".replace("\n", "®") for cell in row) + "\r\n" for row in rows)


CLEAN = saved([HEADER, *ROWS])
FORMS = {
    "clean": CLEAN,
    "marked": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": saved([HEADER, *ROWS], end="\r\n"),
    "cr": saved([HEADER, *ROWS], end="\r"),
    "no last line end": CLEAN[:-1],
    "ctrl-z": CLEAN + "\x1a",
    "semicolons": saved([HEADER, *ROWS], ";"),
    "sep line": "sep=;\n" + saved([HEADER, *ROWS], ";"),
    "tabs": saved([HEADER, *ROWS], "\t"),
    "pipes": saved([HEADER, *ROWS], "|"),
    "pipes and carets": saved([HEADER, *ROWS], "|", "^"),
    "all quoted": saved([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "title": "Export of matter 7; page 1\n\n" + CLEAN,
    "padded title": saved([["Export", "", ""], ["ID", "", ""], ["", "", ""], HEADER, *ROWS]),
    "wide title": "Matter 7, export of 21 May, by Roe\n" + CLEAN,
    "title block": "Custodian,Roe\nDate,2001-05-21\n" + CLEAN,
    "digits kept as text": CLEAN.replace("00012", '="00012"'),
    "blank rows": saved([[], HEADER, [], *ROWS[:2], ["", "", ""], ["  "], [" ", "", " "], *ROWS[2:], []]),
    "header case": saved([[" CONTROL_NUMBER ", "extracted  text", "Custodian "], *ROWS]),
    "trailing separators": saved([[*row, ""] for row in [HEADER, *ROWS]]),
    "blank first column": saved([["", *row] for row in [HEADER, *ROWS]]),
    "space after separators": "".join(
        ", ".join(saved([[c or " "]])[:-1] for c in r) + "\n" for r in [HEADER, *ROWS]
    ),
    "joined exports": saved([HEADER, *ROWS[:2]]) + "\ufeff" + saved([HEADER, *ROWS[2:]]),
    "gzip": gzip.compress(CLEAN.encode()),
    "concordance": concordance([HEADER, *ROWS]),
    "concordance 1252": concordance([HEADER, *ROWS]).encode("cp1252"),
    "concordance utf-16": concordance([HEADER, *ROWS]).encode("utf-16"),
    "concordance doubled": saved([HEADER, *ROWS], "\x14", "þ"),
}


def as_rows(loaded):
    return [[d["id"], d["text"], *d["fields"].values()] for d in loaded.documents]


@pytest.mark.parametrize("form", FORMS)
def test_every_way_of_saving_gives_the_same_documents(load, form):
    loaded = load(FORMS[form])
    assert (as_rows(loaded), loaded.faults) == (ROWS, [])


@pytest.mark.parametrize("form", ["clean", "utf-16", "windows-1252", "crlf", "concordance", "gzip"])
def test_chunk_borders_change_nothing(load, tiny_chunks, form):
    assert as_rows(load(FORMS[form])) == ROWS


@QUICK
@given(
    st.lists(st.text('ab ,;"^þ|\t\né日😀', max_size=12), min_size=1, max_size=30),
    st.sampled_from([',"', ';"', "|^", "\x14þ"]),
)
def test_whatever_the_csv_module_writes_is_read_back(load, tiny_chunks, texts, marks):
    rows = [[f"D{number}", text] for number, text in enumerate(texts)]
    loaded = load(saved([["id", "text"], *rows], *marks), separator=marks[0], quote=marks[1])
    assert (as_rows(loaded), loaded.faults) == (rows, [])


@pytest.mark.parametrize("text", ["Hafþór", "þórr", "ends in þ", "þ", "a\r\nþað b", "a þ b"])
def test_a_thorn_that_was_not_doubled_survives(load, text):
    content = f"þidþ\x14þtextþ\x14þxþ\r\nþ1þ\x14þ{text}þ\x14þHafþórþ\r\n"
    assert as_rows(load(content, "a.dat")) == [["1", text.replace("\r", ""), "Hafþór"]]


def test_the_registered_sign_is_a_line_break_only_in_a_dats_text(load):
    assert as_rows(load("þidþ\x14þtextþ\x14þxþ\nþ1þ\x14þa®bþ\x14þAcme®þ")) == [["1", "a\nb", "Acme®"]]
    assert load("id,text\n1,Acme®")["text"] == ["Acme®"]


def test_the_first_accent_may_come_late(load):
    content = "id,text\n" + f"1,{'x' * 5_000_000}\n2,Hafþór\n"
    assert load(content.encode("cp1252"))["text"][1] == "Hafþór"


def test_a_field_of_twenty_megabytes(load):
    text = 'A line, with "quotes" and some more words in it.\n' * 420_000
    assert load(saved([["id", "text"], ["1", text], ["2", "short"]]))["text"] == [text, "short"]


def test_a_tsv_that_quotes_nothing(load):
    assert load('id\ttext\n1\t"Hi" he said\n2\t5" disk\n')["text"] == ['"Hi" he said', '5" disk']


def test_another_encoding_is_named(load):
    assert load("id,text\n1,Привет".encode("cp1251"), encoding="windows-1251")["text"] == ["Привет"]


def test_faults_carry_the_row_that_a_spreadsheet_shows(load):
    loaded = load('Title\n\nid,text\n1,"a\nb"\n2,x,y\n3\n,x\n1,again\n5,"a"b"\n6,a\0b\n7,fine\n')
    causes = ["3 cells", "1 cell", "ID is empty", "row 4 has it too", "quote is broken", "NUL"]
    assert [fault.row for fault in loaded.faults] == [5, 6, 7, 8, 9, 10]
    assert all(cause in fault.message for cause, fault in zip(causes, loaded.faults, strict=True))
    assert loaded["id"] == ["1", "7"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\ufeff\n \n", "is empty"),
        ("name,text\nx,secret\n", "no ID column.*'name', 'text'"),
        ("DOCID,BEGBATES\n1,2\n", "'DOCID', 'BEGBATES'"),
        ("id,text,TEXT\n1,a,b\n", "same name"),
        ("A1,secret\nA2,words\n", "no header.*options.columns"),
        ("A1,secret\n", "no header"),
        ("Akte,Inhalt\nmemo,secret\n", "no ID column.*perhaps no header"),
        ("memo,secret words\nletter,call at 5\n", "no header"),
        ("Nummer,Inhalt\nA1,secret\n", "no ID column.*'Nummer', 'Inhalt'"),
        ("Doc,State,Body\nA1,CA,x\nA2,ID,secret\nA3,TX,y\n", "no ID column.*'Doc', 'State', 'Body'"),
        ("Doc,Language,Body\nmemo,id,secret\nnote,en,y\n", "no ID column.*'Doc', 'Language', 'Body'"),
        ("A1,CA,x\nA2,ID,secret\nA3,TX,y\n", "no header"),
        ('id,text\n1,ok\n2,"secret\n3,x\n', "row 3 opens a quote"),
        ('id,text\n1,"secret\n2,"x"\n3,y\n', "row 2 has a broken quote"),
        ("id,text\n1,secret\n".encode("utf-16-le"), "utf-16-le"),
        ("id,text\n1,é\n".encode("utf-8-sig") + b"2,secret\x81\n", "line 3 is not valid"),
        (gzip.compress(b"id,text\n1,secret\n")[:-9], "cut short"),
        (b"%PDF-1.7 secret", "is a PDF"),
    ],
)
def test_an_unreadable_file_names_the_cause_and_quotes_no_text(load, content, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        load(content)
    assert "secret" not in str(refusal.value.problem())


def test_a_first_row_is_a_header_only_if_it_names_the_id_in_its_place(load):
    columns = ["id", "State", "text"]
    assert load("A1,ID,x\nA2,CA,y\n", columns=columns)["id"] == ["A1", "A2"]
    assert load("DOCID,St,Body\nA1,ID,x\n", columns=columns)["id"] == ["A1"]


def test_mustard_is_no_tar_archive(load):
    assert load("id,text\n1," + "x" * 246 + "mustard\n")["id"] == ["1"]


def test_a_headerless_file_takes_its_columns_from_the_options(load):
    assert as_rows(load("A1;skipped;one\nA2;skipped;two", columns=["id", "", "text"])) == [
        ["A1", "one"],
        ["A2", "two"],
    ]


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("id" + ",c" * 50 + "\n", "max_columns"),
        ("id,text\n1," + "x" * 9_000_000, "max_field_bytes"),
        (gzip.compress(b"id\n" + b"\n" * 100_000), "max_unpacked_bytes"),
        ("id\n" + "".join(f"{n}\n" for n in range(50)), "max_rows"),
        ("id\n" + "same\n" * 50, "max_faults"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_past_a_limit_the_refusal_names_the_setting(load, content, limit):
    with pytest.raises(TooLarge, match=f"LABELPLAN_{limit.upper()}"):
        load(content, limits={limit: 20})


@QUICK
@given(
    st.lists(st.text("a0'=+-@ ,;\"þ®|^é", min_size=1, max_size=6).filter(str.strip), min_size=1, unique=True),
    st.sampled_from(["txt", "csv", "dat"]),
    st.booleans(),
    st.booleans(),
)
def test_every_overlay_loads_back_with_the_same_ids(load, ids, format, bom, tagged):
    if format == "txt":
        ids, options, columns = list(dict.fromkeys(id_.strip() for id_ in ids)), {}, {"columns": ["id"]}
    else:
        options, columns = {"id_header": "Control Number", "tag_column": "Pick" if tagged else None}, {}
    loaded = load(b"".join(write_overlay(ids, format, bom=bom, **options)), f"ids.{format}", **columns)
    assert (loaded["id"], loaded.faults) == (ids, [])


def test_a_dat_line_that_a_spreadsheet_wrapped_in_quotes_is_a_bad_row(load):
    read = load('þidþ\x14þtextþ\nþA1þ\x14þoneþ\n"þA2þ\x14þtwo ""x""", moreþ\nA3\x14þthreeþ\n')
    assert read["id"] == ["A1", "A3"]
    assert [(fault.row, "spreadsheet" in fault.message) for fault in read.faults] == [(3, True)]
