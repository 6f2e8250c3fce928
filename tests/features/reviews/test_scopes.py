"""A matter whose scope changes, as its users live it."""

import pytest

from labelplan import stats
from labelplan.certification.validation.verification import verify
from tests.support.batches import Reviewing
from tests.support.documents import documents
from tests.support.matters import Matter
from tests.support.proofs import Proving


def patch(api, review, **change):
    return api.ok("PATCH", f"/v1/reviews/{review}", json=change)


def test_a_custodian_is_dropped_in_mid_review(api):
    mails = documents(300)
    review = Reviewing(api, mails)
    sample, drawn = api.sample(review.corpus, size=120)
    review.label(*drawn)
    earlier = api.run(f"{review.url}/forecasts", json={})
    kept = {each["id"] for each in mails if each["custodian"] != "C"}
    found = review.relevant & set(drawn)

    changed = patch(api, review.id, population={"exclude_where": {"custodian": ["C"]}}, reason="Order 7")
    counts = [changed["counts"][name] for name in ("documents", "outside_scope", "positive")]
    assert counts == [len(kept), 300 - len(kept), len(found & kept)]
    [record] = api.ok("GET", f"{review.url}/scopes")["items"]
    assert (record["reason"], record["left"], record["left_relevant"]) == (
        "Order 7",
        300 - len(kept),
        len(found - kept),
    )
    assert set(api.ok("GET", f"{review.url}/ids")["ids"]) == found & kept
    assert api.ok("GET", f"{review.url}/progress")["gain"][-1]["found"] == len(found & kept)

    estimate = api.ok("GET", f"{review.url}/estimate", params={"sample_id": sample["id"]})
    expected = stats.interval(len(found & kept), len(kept & set(drawn)), len(kept))
    assert (estimate["population"], estimate["low"], estimate["high"]) == (
        len(kept),
        expected.low,
        expected.high,
    )
    assert api.ok("GET", f"/v1/forecasts/{earlier['id']}")["stale"]
    forecast = api.run(f"{review.url}/forecasts", json={})
    assert (forecast["sample"]["size"], forecast["scope"]["documents"]) == (len(kept & set(drawn)), len(kept))
    for claim in (estimate, forecast):
        assert "custodian is not only C" in claim["statement"]

    assert set(review.batch(300)) == kept - set(drawn)
    assert set(review.batch(300, goal="check")) == kept & set(drawn)
    api.add(review.corpus, [{"id": f"NEW{each}", "text": "a leak", "custodian": each} for each in "CD"])
    assert review.batch(300) == ["NEWD"]


def test_a_privilege_review_covers_what_is_responsive(api):
    matter = Matter(api, found=60, design=None)
    responsive = matter.review
    matter.review = api.review(
        matter.corpus, name="Privilege", population={"coded": {responsive: ["positive"]}}
    )
    url = f"/v1/reviews/{matter.review}"
    served = api.ok("GET", api.run(f"{url}/batches", json={"size": 400})["ids_url"])["ids"]
    assert sorted(served) == matter.found
    matter.relevant = set(matter.found[:20])
    api.label(matter.review, {each: each in matter.relevant for each in served})

    matter.url = f"{url}/validations"
    draw = matter.draw()
    result = draw.label()
    assert (result["status"], result["found"], result["discarded"], result["stale"]) == (
        "passed",
        20,
        40,
        False,
    )
    assert "60 of the corpus's 400 documents (positive in the review “Responsive”)" in result["statement"]
    assert verify(draw.report(), draw.sets()).scope.outside == 340

    producible = {"coded": {responsive: ["positive"], matter.review: ["negative"]}}
    download = api.post(f"/v1/corpora/{matter.corpus}/ids?format=txt", json={"population": producible})
    assert download.text.split() == api.ok("GET", f"{url}/ids?value=negative")["ids"] == matter.found[20:]

    api.label(responsive, {matter.pile[0]: True})
    assert api.ok("GET", f"{url}/ids?value=unlabeled")["ids"] == matter.pile[:1]
    assert draw.now()["stale_reasons"] == [
        "Since the draw, the scope has gained 1 document, which the claim does not cover."
    ]


def test_only_search_hits_are_read_and_the_claim_covers_everything(api):
    review = Reviewing(api, documents(600))
    relevant = sorted(review.relevant)
    hits = relevant[:80] + sorted(review.all - review.relevant)[:100]
    patch(api, review.id, reading={"ids": hits})
    assert sorted(review.batch(600)) == sorted(hits)
    review.label(*hits)
    assert "Nothing has been drawn" in api.refused("GET", f"{review.url}/culling", 409)

    validation = api.run(f"{review.url}/validations", json={"target_recall": 0.8, "size": 300})
    drawn = api.ok("GET", validation["ids_url"])["ids"]
    labels = [{"id": each, "value": each in review.relevant} for each in drawn]
    result = api.ok("POST", f"/v1/validations/{validation['id']}/labels", json={"labels": labels})
    assert (result["status"], result["found"] + result["discarded"]) == ("failed", 600)
    assert "includes 420 documents culled" in result["statement"]

    sample, sampled = api.sample(review.corpus, size=200)
    review.label(*sampled)
    for ids, query in ((drawn, {}), (sampled, {"sample_id": sample["id"]})):
        culled = set(ids) - set(hits)
        expected = stats.interval(len(culled & review.relevant), len(culled), 420, confidence=0.9999)
        lost = api.ok("GET", f"{review.url}/culling", params={**query, "confidence": 0.9999})
        assert (lost["relevant_low"], lost["relevant_high"]) == (expected.count_low, expected.count_high)
        assert lost["relevant_low"] <= 40 <= lost["relevant_high"]
        assert lost["relevant_estimate"] == pytest.approx(expected.count_estimate)


def test_a_proof_reads_the_hits_and_draws_from_everything(api):
    proof = Proving(api, count=300, confidence=0.999)
    culled = set(list(proof.truth)[270:])
    patch(api, proof.id, reading={"exclude_ids": sorted(culled)})
    while proof.get()["status"] != "proved":
        ids = proof.batch()
        assert proof.step != "read" or culled.isdisjoint(ids)
        proof.label(ids, final=proof.last["needs_final"])
    lost = api.ok("GET", f"{proof.url}/culling")
    assert (proof.get()["documents"], lost["source"], lost["documents"]) == (300, "proof", 30)
    assert lost["relevant_low"] <= 3 <= lost["relevant_high"] < 30


def test_a_validation_that_passes_by_leaving_out_its_misses_says_so(api):
    matter = Matter(api, missed=40)
    first = matter.draw(size=340, attempts=2)
    assert first.label()["status"] == "failed"
    patch(api, matter.review, population={"exclude_ids": matter.missed})
    assert "the scope has lost 40 documents" in first.now()["stale_reasons"][0]

    second = matter.draw(size=200)
    result = second.label()
    assert result["status"] == "passed"
    assert "Nothing is claimed of the other 40, of which 40 had been coded relevant" in result["statement"]
    assert "40 of them after a sample had been drawn" in result["statement"]
    assert "not on a list of 40 documents" in second.download("report", format="html").decode()
    assert verify(second.report(), second.sets()).statement == result["statement"]


def test_a_proof_names_its_scope_and_verifies(api, tmp_path):
    proof = Proving(api, count=300).coded()
    proof.label(proof.until_round())
    dropped = list(proof.truth)[:50]
    proof.label(dropped, value=False)
    patch(api, proof.id, population={"exclude_ids": dropped}, reason="<b>Agreed</b>")
    assert set(proof.prove()).isdisjoint(dropped)
    claim = proof.get()
    assert (claim["documents"], claim["scope"]["outside_relevant"]) == (250, 5)
    assert "narrowed 1 time after the review began" in claim["statement"]
    assert claim["statement"] in " ".join(proof.verified(tmp_path).split())
    assert "&lt;b&gt;Agreed" in api.get(f"{proof.url}/proof/report?format=html").text


def test_a_scope_outlasts_removals_and_unreadable_dates(api):
    rows = [
        ("a", "Roe", "13/01/2024"),
        ("b", "Doe", "14/01/2024"),
        ("c", "Doe", "14/06/2024"),
        ("d", "Doe", ""),
    ]
    corpus = api.corpus([{"id": id_, "text": id_, "who": who, "sent": sent} for id_, who, sent in rows])
    scope = {"where": {"who": ["Roe", "Doe"]}, "dates": {"sent": {"to": "2024-02-01"}}, "exclude_ids": ["a"]}
    review = api.review(corpus, population=scope)
    api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": ["a"]}})
    api.add(corpus, [{"id": "e", "text": "e", "who": "Doe", "sent": "03/01/2024"}])
    assert api.ok("GET", f"/v1/reviews/{review}/ids?value=unlabeled")["ids"] == ["b", "e"]
    assert patch(api, review, population=None)["counts"]["documents"] == 4


def test_a_faulty_scope_changes_nothing(api):
    review = api.review(api.corpus(documents(5)))
    url = f"/v1/reviews/{review}"
    own = {"name": "Other", "population": {"coded": {review: ["positive"]}}}
    assert "own labels" in api.refused("PATCH", url, json=own)
    assert api.refused("PATCH", url, json={"reading": {"ids": ["nope"]}}).startswith("reading.ids")
    assert patch(api, review, population={})["name"] == "Responsive"
    assert api.ok("GET", f"{url}/scopes")["items"] == []
