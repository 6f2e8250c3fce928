"""Relativity's published sample files (relativitydev/relativity-import-samples), sent as they are."""

import shutil
from pathlib import Path

import pytest

from tests.support.imports import form, listed

SAMPLES = Path(__file__).parents[4] / "shared" / "loadfiles" / "relativity"
pytestmark = pytest.mark.skipif(not SAMPLES.is_dir(), reason="Relativity's sample files are not at hand")


@pytest.fixture(scope="module")
def volume(tmp_path_factory):
    return Path(
        shutil.make_archive(tmp_path_factory.mktemp("zip") / "v", "zip", SAMPLES, "VOL01")
    ).read_bytes()


@pytest.fixture(scope="module")
def columns():
    return (SAMPLES / "load_file_04.dat").read_text().splitlines()[0].split("|")


class Matter:
    def __init__(self, api, volume):
        self.api, self.volume, self.corpus = api, volume, api.corpus()
        self.path = f"/v1/corpora/{self.corpus}/imports"

    def _form(self, name, options):
        return form((SAMPLES / name).read_bytes(), name, **{"texts": self.volume} | options)

    def load(self, name, **options):
        """The corpus's documents afterwards."""
        self.api.run(self.path, **self._form(name, options))
        return listed(self.api, self.corpus)

    def refusal(self, name, **options):
        return self.api.failed(self.path, **self._form(name, options))


@pytest.fixture
def matter(sqlite_api, volume):
    return Matter(sqlite_api, volume)


def test_pipe_and_caret_with_text_paths(matter):
    assert "holds paths" in matter.refusal("load_file_01.dat", texts=None)["detail"]
    files = (SAMPLES / f"VOL01/TEXT/TEXT00001/EDRM-Sample{number}.txt" for number in range(1, 5))
    texts = [document["text"] for document in matter.load("load_file_01.dat")]
    assert texts == [file.read_text("utf-8-sig") for file in files]


@pytest.mark.parametrize("name", ["load_file_02.dat", "load_file_03.dat"])
def test_headerless_files_ask_for_their_columns(matter, columns, name):
    assert "23 columns in options.columns" in matter.refusal(name)["detail"]
    assert ["EDRM-Sample" in document["text"] for document in matter.load(name, columns=columns)] == [
        True
    ] * 2


def test_an_id_that_holds_the_separator(matter):
    ids = [document["id"] for document in matter.load("load_file_04.dat")]
    assert ids == ["Sample_|_00000013", "Sample_|_00000014"]


def test_impossible_dates_stay_text(matter):
    assert matter.load("load_file_05.dat")[0]["fields"]["Date Sent"].startswith("13/21/2001")


def test_rows_that_an_earlier_file_brought_are_counted_as_unchanged(matter):
    matter.load("load_file_01.dat")
    assert len(matter.load("load_file_05.dat")) == 6
    counts = matter.api.ok("GET", matter.path)["items"][0]["counts"]
    assert (counts["rows"], counts["added"], counts["unchanged"], counts["exact_copies"]) == (4, 2, 2, 2)


def test_each_fault_is_named_with_its_row(matter, columns):
    faults = matter.refusal("load_file_07_0.dat", columns=columns)["faults"]
    causes = {4: "repeated", 10: "text file", 11: "text file", 12: "text file"}
    assert [fault["row"] for fault in faults if causes[fault["row"]] in fault["message"]] == list(causes)


def test_no_usual_id_header_and_no_text(matter):
    assert "'Name', 'Artifact ID'" in matter.refusal("rdo_load_file_01.dat", texts=None)["detail"]
    ids = {document["id"] for document in matter.load("rdo_load_file_01.dat", texts=None, id_column="Name")}
    assert set(matter.api.select(matter.corpus, size=3, method="random")) == ids


def test_an_image_load_file_is_refused_as_such(matter):
    assert "image load file" in matter.refusal("Opticon_01.opt")["detail"]
