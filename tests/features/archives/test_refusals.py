"""An archive is a user's file."""

import zipfile
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from sqlalchemy import select

from labelplan.core.blobs import Blobs
from labelplan.jobs import cleanup
from labelplan.tables.base import now
from labelplan.tables.corpora import Corpus
from labelplan_worker.handlers import restore as handler
from tests.support.archives import export, packed, restore, unpacked
from tests.support.documents import documents


@pytest.fixture(scope="module")
def matter(sqlite_service):
    """Another tenant's, which the archive is also of."""
    with sqlite_service.client() as api:
        corpus = api.corpus(documents(30))
        sample, _ = api.sample(corpus, size=5)
        review = api.review(corpus)
        api.ok("POST", f"/v1/reviews/{review}/control-sets", json={"sample_id": sample["id"]})
        other = api.corpus(documents(30))
        return SimpleNamespace(
            content=export(api, corpus), other=other, other_sample=api.sample(other, size=5)[0]["id"]
        )


def refusal(service, api, content):
    """Checks that nothing is left."""
    job = api.wait(api.ok("POST", "/v1/restores", files={"file": ("matter.zip", content)}))
    assert (job["status"], job["error"]["status"]) == ("failed", 422), job
    assert api.ok("GET", "/v1/corpora")["items"] == []
    api.refused("GET", f"/v1/corpora/{job['corpus_id']}", 404)
    cleanup.clean_up_all(service.runtime)
    assert not service.runtime.blobs.folder(job["corpus_id"]).exists()
    return job["error"]["detail"]


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]


def test_damage_anywhere_is_refused(sqlite_service, sqlite_api, matter):
    content = matter.content
    places = [10, 60, len(content) // 2, *(len(content) - back for back in (1, 68, 70, 74, 120, 150))]
    cut = [b"", b"id,text\n", content[:-1], content[: len(content) // 2], content + b"\n"]
    repacked = packed(unpacked(content), zipfile.ZIP_DEFLATED)
    for damaged in (*cut, repacked, *(flipped(content, place) for place in places)):
        assert "damaged" in refusal(sqlite_service, sqlite_api, damaged)


def changed(name, /, **values):
    def edit(members, matter):
        [member] = [value for key, value in members.items() if name in key]
        row = member[0] if isinstance(member, list) else member
        row.update({key: value(matter) if callable(value) else value for key, value in values.items()})

    return edit


def replaced(ending, content):
    def edit(members, _):
        name = next(name for name in members if name.endswith(ending))
        members.pop(name) if content is None else members.update({name: content})

    return edit


EDITS = {
    "a later format": (changed("manifest", format=2, events=None), "later release"),
    "later tables": (changed("manifest", revision="9999"), "later release"),
    "a path upward": (changed("/parts.", path=lambda matter: f"../{matter.other}/outputs"), "lacks a file"),
    "an absolute path": (changed("/samples.", frame_path="/population.parquet"), "lacks a file"),
    "a member upward": (lambda members, _: members.update({"files/outputs/../../x": b"x"}), "file's name"),
    "a foreign corpus": (changed("/reviews.", corpus_id=lambda matter: matter.other), "refers to one"),
    "a foreign sample": (changed("control_sets", sample_id=lambda matter: matter.other_sample), "refers to"),
    "a foreign address": (changed("/jobs.", result_url="//127.0.0.1/"), "foreign address"),
    "a malformed ID": (changed("/imports.", id="../import"), "malformed"),
    "a wrong type": (changed("/corpora.", version="1"), "cannot be read"),
    "a missing value": (changed("/corpora.", name=None), "contradict"),
    "too many documents": (changed("/parts.", row_count=10**12), "more documents"),
    "too few documents": (changed("/corpora.", document_count=29), "fewer documents"),
    "a missing file": (replaced("population.parquet", None), "lacks a file"),
    "a broken file": (replaced("population.parquet", b"PAR1"), "cannot be read"),
}


@pytest.mark.parametrize("name", EDITS)
def test_an_edited_archive_is_refused(sqlite_service, sqlite_api, matter, name):
    members, (edit, message) = unpacked(matter.content), EDITS[name]
    edit(members, matter)
    assert message in refusal(sqlite_service, sqlite_api, packed(members))


def test_what_an_archive_says_of_other_tenants_reaches_nothing(sqlite_service, sqlite_api, matter):
    members = unpacked(matter.content)
    changed("/draws.", extends=matter.other_sample, tenant="default")(members, matter)
    key = {"id": f"key_{0:024}", "tenant": "default", "created_at": "2027-01-01T00:00:00", "revoked_at": None}
    members["tables/api_keys.jsonl"] = [key | {"name": "planted", "digest": "0"}]
    corpus, _ = restore(sqlite_api, packed(members))
    again = export(sqlite_api, corpus)
    assert matter.other_sample.encode() not in again
    assert {row["tenant"] for row in unpacked(again)["tables/draws.jsonl"]} == {sqlite_api.tenant}
    with sqlite_service.runtime.engine.connect() as db:
        assert not db.exec_driver_sql("SELECT id FROM api_keys WHERE name = 'planted'").all()


def test_no_stored_path_leaves_its_corpus(tmp_path):
    (tmp_path / "secret").write_text("text")
    blobs = Blobs(tmp_path)
    blobs.create("corpus")
    for path in ("../../secret", str(tmp_path / "secret")):
        with pytest.raises(FileNotFoundError):
            blobs.file("corpus", path)


def test_the_sweeper_spares_a_slow_restore_and_forgets_a_failed_one(sqlite_service, sqlite_api, matter):
    runtime, unpack = sqlite_service.runtime, handler._unpack

    def unpack_and_sweep(*arguments):
        unpack(*arguments)
        with patch.object(cleanup, "_abandoned", return_value=True):
            cleanup.clean_up_all(runtime)

    with patch.object(handler, "_unpack", unpack_and_sweep):
        corpus, _ = restore(sqlite_api, matter.content)
    assert len(sqlite_api.ok("GET", f"/v1/corpora/{corpus}/documents")["items"]) == 30

    failed = sqlite_api.wait(sqlite_api.ok("POST", "/v1/restores", files={"file": ("matter.zip", b"PK")}))
    sqlite_api.refused("POST", f"/v1/jobs/{failed['id']}/cancel", 409)
    with patch.object(cleanup, "now", lambda: now() + timedelta(days=8)):
        cleanup._forget_failed_restores(runtime)
    with runtime.session() as db:
        assert set(db.scalars(select(Corpus.id))) & {corpus, failed["corpus_id"]} == {corpus}
