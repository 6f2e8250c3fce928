from tests.support.batches import Reviewing
from tests.support.documents import documents
from tests.support.matters import Matter
from tests.support.proofs import Proving


def test_a_review_is_renamed_and_found_by_its_external_id(api):
    corpus = api.corpus()
    api.review(corpus)
    url = f"/v1/reviews/{api.review(corpus, external_id='TAG-1')}"
    renamed = api.ok("PATCH", url, json={"name": "Hot"})
    assert (renamed["name"], renamed["external_id"]) == ("Hot", "TAG-1")
    assert api.ok("GET", f"/v1/corpora/{corpus}/reviews?external_id=TAG-1")["items"] == [renamed]
    assert api.ok("PATCH", url, json={"external_id": None})["external_id"] is None


def test_only_an_unused_coding_value_can_be_deleted(api):
    review = api.review(api.corpus(documents(2)))
    url = f"/v1/reviews/{review}/coding"
    api.ok("POST", url, json={"positive": ["Hot", "Produce/Redact"]})
    api.label(review, {"DOC000000": "HOT"})
    api.label(review, {"DOC000001": "Produce/Redact"}, dry_run=True)
    api.refused("DELETE", url, 409, params={"value": "hot"})
    api.refused("DELETE", url, 404, params={"value": "Cold"})
    api.ok("DELETE", url, params={"value": "produce/redact"})
    api.ok("POST", url, json={"negative": ["Produce/Redact"]})
    assert api.label(review, {"DOC000001": "Produce/Redact"})["read"]["negative"] == 1


def test_a_review_goes_with_its_batches_unless_another_rests_on_it(api):
    review = Reviewing(api, documents(20))
    review.label(*review.batch(5))
    assert "release it" in api.refused("DELETE", f"/v1/selections/{review.last['id']}", 409)
    privilege = api.review(review.corpus, population={"coded": {review.id: ["positive"]}})
    assert privilege in api.refused("DELETE", review.url, 409)
    api.ok("DELETE", f"/v1/reviews/{privilege}")
    api.ok("DELETE", review.url)
    for kind in ("reviews", "selections"):
        assert api.ok("GET", f"/v1/corpora/{review.corpus}/{kind}")["items"] == []


def test_a_review_that_has_drawn_stays(api):
    matter = Matter(api)
    matter.draw().abandon()
    proof = Proving(api, count=200).coded()
    proof.until_round()
    for review in (matter.review, proof.id):
        assert "has drawn" in api.refused("DELETE", f"/v1/reviews/{review}", 409)


def test_a_review_stays_while_its_job_is_open(idle):
    review = idle.api.review(idle.corpus)
    job = idle.api.ok(
        "POST", f"/v1/reviews/{review}/labels", files={"file": ("coding.csv", b"id,code\nA,Yes\n")}
    )
    assert job["id"] in idle.api.refused("DELETE", f"/v1/reviews/{review}", 409)
    idle.api.ok("POST", f"/v1/jobs/{job['id']}/cancel")
    idle.api.ok("DELETE", f"/v1/reviews/{review}")


def test_a_selection_is_deleted_unless_a_population_names_it(api):
    path = f"/v1/corpora/{api.corpus(documents(9))}/selections"
    first = api.run(path, json={"size": 2, "method": "random"})["id"]
    second = api.run(
        path, json={"size": 2, "method": "random", "population": {"exclude_selections": [first]}}
    )["id"]
    assert second in api.refused("DELETE", f"/v1/selections/{first}", 409)
    for each in (second, first):
        api.ok("DELETE", f"/v1/selections/{each}")
        api.refused("GET", f"/v1/selections/{each}/ids", 404)
