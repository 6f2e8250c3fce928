"""Every byte of the data folder and the database is searched for what was removed."""

import json
import tarfile
from threading import Event, Thread
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pytest

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.jobs import cleanup, leases
from labelplan.server import backups
from labelplan.tables.jobs import Job
from labelplan_worker.handlers import removal
from labelplan_worker.pipelines import embeddings
from labelplan_worker.runtime.attempt import Attempt
from tests.storage.write_release import RELEASES
from tests.support.api import Api
from tests.support.documents import documents
from tests.support.imports import form
from tests.support.inprocess import running_service
from tests.support.jobs import handling, queue_job, run_one
from tests.support.traces import traces

VECTOR = [1234.5678, -8765.4321]
SECRETS = ("zqxadvice", "zqxcounsel", "zqxdraft", "zqxfamily", np.float32(VECTOR).tobytes())
MAIL = [each | {"vector": [number, 1]} for number, each in enumerate(documents(150))]
PRIVILEGED = [
    {
        "id": f"PRIV{number}",
        "text": f"zqxadvice of counsel on the settlement, zqxadvice {number}",
        "custodian": "Zqxcounsel",
        "Family ID": "zqxfamily",
        "vector": VECTOR,
    }
    for number in range(20)
]
CLAWBACK = {"population": {"where": {"custodian": ["Zqxcounsel"]}}}


@pytest.fixture
def matter(idle):
    """Its jobs run in the test's thread, as soon as it waits for one."""
    api = idle.api

    def wait(job):
        while run_one(idle):
            pass
        return api.ok("GET", f"/v1/jobs/{job['id']}")

    api.wait = wait
    idle.path = f"/v1/corpora/{idle.corpus}"
    api.add(idle.corpus, [*MAIL[:100], *(each | {"text": "zqxdraft"} for each in PRIVILEGED), *MAIL[100:]])
    api.add(idle.corpus, [{"id": each["id"], "text": each["text"]} for each in PRIVILEGED], update=True)
    return idle


def assert_erased(matter):
    assert traces(matter.runtime, *SECRETS) == set()
    listed = matter.api.ok("GET", f"{matter.path}/documents?include_text=true&limit=1000")["items"]
    assert [(each["id"], each["text"]) for each in listed] == [(each["id"], each["text"]) for each in MAIL]


def test_nothing_is_left_in_any_file_cache_or_result(matter):
    api, corpus, path = matter.api, matter.corpus, matter.path
    selection = api.run(f"{path}/selections", json={"size": 170, "seed": 1})
    clusters = api.run(f"{path}/samples", json={"size": 30, "stratify_by": {"clusters": 6}})
    review = api.review(corpus)
    api.label(review, {each["id"]: each["topic"] == "pricing" for each in MAIL[:60]} | {"PRIV0": True})
    strata = {"size": 30, "stratify_by": "custodian"}
    pilot, drawn = api.sample(corpus, **strata)
    api.label(review, dict.fromkeys(drawn, False))
    api.sample(corpus, **strata, allocation={"review": review})
    api.run(f"/v1/reviews/{review}/batches", json={"size": 5})
    terms = {"target_recall": 0.2, "size": 40, "stratify_by": "custodian"}
    validation = api.run(f"/v1/reviews/{review}/validations", json=terms)
    labels = [{"id": each, "value": "negative"} for each in api.ok("GET", validation["ids_url"])["ids"]]
    once = {"Idempotency-Key": "once"}
    api.ok("POST", f"/v1/validations/{validation['id']}/labels", json={"labels": labels}, headers=once)
    api.ok("GET", f"{path}/profile")
    api.failed(f"/v1/reviews/{review}/labels", **form("id,value\nPRIV1,Zqxcounsel\n"))
    api.failed(f"{path}/imports", **form("PRIV1,zqxadvice,Zqxcounsel\nPRIV2,zqxadvice,Zqxcounsel\n"))
    api.run(f"{path}/removals", json=CLAWBACK | {"dry_run": True})
    queued = [
        api.ok("POST", f"/v1/reviews/{review}/labels", **form("id,Responsive,Notes\nPRIV3,No,zqxadvice\n")),
        api.ok("POST", f"{path}/imports", json={"documents": [PRIVILEGED[0] | {"id": "LATE"}]}),
    ]
    found = " ".join(traces(matter.runtime, *SECRETS))
    for place in (
        "cache/",
        "inputs/",
        "faults.csv",
        ".parquet",
        "samples",
        "validations",
        "remembered",
        "jobs",
    ):
        assert place in found
    assert "zqxadvice" in str(clusters["strata"])

    assert api.run(f"{path}/removals", json=CLAWBACK)["size"] == 21

    assert_erased(matter)
    assert {api.wait(job)["status"] for job in queued} == {"succeeded"}
    names = [each["name"] for each in api.ok("GET", f"/v1/samples/{pilot['id']}")["strata"]]
    assert names == ["A", "B", "C", "(removed 4)"]
    assert any(each["terms"] for each in api.ok("GET", f"/v1/samples/{clusters['id']}")["strata"])
    picks = api.ok("GET", selection["map_url"], params={"field": "custodian"})["picks"]
    assert {each["id"][:3] for each in picks} == {"DOC"}
    assert api.ok("GET", f"/v1/validations/{validation['id']}")["commitment"] == validation["commitment"]
    backups.back_up(matter.runtime, matter.runtime.settings.data_dir / "backup")
    assert traces(matter.runtime, *SECRETS) == set()


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("module", "step"),
    [(removal, "with_coding"), (removal, "discard_cache"), (removal, "_erase"), (cleanup, "clean_up_corpus")],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_removal_that_is_killed_is_finished_by_the_next_attempt(matter, module, step):
    api = matter.api
    review = api.review(matter.corpus)
    api.label(review, {"PRIV0": True, "DOC000000": True})
    api.ok("GET", f"{matter.path}/profile")
    job = api.ok("POST", f"{matter.path}/removals", json=CLAWBACK)
    with patch.object(module, step, side_effect=Killed), pytest.raises(Killed):
        run_one(matter)
    leases.take_back(matter.runtime, Job.id == job["id"], crashed=True)
    if api.ok("GET", matter.path)["document_count"] == len(MAIL):
        assert "must run to its end" in api.refused("POST", f"/v1/jobs/{job['id']}/cancel", 409)

    result = api.result(job)

    assert (result["size"], result["corpus_version"], result["coding"][0]["positive"]) == (20, 3, 1)
    cleanup.clean_up_all(matter.runtime)
    assert_erased(matter)
    assert len(api.ok("GET", f"{matter.path}/removals")["items"]) == 1


def test_a_removal_that_cannot_delete_fails_and_is_finished_when_sent_again(matter):
    with patch.object(matter.runtime.blobs.local, "remove"):
        assert "could not be deleted" in matter.api.failed(f"{matter.path}/removals", json=CLAWBACK)["detail"]
    again = matter.api.run(f"{matter.path}/removals", json={"population": {"ids": ["PRIV0"]}})
    assert (again["size"], again["corpus_version"]) == (0, 3)
    assert "could not be deleted" in matter.api.get("/v1/jobs", params={"status": "failed"}).text
    assert_erased(matter)


def test_a_running_job_can_neither_cache_nor_store_what_it_read_before(matter):
    has_read, may_write, seen = Event(), Event(), []

    def run(job):
        snapshot = job.snapshot(2)
        text = " ".join(snapshot.texts(snapshot.find(["PRIV0"])))
        has_read.set()
        may_write.wait()
        try:
            job.cached("words", lambda folder: (folder / "text").write_text(text))
        finally:
            seen.append((text, traces(matter.runtime, *SECRETS), snapshot.texts(snapshot.find(["PRIV1"]))))
        return lambda db: text

    with handling(slow=run), patch.object(Attempt, "heartbeat"):
        slow = queue_job(matter, matter.api, matter.corpus, "slow")
        thread = Thread(target=run_one, args=(matter,))
        thread.start()
        has_read.wait()
        job = matter.api.ok("POST", f"{matter.path}/removals", json=CLAWBACK)
        run_one(matter)
        status = matter.api.ok("GET", f"/v1/jobs/{job['id']}")["status"]
        may_write.set()
        thread.join()
        assert (status, matter.api.wait({"id": slow})["status"]) == ("succeeded", "succeeded")
    assert seen == [(PRIVILEGED[0]["text"], set(), [""]), ("", set(), [""])]
    assert_erased(matter)


def test_a_removal_waits_for_an_upload_that_another_worker_is_reading(matter):
    api = matter.api
    overlay = form("id,Responsive,Notes\nPRIV3,No,zqxadvice\n")
    api.ok("POST", f"/v1/reviews/{api.review(matter.corpus)}/labels", **overlay)
    held = leases.claim(matter.runtime, leases.Claimant("other", ["cpu"], []))
    job = api.ok("POST", f"{matter.path}/removals", json=CLAWBACK)
    assert not run_one(matter)
    leases.take_back(matter.runtime, Job.id == held.id, crashed=True)
    assert api.result(job)["coding"][0]["negative"] == 1
    assert_erased(matter)


def test_the_faults_of_a_removed_documents_skipped_row_go(matter):
    api = matter.api
    rows = [{"id": "PRIV1", "text": "other"}, {"id": "DOC000001", "text": "other"}]
    theirs, unrelated = (api.add(matter.corpus, some, skip_bad_rows=True) for some in (rows, rows[1:]))
    api.run(f"{matter.path}/removals", json=CLAWBACK)
    now = api.ok("GET", f"/v1/imports/{theirs['id']}")
    assert ([each["id"] for each in now["faults"]], now["faults_url"]) == (["DOC000001"], None)
    api.refused("GET", theirs["faults_url"], 404)
    assert "DOC000001" in api.get(unrelated["faults_url"]).text


def test_the_other_documents_keep_their_embeddings(matter):
    encoded = []

    def encode(texts, progress):
        encoded.extend(texts)
        vectors = [VECTOR if "zqx" in text else [len(text), hash(text) % 97] for text in texts]
        return np.array(vectors, np.float32), np.zeros(len(texts), bool)

    def embed(job):
        snapshot = job.snapshot(job.record.params["version"])
        vectors.append(embeddings.embed(job, snapshot, np.arange(len(snapshot)), "model").vectors)
        return lambda db: None

    vectors, encoder = [], SimpleNamespace(revision="1", settings="", encode=encode)
    with handling(embed=embed), patch.object(embeddings, "load_encoder", return_value=encoder):
        matter.api.wait({"id": queue_job(matter, matter.api, matter.corpus, "embed", {"version": 2})})
        assert any("embedded-" in place for place in traces(matter.runtime, *SECRETS))
        matter.api.run(f"{matter.path}/removals", json=CLAWBACK)
        assert_erased(matter)
        matter.api.wait({"id": queue_job(matter, matter.api, matter.corpus, "embed", {"version": 3})})
    assert len(encoded) == 170 and np.array_equal(vectors[1], vectors[0][:150])


def test_a_backup_of_a_half_finished_removal_finishes_it_once_restored(matter, tmp_path_factory):
    matter.api.sample(matter.corpus, size=30, stratify_by="custodian")
    job = matter.api.ok("POST", f"{matter.path}/removals", json=CLAWBACK)
    with patch.object(removal, "_erase", side_effect=Killed), pytest.raises(Killed):
        run_one(matter)
    backup, data = tmp_path_factory.mktemp("backup") / "half", tmp_path_factory.mktemp("restored")
    backups.back_up(matter.runtime, backup)
    backups.restore_from(backup, Runtime(Settings(data_dir=data)))
    with running_service(data) as restored, Api(restored.url, matter.api.key) as restored.api:
        assert restored.api.result(job)["size"] == 20
        restored.path = matter.path
        assert_erased(restored)


def test_documents_that_release_1_0_0_stored_can_be_updated_and_removed(tmp_path):
    with tarfile.open(RELEASES / "1.0.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    record = json.loads((tmp_path / "record.json").read_text())
    corpus, review = record["values"]["corpus_id"], record["values"]["review_id"]
    with running_service(tmp_path / "data") as service, Api(service.url, record["key"]) as api:
        found = api.ok("GET", f"/v1/reviews/{review}/ids")["ids"][0]
        asked = {"id": found, "include_text": True}
        [document] = api.ok("GET", f"/v1/corpora/{corpus}/documents", params=asked)["items"]
        assert api.add(corpus, [{"id": found, **document["fields"]}], update=True)["counts"]["unchanged"] == 1
        assert traces(service.runtime, document["text"])
        api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": [found]}})
        assert traces(service.runtime, document["text"]) == set()
        for url in record["answers"]:
            assert api.get(url).is_success or url.endswith("/faults"), url
