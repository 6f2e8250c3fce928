from io import BytesIO

import pytest

from labelplan.jobs import leases
from labelplan.jobs.short import is_short
from labelplan_worker.handlers import HANDLERS
from labelplan_worker.pipelines import clusters, ranking_cache, ranking_features
from labelplan_worker.runtime.worker import Worker
from tests.support.documents import documents
from tests.support.jobs import claimant, queue_job, run_one


def job_of(api, job_id):
    return api.ok("GET", f"/v1/jobs/{job_id}")


def waiting(api, job_id):
    wait = job_of(api, job_id)["waiting_for"]
    return wait and (wait["reason"], wait["job_id"])


@pytest.mark.parametrize(
    ("kind", "extra", "size", "upload", "expected"),
    [
        ("batch", None, 10**6, 0, True),
        ("study", None, 10, 0, False),
        ("import", None, 0, 1000, True),
        ("import", None, 0, 5 * 2**20, False),
        ("selection", None, 100, 0, True),
        ("selection", "neural", 100, 0, False),
        ("selection", None, 10**5, 0, False),
    ],
)
def test_shortness_goes_by_kind_and_size(kind, extra, size, upload, expected):
    file = BytesIO(bytes(upload))
    assert is_short(kind, extra, size, [file]) is expected
    assert file.tell() == 0


def test_a_batch_that_must_build_many_features_is_long_and_the_next_is_short(idle, monkeypatch):
    monkeypatch.setattr(ranking_cache, "BLOCK_ROWS", 20)
    monkeypatch.setattr(ranking_features, "SUBJOB_BLOCKS", 2)
    api, mails = idle.api, documents(80)
    api.ok("POST", f"/v1/corpora/{idle.corpus}/imports", json={"documents": mails})
    assert run_one(idle, short_only=True)
    review = api.review(idle.corpus)
    api.label(review, {mails[0]["id"]: True, mails[1]["id"]: False})
    first, second = (api.ok("POST", f"/v1/reviews/{review}/batches", json={"size": 5})["id"] for _ in "12")

    assert [run_one(idle, short_only=True) for _ in "12"] == [True, False]
    assert job_of(api, first)["status"] == "queued"
    assert run_one(idle)
    assert run_one(idle, short_only=True)
    assert [job_of(api, each)["status"] for each in (first, second)] == ["succeeded"] * 2


def test_a_slow_fit_on_a_small_corpus_leaves_the_short_worker_free(idle, monkeypatch):
    monkeypatch.setattr(clusters, "_MOST_WHILE_SHORT", 20)
    api, corpus = idle.api, f"/v1/corpora/{idle.corpus}"
    api.ok("POST", f"{corpus}/imports", json={"documents": documents(40)})
    assert run_one(idle)
    for path, body in {
        "selections": {"representation": "tsne"},
        "samples": {"stratify_by": {"clusters": 2}},
    }.items():
        job = api.ok("POST", f"{corpus}/{path}", json={"size": 10, **body})["id"]
        assert [run_one(idle, short_only=True) for _ in "12"] == [True, False]
        assert job_of(api, job)["status"] == "queued"
        api.ok("POST", f"/v1/jobs/{job}/cancel")


def test_neither_a_queue_of_volumes_nor_its_tenants_study_holds_up_a_batch(idle):
    api, volume = idle.api, {"documents": documents(2)}
    queue_job(idle, api, idle.corpus, "study")
    leases.claim(idle.runtime, claimant())
    with idle.client() as other:
        volumes = [
            each.ok("POST", f"/v1/corpora/{each.corpus()}/imports", json=volume) for each in (api, other)
        ]
    batch = queue_job(idle, api, idle.corpus, "batch")
    with idle.runtime.transaction() as db:
        db.get_one(leases.Job, batch).review_id = "review_1"

    taken = []
    while job := leases.claim(idle.runtime, claimant("worker_b", short_only=True)):
        taken.append(job.id)
        api.post(f"/v1/jobs/{job.id}/cancel")
    assert taken == [batch, *(each["id"] for each in volumes)]


def test_a_queued_job_says_what_it_waits_for_and_names_no_other_tenants(idle):
    api = idle.api
    first, second = (queue_job(idle, api, idle.corpus, lane="one") for _ in "12")
    assert [waiting(api, first), waiting(api, second)] == [("no_worker", None), ("earlier_job", first)]

    general = Worker(idle.runtime, "worker_a", ["cpu"], HANDLERS)
    short = Worker(idle.runtime, "worker_b", ["cpu"], HANDLERS, short_only=True)
    with general.running(), short.running(), idle.client() as other:
        assert api.ok("GET", "/readyz")["workers"]["cpu"] == 1
        assert waiting(api, first) == ("turn", None)
        leases.claim(idle.runtime, claimant("worker_a"))
        long, batch = (queue_job(idle, api, idle.corpus, kind) for kind in ("study", "batch"))
        theirs = queue_job(idle, other, other.corpus())

        assert waiting(api, first) is None
        assert [waiting(api, long), waiting(api, batch)] == [("busy_workers", first), ("turn", None)]
        assert waiting(other, theirs) == ("busy_workers", None)
        assert first not in other.get("/v1/jobs").text
        listed = api.ok("GET", "/v1/jobs", params={"status": "queued"})["items"]
        assert [each["waiting_for"]["reason"] for each in listed] == ["turn", "busy_workers", "earlier_job"]
