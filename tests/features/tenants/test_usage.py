import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from labelplan.core import usage
from labelplan.errors import InvalidInput
from labelplan.tables.corpora import Corpus
from labelplan_worker.runtime import runner
from tests.support.archives import export, restore
from tests.support.documents import documents
from tests.support.jobs import handling, queue_job, run_one


def limit(service, api, **quotas):
    with service.admin() as admin:
        return admin.ok("PATCH", f"/v1/admin/tenants/{api.tenant}", json=quotas)


def on_disk(service, corpus):
    return sum(
        each.stat().st_size for each in service.runtime.blobs.folder(corpus).glob("outputs/*/*.parquet")
    )


def test_usage_follows_imports_removals_restores_and_deletions(service, api):
    first, second = api.corpus(documents(200)), api.corpus(documents(5))
    full = on_disk(service, first)
    api.run(f"/v1/corpora/{first}/removals", json={"population": {"exclude_ids": [documents(1)[0]["id"]]}})
    with service.runtime.transaction(second) as db:
        db.get_one(Corpus, second).job_seconds += 1000
    copy, _ = restore(api, export(api, second))

    used = api.ok("GET", "/v1/usage")
    figures = [(each["corpus_id"], each["documents"], each["bytes"]) for each in used["corpora"]]
    counts = {copy: 5, second: 5, first: 1}
    assert figures == [(corpus, count, on_disk(service, corpus)) for corpus, count in counts.items()]
    assert (used["documents"], used["bytes"]) == (11, sum(size for *_, size in figures))
    assert 0 < on_disk(service, first) < full
    assert 0 < used["corpora"][0]["job_seconds"] < 1000 < used["job_seconds"] < 2000

    api.ok("DELETE", f"/v1/corpora/{second}")
    left = api.ok("GET", "/v1/usage")
    assert (left["documents"], left["job_seconds"]) == (6, used["job_seconds"])


def test_a_job_is_charged_for_its_work_however_it_ends_and_not_for_waiting(idle):
    def work(job):
        time.sleep(0.05)
        if job.record.params["end"] == "failed":
            raise InvalidInput("No.")
        if job.record.params["end"] == "cancelled":
            idle.api.ok("POST", f"/v1/jobs/{job.id}/cancel")
        return lambda db: None

    charged = 0
    for end in ("succeeded", "failed", "cancelled"):
        queue_job(idle, idle.api, idle.corpus, params={"end": end})
        time.sleep(0.05)
        began = time.monotonic()
        with handling(test=work):
            run_one(idle)
        took, before = time.monotonic() - began, charged
        charged = idle.api.ok("GET", "/v1/usage")["job_seconds"]
        assert 0.049 <= charged - before <= took + 0.001, end


def test_work_that_leaves_no_corpus_is_charged_to_the_tenant(idle):
    def fail(job):
        time.sleep(0.05)
        raise InvalidInput("No.")

    def lose_the_corpus(job):
        idle.api.ok("DELETE", f"/v1/corpora/{idle.corpus}")
        fail(job)

    idle.api.ok("POST", "/v1/restores", files={"file": ("a.zip", b"no archive")})
    queue_job(idle, idle.api, idle.corpus)
    charged = 0
    with handling(restore=fail, test=lose_the_corpus):
        for _ in range(2):
            run_one(idle)
            before, charged = charged, idle.api.ok("GET", "/v1/usage")["job_seconds"]
            assert charged - before >= 0.049


def test_a_quota_on_documents_refuses_only_what_adds_to_them(service, api):
    corpus = api.corpus(documents(6))
    archive = {"file": ("a.zip", export(api, corpus))}
    limit(service, api, max_documents=10)
    before = on_disk(service, corpus)
    for problem in (
        api.failed(f"/v1/corpora/{corpus}/imports", json={"documents": documents(11)}),
        api.failed("/v1/restores", files=archive),
    ):
        assert (problem["status"], problem["code"]) == (413, "over-quota")
        assert problem["values"] == {"unit": "documents", "quota": 10, "used": 6}
    assert [each["documents"] for each in api.ok("GET", "/v1/usage")["corpora"]] == [6]

    assert api.add(corpus, documents(10))["document_count"] == 10
    assert on_disk(service, corpus) == api.ok("GET", "/v1/usage")["bytes"] > before
    assert "quota of 10 documents" in api.refused("POST", "/v1/restores", 413, files=archive)
    limit(service, api, max_documents=2)
    api.add(corpus, [{"id": documents(1)[0]["id"], "note": "corrected"}], update=True)
    api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": [documents(1)[0]["id"]]}})
    limit(service, api, max_documents=None)
    restore(api, archive["file"][1])


def test_a_quota_on_bytes_refuses_at_once_when_it_is_full(service, api):
    corpus = api.corpus(documents(5))
    path, size = f"/v1/corpora/{corpus}/imports", on_disk(service, corpus)
    limit(service, api, max_bytes=size + 1)
    assert limit(service, api, max_documents=100)["max_bytes"] == size + 1
    assert api.failed(path, json={"documents": documents(6)})["values"]["unit"] == "bytes"
    limit(service, api, max_bytes=size)
    assert "bytes" in api.refused("POST", path, 413, json={"documents": documents(6)})


def test_of_imports_that_end_together_only_those_that_fit_succeed(idle, monkeypatch):
    api, together, succeed, check = idle.api, Barrier(3), runner._succeed, usage._check

    def succeed_together(*arguments):
        together.wait(60)
        return succeed(*arguments)

    def check_then_linger(*arguments, **options):
        check(*arguments, **options)
        time.sleep(0.1)

    limit(idle, api, max_documents=10)
    for _ in range(3):
        api.ok("POST", f"/v1/corpora/{api.corpus()}/imports", json={"documents": documents(4)})
    monkeypatch.setattr(runner, "_succeed", succeed_together)
    monkeypatch.setattr(usage, "_check", check_then_linger)
    with ThreadPoolExecutor(3) as pool:
        assert all(pool.map(lambda name: run_one(idle, name=name), "abc"))
    statuses = sorted(each["status"] for each in api.ok("GET", "/v1/jobs")["items"])
    assert statuses == ["failed", "succeeded", "succeeded"]
    assert api.ok("GET", "/v1/usage")["documents"] == 8
