"""Invented load files with the traits of Relativity's exports, sent through the API."""

import io
import zipfile

import pytest

from tests.support.imports import form, listed

COLUMNS = ["Control Number", "Custodian", "Date Sent", "Email To", "Extracted Text", "Title", "FILE_PATH"]
TEXTS = {number: f"Minutes of tender meeting {number}." for number in range(1, 9)}


def row(id, number, date="3/14/2019 9:05 AM"):
    text, native = rf".\PROD2\TEXT\001\memo-{number}.txt", rf".\PROD2\NATIVES\001\memo-{number}.pdf"
    return [id, "Okafor, Ada", date, "Bo  Lind <bo@example.com>", text, "", native]


def lines(rows, separator, mark="\ufeff"):
    return (mark + "\r\n".join(separator.join(cells) for cells in rows)).encode()


def partly_quoted(rows):
    """A Concordance DAT that quotes only its first two columns."""
    return lines(([f"þ{id}þ", f"þ{custodian}þ", *rest] for id, custodian, *rest in rows), "\x14")


FIRST = [row(f"HRB{number:04}", number) for number in range(1, 5)]
MISDATED = [row("HRB0091", 1, "17/32/2019 9:05 AM"), row("HRB0092", 2, "0/0/2019")]
FILES = {
    "pipes.dat": lines([COLUMNS, *FIRST], "|"),
    "headerless_pipes.dat": lines([row("HRB0005", 5), row("HRB0006", 6)], "|"),
    "headerless_concordance.dat": partly_quoted([row("HRB0005", 5), row("HRB0006", 6)]),
    "carets.dat": lines([COLUMNS, row("^HRB|0007^", 7), row("^HRB|0008^", 8)], "|", mark=""),
    "overlapping.dat": lines([COLUMNS, *MISDATED, *FIRST[2:]], "|"),
    "faulty.dat": partly_quoted([*FIRST[:3], FIRST[2], row("HRB0020", 20), row("HRB0021", 21)]),
    "objects.dat": lines(
        [["þNameþ", "þArtifact IDþ", "þRegionþ"], *([f"þSite_{n}þ", f"þ70{n}þ", "þNorthþ"] for n in "123")],
        "\x14",
    ),
    "pages.opt": lines(
        [
            ["HRB0001", "PROD2", r".\PROD2\IMAGES\001\HRB0001.tif", "Y", "", "", "2"],
            ["HRB0001_02", "PROD2", r".\PROD2\IMAGES\001\HRB0001_02.tif", "", "", "", ""],
        ],
        ",",
        mark="",
    ),
}


class Matter:
    def __init__(self, api):
        self.api, self.corpus = api, api.corpus()
        self.path = f"/v1/corpora/{self.corpus}/imports"

    def _form(self, name, options):
        volume = io.BytesIO()
        with zipfile.ZipFile(volume, "w") as archive:
            for number, text in TEXTS.items():
                archive.writestr(f"PROD2/TEXT/001/memo-{number}.txt", text)
        return form(FILES[name], name, **{"texts": volume.getvalue()} | options)

    def load(self, name, **options):
        """Returns the corpus's documents after the import."""
        self.api.run(self.path, **self._form(name, options))
        return listed(self.api, self.corpus)

    def refusal(self, name, **options):
        return self.api.failed(self.path, **self._form(name, options))


@pytest.fixture
def matter(sqlite_api):
    return Matter(sqlite_api)


def test_pipe_and_caret_with_text_paths(matter):
    assert "holds paths" in matter.refusal("pipes.dat", texts=None)["detail"]
    assert [document["text"] for document in matter.load("pipes.dat")] == [TEXTS[n] for n in range(1, 5)]


@pytest.mark.parametrize("name", ["headerless_pipes.dat", "headerless_concordance.dat"])
def test_headerless_files_ask_for_their_columns(matter, name):
    assert "7 columns in options.columns" in matter.refusal(name)["detail"]
    assert [document["text"] for document in matter.load(name, columns=COLUMNS)] == [TEXTS[5], TEXTS[6]]


def test_an_id_that_holds_the_separator(matter):
    assert [document["id"] for document in matter.load("carets.dat")] == ["HRB|0007", "HRB|0008"]


def test_impossible_dates_stay_text(matter):
    dates = {document["id"]: document["fields"]["Date Sent"] for document in matter.load("overlapping.dat")}
    assert dates["HRB0091"] == "17/32/2019 9:05 AM"


def test_rows_that_an_earlier_file_brought_are_counted_as_unchanged(matter):
    matter.load("pipes.dat")
    assert len(matter.load("overlapping.dat")) == 6
    counts = matter.api.ok("GET", matter.path)["items"][0]["counts"]
    assert (counts["rows"], counts["added"], counts["unchanged"], counts["exact_copies"]) == (4, 2, 2, 2)


def test_each_fault_is_named_with_its_row(matter):
    faults = matter.refusal("faulty.dat", columns=COLUMNS)["faults"]
    causes = {4: "repeated", 5: "text file", 6: "text file"}
    assert [fault["row"] for fault in faults if causes[fault["row"]] in fault["message"]] == list(causes)


def test_no_usual_id_header_and_no_text(matter):
    assert "'Name', 'Artifact ID'" in matter.refusal("objects.dat", texts=None)["detail"]
    matter.load("objects.dat", texts=None, id_column="Name")
    assert set(matter.api.select(matter.corpus, size=3, method="random")) == {"Site_1", "Site_2", "Site_3"}


def test_an_image_load_file_is_refused_as_such(matter):
    assert "image load file" in matter.refusal("pages.opt")["detail"]


def test_a_passage_in_a_coding_file_is_not_repeated(matter):
    matter.load("pipes.dat")
    passage = "来月から価格を上げることに合意しました"
    review = matter.api.ok("POST", f"/v1/corpora/{matter.corpus}/reviews", json={"name": "Tenders"})["id"]
    content = f"id,label\nHRB0001,{passage}\n{passage},Yes\n".encode()
    error = matter.api.failed(f"/v1/reviews/{review}/labels", **form(content, "coding.csv"))
    assert [fault["row"] for fault in error["faults"]] == [2, 3]
    assert passage not in str(error) + matter.api.get(error["faults_url"]).text
