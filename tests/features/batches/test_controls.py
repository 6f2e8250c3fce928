"""Control sets, and what happens to a review while its batch is being made."""

from importlib import import_module

import pytest

from tests.support.batches import Reviewing
from tests.support.documents import documents


def hold_out(review, **body):
    sample = review.api.run(f"/v1/corpora/{review.corpus}/samples", json=body)
    review.api.ok("POST", f"{review.url}/control-sets", json={"sample_id": sample["id"]})
    return review.api.ok("GET", f"/v1/samples/{sample['id']}/ids")["ids"]


def test_a_control_set_s_labels_change_no_score_and_it_is_never_served(api):
    review = Reviewing(api, documents(80))
    control = hold_out(review, size=20, seed=5)
    review.label(*control[:10], value="positive")
    assert "needs a positive" in api.failed(f"{review.url}/scores")["detail"]
    first = review.batch(10)
    assert review.basis == "coverage"
    review.label(*first)
    api.run(f"{review.url}/scores")
    before = review.scores()

    review.label(*control[:15], value="negative")
    assert {*first, *review.batch(80)} == review.all - set(control)
    assert review.scores() == before


def test_a_neutral_label_changes_no_score(sqlite_api):
    review = Reviewing(sqlite_api, documents(40))
    review.label("DOC000000", "DOC000001")
    sqlite_api.run(f"{review.url}/scores")
    before = review.scores()
    review.label("DOC000006", value="neutral")
    assert "DOC000006" not in review.batch(40)
    assert review.scores() == before


def test_holding_out_a_sample_makes_our_scores_stale(sqlite_api):
    review = Reviewing(sqlite_api, documents(40))
    review.label("DOC000000", "DOC000001")
    sqlite_api.run(f"{review.url}/scores")
    hold_out(review, size=5)
    assert sqlite_api.ok("GET", f"{review.url}/scores/summary")["stale"]


@pytest.fixture
def meanwhile(monkeypatch):
    """Call it with what should happen, once, between the choice of a batch and its storing."""
    handler = import_module("labelplan_worker.handlers.batch")
    choose, events = handler.next_batch, []

    def choose_and_be_overtaken(job, standing, *request):
        batch = choose(job, standing, *request)
        if events:
            events.pop()(standing.snapshot.ids_at(batch.rows))
        return batch

    monkeypatch.setattr(handler, "next_batch", choose_and_be_overtaken)
    return events.append


def test_a_pick_that_is_labelled_meanwhile_is_not_served(api, meanwhile):
    review, overtaken = Reviewing(api, documents(40)), []
    review.label("DOC000000", "DOC000001")
    meanwhile(lambda picks: (overtaken.extend(picks[:2]), review.label(*overtaken)))
    batch = review.batch(5)
    assert (len(batch), len(overtaken), len({*batch, *overtaken})) == (5, 2, 7)


def test_a_sample_that_is_held_out_meanwhile_is_not_served(api, meanwhile):
    review = Reviewing(api, documents(40))
    review.label("DOC000000", "DOC000001")
    sample = api.run(f"/v1/corpora/{review.corpus}/samples", json={"size": 10, "seed": 1})
    meanwhile(lambda _: api.ok("POST", f"{review.url}/control-sets", json={"sample_id": sample["id"]}))
    assert not set(review.batch(40)) & set(api.ok("GET", f"/v1/samples/{sample['id']}/ids")["ids"])
