"""Machines that share no disk, against a real S3 server."""

import io
import os
import shutil
import time
from importlib.util import find_spec
from threading import Thread

import pytest
from pydantic import ValidationError

from labelplan.core import stores
from labelplan.core.blobs import Blobs
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.errors import Conflict, LabelplanError
from labelplan.jobs import cleanup, leases
from labelplan.server import backups
from labelplan_worker.ml.representations.encoder import Encoder
from labelplan_worker.pipelines import embeddings
from labelplan_worker.runtime import subjobs
from labelplan_worker.runtime.attempt import Attempt
from tests.support.api import Api
from tests.support.archives import export, restore
from tests.support.documents import documents
from tests.support.everything import one_of_everything, read, stored_urls
from tests.support.inprocess import running_service
from tests.support.machines import CLAIMANT, api_machine, new_machine, run_job, working, working_from_nothing
from tests.support.servers import eventually, need
from tests.support.traces import traces

pytestmark = pytest.mark.slow


@pytest.fixture
def apart(s3, tmp_path):
    with api_machine(tmp_path, s3.new_url()) as service, service.client() as api:
        service.api = api
        service.stored = lambda: s3.contents(service.runtime.settings.storage_url)
        yield service


def copies(runtime):
    return sorted(runtime.blobs.key(each) for each in runtime.blobs.corpora.rglob("*") if each.is_file())


def forget_before_each_request(api, runtime):
    def forget(_):
        for folder in runtime.blobs.corpora.iterdir():
            shutil.rmtree(folder)

    api.event_hooks["request"].append(forget)


def test_a_whole_matter_runs_with_no_file_at_hand_and_a_backup_moves_it_off_and_on(apart, s3, tmp_path):
    forget_before_each_request(apart.api, apart.runtime)
    with working_from_nothing(apart):
        values = one_of_everything(apart.api)
    assert backups.back_up(apart.runtime, tmp_path / "backup") == 1
    before = {url: read(apart.api, url) for url in stored_urls(apart.api, values)}
    # The matter has had one removal.
    assert {key.split("/")[1] for key in apart.stored()} == {"outputs", "cache-1"}
    del before["/v1/audit"]

    backups.restore_from(tmp_path / "backup", Runtime(Settings(data_dir=tmp_path / "folder")))
    with running_service(tmp_path / "folder") as folder, Api(folder.url, apart.api.key) as api:
        backups.back_up(folder.runtime, tmp_path / "second")
        assert {url: read(api, url) for url in before} == before

    moved = {"data_dir": tmp_path / "moved", "storage_url": s3.new_url()}
    backups.restore_from(tmp_path / "second", Runtime(Settings(**moved)))
    with running_service(**moved) as bucket, Api(bucket.url, apart.api.key) as api:
        assert not copies(bucket.runtime)
        assert {url: read(api, url) for url in before} == before
        assert api.run(f"/v1/reviews/{values['review_id']}/batches", json={"size": 5})["size"] == 5


def test_a_deleted_corpus_leaves_the_bucket_and_every_machine(apart):
    worker = new_machine(apart)
    with working(worker):
        kept, deleted = apart.api.corpus(documents(50)), apart.api.corpus(documents(50))
        apart.api.select(deleted, size=5)
    assert any(key.startswith(f"{deleted}/cache/") for key in copies(worker))
    apart.api.ok("DELETE", f"/v1/corpora/{deleted}")
    cleanup.clean_up_copies(worker)
    assert {key.split("/")[0] for key in (*apart.stored(), *copies(worker))} == {kept}


def test_the_sweeper_removes_strays_from_the_bucket_but_not_a_slow_upload(apart, s3):
    with working(new_machine(apart)):
        corpus, deleted = apart.api.corpus(documents(5)), apart.api.corpus()
    needed = set(apart.stored())
    apart.api.ok("DELETE", f"/v1/corpora/{deleted}")
    hasty = Runtime(apart.runtime.settings.model_copy(update={"stray_seconds": 2}))
    foreign = "corpus_of_another_database/outputs/job_1-1/file"
    for key in (f"{corpus}/inputs/job_1/file", f"{deleted}/outputs/job_1-1/file", foreign):
        hasty.blobs.store.write(key, io.BytesIO(b"text"))

    class Slow(io.BytesIO):
        def read(self, *size):
            time.sleep(3)
            cleanup.clean_up_all(hasty)
            return super().read(*size)

    hasty.blobs.store_inputs(corpus, "job_2", {"file": io.BytesIO(b"first"), "texts": Slow(b"second")})
    arriving = {f"{corpus}/inputs/job_2/{name}" for name in ("file", "texts", ".arriving")}
    assert set(apart.stored()) == {*needed, *arriving, foreign}


def test_the_least_recently_used_copies_go_and_come_back_when_needed(apart):
    worker = new_machine(apart)
    with working(worker):
        corpora = [apart.api.corpus(documents(200)) for _ in range(4)]
    oldest, busy, older, recent = corpora
    apart.api.ok("POST", f"/v1/corpora/{busy}/selections", json={"size": 5})
    leases.claim(worker, CLAIMANT)
    for age, corpus in enumerate(corpora):
        os.utime(worker.blobs.corpora / corpus, (age, age))
    worker.settings.cache_bytes = int(2.5 * worker.blobs.size(oldest))
    cleanup.clean_up_copies(worker)
    assert set(worker.blobs.local.names()) == {busy, recent}
    with working(worker):
        assert len(apart.api.select(older, size=5)) == 5


def test_an_entry_is_shared_only_once_it_is_whole(apart):
    corpus = apart.api.corpus()
    apart.api.ok("POST", f"/v1/corpora/{corpus}/imports", json={"documents": documents(5)})
    job = leases.claim(apart.runtime, CLAIMANT)
    first, second = (Attempt(new_machine(apart), job, CLAIMANT, {}, lambda: False) for _ in range(2))
    for name, shared in (("shared", True), ("private", False)):
        first.cached(f"shards/{name}", lambda folder: (folder / "vectors").write_text("1 2"), shared=shared)
    first.runtime.blobs.store.write(f"{corpus}/cache/shards/cut_short/vectors", io.BytesIO(b"3"))
    [entry] = second.shared("shards").iterdir()
    assert (entry.name, (entry / "vectors").read_text()) == ("shared", "1 2")


def test_a_large_file_goes_in_parts_and_comes_back_whole(s3, monkeypatch):
    monkeypatch.setattr(stores, "_SINGLE_UPLOAD_BYTES", 2**20)
    bucket, content = stores.Bucket(s3.new_url()), os.urandom(2**24 + 12345)
    bucket.write("large", io.BytesIO(content))
    assert b"".join(bucket.read("large")) == content


def test_in_an_outage_requests_are_refused_and_a_job_waits(apart, s3):
    api, worker = apart.api, new_machine(apart)
    with working(worker):
        corpus, deleted = api.corpus(documents(5)), api.corpus(documents(5))
    job = api.ok("POST", f"/v1/corpora/{corpus}/imports", json={"documents": documents(9)})
    s3.stop()
    try:
        Thread(target=run_job, args=(worker,), daemon=True).start()
        assert "bucket" in api.refused("GET", f"/v1/corpora/{corpus}/documents", 503)
        api.refused("POST", f"/v1/corpora/{corpus}/imports", 503, json={"documents": documents(3)})
        api.ok("DELETE", f"/v1/corpora/{deleted}")
        assert api.get("/readyz").json()["storage"] is False
        eventually(lambda: "bucket" in api.ok("GET", f"/v1/jobs/{job['id']}")["progress"]["stage"])
    finally:
        s3.start()
    with working(worker):
        assert api.result(job)["counts"]["added"] == 4
    assert api.get("/readyz").json()["storage"] is True
    cleanup.clean_up_all(apart.runtime)
    assert {key.split("/")[0] for key in apart.stored()} == {corpus}


def test_a_restore_leaves_a_live_deployments_bucket_alone(apart, tmp_path):
    with working(new_machine(apart)):
        corpus = apart.api.corpus(documents(5))
        backups.back_up(apart.runtime, tmp_path / "backup")
        apart.api.add(corpus, documents(9))
    twin = Runtime(Settings(data_dir=tmp_path / "twin", storage_url=apart.runtime.settings.storage_url))
    with pytest.raises(Conflict, match="new prefix"):
        backups.restore_from(tmp_path / "backup", twin)


def test_each_mistake_in_the_settings_is_named(apart, s3, tmp_path, monkeypatch):
    corpus = apart.api.corpus()
    job = apart.api.ok("POST", f"/v1/corpora/{corpus}/imports", json={"documents": documents(5)})
    elsewhere = {"storage_url": s3.new_url(), "data_dir": tmp_path / "elsewhere"}
    run_job(Runtime(apart.runtime.settings.model_copy(update=elsewhere)))
    assert "LABELPLAN_STORAGE_URL" in apart.api.wait(job)["error"]["detail"]

    with working(new_machine(apart)):
        apart.api.add(corpus, documents(5))
    with running_service(**dict(apart.runtime.settings) | elsewhere, work=False) as lost:
        detail = Api(lost.url, apart.api.key).refused("GET", f"/v1/corpora/{corpus}/documents", 500)
    assert "LABELPLAN_STORAGE_URL" in detail

    with pytest.raises(ValidationError, match="s3://bucket/prefix"):
        Settings(storage_url=s3.environment["AWS_ENDPOINT_URL"])
    (tmp_path / "used" / "corpora" / "corpus_1" / "outputs").mkdir(parents=True)
    with pytest.raises(Conflict, match="not in the bucket"):
        Blobs(tmp_path / "used", s3.new_url())
    assert not stores.Bucket("s3://no-such-bucket").answers()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert not stores.Bucket(s3.new_url()).answers()
    # Without the guard this would build a client, but send nothing.
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(LabelplanError, match="needs credentials"):
        stores.Bucket(s3.new_url())


def test_removed_text_leaves_the_bucket_and_every_machine(apart):
    api, machines = apart.api, [new_machine(apart), new_machine(apart)]
    clawed = [{"id": f"PRIV{number}", "text": f"zqxadvice of counsel {number}"} for number in range(20)]
    with working(machines[0]):
        corpus = api.corpus([*documents(100), *clawed])
        review = api.review(corpus)
        api.label(review, {each["id"]: each in clawed for each in (*documents(5), *clawed[:5])})
        api.run(f"/v1/reviews/{review}/batches", json={"size": 5})
        export(api, corpus)
    api.ok("GET", f"/v1/corpora/{corpus}/documents?include_text=true")
    assert traces(apart.runtime, "zqxadvice") and traces(machines[0], "zqxadvice")

    removal = {"population": {"ids": [each["id"] for each in clawed]}}
    job = api.ok("POST", f"/v1/corpora/{corpus}/removals", json=removal)
    run_job(machines[1])
    api.result(job)
    witness = new_machine(apart)
    witness.blobs.fetch(witness.blobs.folder(corpus))
    assert copies(witness) == sorted(apart.stored())
    assert not traces(witness, "zqxadvice") | traces(machines[1], "zqxadvice")
    for runtime in (apart.runtime, machines[0]):
        cleanup.clean_up_copies(runtime)
        assert not traces(runtime, "zqxadvice")
    with working(machines[0]):
        assert api.run(f"/v1/reviews/{review}/batches", json={"size": 5})["size"] == 5


def test_machines_share_an_embedding_and_none_repeats_it(apart, monkeypatch):
    need(find_spec("sentence_transformers"), "the neural extra")
    monkeypatch.setattr(embeddings, "SHARD_SIZE", 16)
    helper, encoded, encode, share = new_machine(apart), [], Encoder.encode, subjobs._set_subjobs

    def count(self, texts, *rest):
        encoded.append(len(texts))
        return encode(self, texts, *rest)

    def let_the_helper_take_two(job, shards):
        share(job, shards)
        for _ in shards[:2]:
            assert run_job(helper)

    monkeypatch.setattr(Encoder, "encode", count)
    monkeypatch.setattr(subjobs, "_set_subjobs", let_the_helper_take_two)
    with working_from_nothing(apart):
        corpus = apart.api.corpus(documents(40))
        first, second = (apart.api.select(corpus, size=5, representation="minilm", seed=1) for _ in range(2))
    assert first == second
    assert encoded == [16, 16, 8]
    assert sum(key.endswith("vectors.npy") for key in copies(helper)) == 2


def test_an_archive_is_written_and_restored_through_the_bucket(apart):
    with working_from_nothing(apart):
        corpus, _ = restore(apart.api, export(apart.api, apart.api.corpus(documents(30))))
        refused = apart.api.failed("/v1/restores", files={"file": ("matter.zip", b"PK")})
        assert len(apart.api.select(corpus, size=5)) == 5
    cleanup.clean_up_all(apart.runtime)
    assert "damaged" in refused["detail"]
    assert len({key.split("/")[0] for key in apart.stored()}) == 2
