from unittest.mock import patch

from sqlalchemy import true
from sqlalchemy.exc import OperationalError

from labelplan.core import events
from labelplan.errors import InvalidInput
from labelplan.features.webhooks import proofs
from labelplan.features.webhooks.proofs import judge_changed_proofs
from labelplan.jobs import leases
from labelplan_worker.runtime.subjobs import share
from tests.support.documents import documents
from tests.support.jobs import any_params, claimant, handling, queue_job, run_one
from tests.support.proofs import Proving


def by_hand(idle):
    idle.api.wait = lambda job: run_one(idle) and idle.api.ok("GET", f"/v1/jobs/{job['id']}")
    return idle.api


def test_every_end_of_a_job_is_one_signed_event_without_text(idle, hook, sent):
    def parent(job):
        share(job, [any_params("subjob")] * 2, job.stage("sharing"))
        return lambda db: "/v1/jobs"

    def refusing(job):
        raise InvalidInput("PRIVILEGED")

    kinds = ("parent", "refusing", "poison", "unwanted")
    good, bad, poison, unwanted = (queue_job(idle, idle.api, idle.corpus, kind) for kind in kinds)
    with handling(parent=parent, refusing=refusing, subjob=lambda job: lambda db: None):
        assert run_one(idle) and run_one(idle)
    for _ in range(3):
        leases.claim(idle.runtime, claimant())
        leases.take_back(idle.runtime, true(), crashed=True)
    for _ in range(2):
        idle.api.ok("POST", f"/v1/jobs/{unwanted}/cancel")

    ends = [("job.succeeded", good), ("job.failed", bad), ("job.failed", poison), ("job.cancelled", unwanted)]
    assert sent(hook) == ends
    assert hook.events()[0]["data"] == {
        "id": good,
        "corpus_id": idle.corpus,
        "review_id": None,
        "kind": "parent",
        "status": "succeeded",
        "url": f"/v1/jobs/{good}",
        "result_url": "/v1/jobs",
    }
    assert "PRIVILEGED" not in repr(hook.requests)


def test_an_end_and_its_event_are_one_transaction(idle, hook, sent):
    outages, record_end = [OperationalError("", None, Exception())], events.record_end

    def interrupted(db, job):
        record_end(db, job)
        db.flush()
        if outages:
            raise outages.pop()

    job = queue_job(idle, idle.api, idle.corpus)
    with handling(test=lambda job: lambda db: None), patch.object(events, "record_end", interrupted):
        run_one(idle)
    assert (outages, sent(hook)) == ([], [("job.succeeded", job)])


def test_a_webhook_hears_only_of_its_tenant_and_its_events(idle, new_receiver, sent):
    with idle.client() as other:
        theirs = new_receiver().register(other)
    failures = new_receiver().register(idle.api, events=["job.failed"])
    cancellations = new_receiver().register(idle.api, events=["job.failed", "job.cancelled"])
    job = queue_job(idle, idle.api, idle.corpus)
    idle.api.ok("POST", f"/v1/jobs/{job}/cancel")
    assert [sent(each) for each in (theirs, failures, cancellations)] == [[], [], [("job.cancelled", job)]]


def test_a_validations_verdict_is_one_event_however_it_comes(idle, new_receiver, sent):
    api, mails = by_hand(idle), documents(300)
    hook = new_receiver().register(api, events=["validation.passed", "validation.failed"])
    api.add(idle.corpus, mails)

    def draw(produced, **body):
        review = api.review(idle.corpus)
        api.label(review, {each["id"]: True for each in mails[:produced]})
        terms = {"target_recall": 0.6, "design": "elusion", **body}
        return api.run(f"/v1/reviews/{review}/validations", json=terms)

    labeled = draw(100, size=60)
    path = f"/v1/validations/{labeled['id']}/labels"
    labels = [{"id": each, "value": "negative"} for each in api.ok("GET", labeled["ids_url"])["ids"]]
    api.ok("POST", path, json={"labels": labels[:10]})
    api.ok("POST", path, json={"labels": labels, "dry_run": True})
    assert sent(hook) == []
    api.ok("POST", path, json={"labels": labels})
    api.ok("POST", path, json={"labels": [labels[0] | {"value": "positive"}]})
    assert sent(hook) == [("validation.passed", labeled["id"])]

    needs_no_label = draw(299)
    abandoned = draw(101, size=60)
    api.ok("POST", f"/v1/validations/{abandoned['id']}/abandon")
    assert sent(hook) == [("validation.passed", needs_no_label["id"]), ("validation.failed", abandoned["id"])]


def test_a_proof_tells_when_it_is_proved_and_follows_volumes_and_its_scope(idle, new_receiver, sent):
    hook = new_receiver().register(idle.api, events=["proof.proved", "proof.reopened"])
    proving = Proving(by_hand(idle), count=200).coded()
    proof = proving.get()["id"]
    judge_changed_proofs(idle.runtime)
    assert sent(hook) == []

    proving.prove()
    judge = proofs._judge
    # Two processes see the same change.
    with patch.object(proofs, "_judge", lambda *seen: judge(*seen) or judge(*seen)):
        judge_changed_proofs(idle.runtime)
    judge_changed_proofs(idle.runtime)
    assert sent(hook) == [("proof.proved", proof)]
    assert idle.api.ok("GET", hook.events()[0]["data"]["url"])["status"] == "proved"

    proving.add_volume("B", 200)
    judge_changed_proofs(idle.runtime)
    assert sent(hook) == [("proof.reopened", proof)]

    first_volume = [each for each in proving.truth if each.startswith("A")]
    idle.api.ok("PATCH", proving.url, json={"population": {"ids": first_volume}, "reason": "Agreed"})
    judge_changed_proofs(idle.runtime)
    assert sent(hook) == [("proof.proved", proof)]


def test_a_new_webhook_is_not_told_of_an_old_proof(idle, new_receiver, sent):
    proving = Proving(by_hand(idle), count=30)
    proving.label(list(proving.truth))
    assert proving.get()["status"] == "proved"
    hook = new_receiver().register(idle.api)
    judge_changed_proofs(idle.runtime)
    assert sent(hook) == []
