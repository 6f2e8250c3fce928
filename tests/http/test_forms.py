import os
import random
import sys
from io import BytesIO

import httpx
import pytest

from labelplan.core.blobs import Blobs
from labelplan.http.forms import FormReader

CONTENT = random.Random(0).randbytes(5000) + b"\r\n--edge-not-yet\r\n--edg"


def encoded(**files):
    headers = {"content-type": "multipart/form-data; boundary=edge7"}
    request = httpx.Request("POST", "http://localhost", files=files, data={"options": "{}"}, headers=headers)
    return request.read(), headers


@pytest.mark.parametrize("piece", [1, 7, 100_000])
def test_parts_arrive_whole_however_the_body_is_cut(piece):
    body, headers = encoded(file=("Hafþór; 1.dat", CONTENT), texts=("empty.zip", b""))
    parts = {}
    form = FormReader(headers["content-type"], lambda *names: parts.setdefault(names, BytesIO()))
    for start in range(0, len(body), piece):
        form.write(body[start : start + piece])
    form.finish()
    assert {names: part.getvalue() for names, part in parts.items()} == {
        ("options", None): b"{}",
        ("file", "Hafþór; 1.dat"): CONTENT,
        ("texts", "empty.zip"): b"",
    }


def test_a_form_that_is_cut_short_or_malformed_starts_no_job(sqlite_api):
    path = f"/v1/corpora/{sqlite_api.corpus()}/imports"
    body, headers = encoded(file=("a.csv", b"id\n" + b"1\n" * 50))
    for content in (body[:-40], b"id\n1\n", body.replace(b"Content-Disposition", b"Other")):
        assert "cut short" in sqlite_api.refused("POST", path, content=content, headers=headers)
    sqlite_api.refused("POST", path, content=body, headers={"content-type": "multipart/form-data"})
    assert "one name" in sqlite_api.refused("POST", path, files=[("file", b"id\n1")] * 2)
    assert sqlite_api.ok("GET", "/v1/jobs")["items"] == []


def test_an_upload_is_stored_without_a_copy_where_the_system_allows(tmp_path):
    blobs = Blobs(tmp_path)
    blobs.create("corpus")
    with blobs.temporary_file() as file:
        file.write(CONTENT)
        assert list(blobs.spool.iterdir()) == []
        blobs.store_inputs("corpus", "job", {"linked": file, "copied": BytesIO(CONTENT)})
        stored = blobs.inputs("corpus", "job")
        assert (stored / "linked").read_bytes() == (stored / "copied").read_bytes() == CONTENT
        if sys.platform == "linux":
            assert os.path.samestat((stored / "linked").stat(), os.fstat(file.fileno()))
