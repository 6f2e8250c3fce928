from labelplan.certification.validation.verification import verify
from tests.support.batches import Reviewing
from tests.support.documents import documents
from tests.support.matters import Draw, Matter
from tests.support.proofs import Proving


def test_an_open_samples_documents_wait_until_some_review_reads_them_or_it_is_released(api):
    review = Reviewing(api, documents(40))
    sample, drawn = api.sample(review.corpus, size=15)
    assert set(review.batch(40)) == review.all - set(drawn)
    assert "Release a batch or a sample" in api.refused(
        "POST", f"{review.url}/batches", 409, json={"size": 1}
    )
    api.label(api.review(review.corpus), dict.fromkeys(drawn[:5], True))
    assert set(review.batch(40)) == set(drawn[:5])
    assert api.ok("POST", f"/v1/samples/{sample['id']}/release")["released_at"]
    assert set(review.batch(40)) == set(drawn[5:])


def test_an_open_validations_documents_are_neither_served_nor_checked(api):
    matter = Matter(api, design=None)
    draw = matter.draw(size=150)

    def batch(goal):
        selection = api.run(f"/v1/reviews/{matter.review}/batches", json={"size": 400, "goal": goal})
        return set(api.ok("GET", selection["ids_url"])["ids"])

    assert batch("find") | batch("check") == set(matter.ids) - set(draw.ids)
    draw.abandon()
    assert batch("find") | batch("check") == set(draw.ids)


def test_a_sequential_validation_holds_only_the_start_of_its_draw(api):
    matter = Matter(api, rejected=1, design="sequential")
    draw = matter.draw()
    selection = api.run(f"/v1/reviews/{matter.review}/batches", json={"size": 400})
    held = set(matter.pile[1:]) - set(api.ok("GET", selection["ids_url"])["ids"])
    assert held == set(draw.ids[: draw.first["progress"]["needed"]]) - set(matter.rejected)


def test_a_batch_gives_its_unread_remainder_and_gets_no_credit_after_its_release(api):
    review = Reviewing(api, documents(10))
    ids = review.batch(10)
    url = f"{review.url}/batches/{review.last['id']}"
    review.label(*ids[:3], value="positive")
    assert api.get(api.ok("GET", url)["unread_url"], params={"format": "txt"}).text.split() == ids[3:]
    api.ok("POST", f"{url}/release")
    review.label(*review.batch(10), value="positive")
    review.label(ids[0], value="negative")
    listed = api.ok("GET", f"{review.url}/batches")["items"]
    assert [(each["positive"], each["negative"]) for each in listed] == [(7, 0), (2, 1)]


def in_threes(count):
    return [each | {"family_id": f"F{number // 3}"} for number, each in enumerate(documents(count))]


def test_batches_of_whole_families_share_no_document(api):
    review = Reviewing(api, in_threes(60))
    review.label("DOC000000", "DOC000001", "DOC000002")
    served = []
    for _ in range(2):
        ids = review.batch(10, whole_families=True)
        assert len(ids) == 12 == api.ok("GET", f"{review.url}/batches/{review.last['id']}")["outstanding"]
        assert sorted(
            api.ok("GET", review.last["ids_url"], params={"include_family": True})["ids"]
        ) == sorted(ids)
        assert set(ids[::3]) <= review.relevant
        served += ids
    assert sorted(served + review.batch(60)) == sorted(review.all)[3:]


def test_a_validation_can_test_the_production_with_its_families(api):
    matter = Matter(api, size=300, found=0, rejected=0, design=None)
    api.add(matter.corpus, in_threes(300), replace=True)
    matter.code(matter.ids[:90:3], "positive")
    matter.relevant = {*matter.ids[:90:3], *matter.ids[1:90:3]}
    assert "for families" in matter.refusal(design="elusion", include_family=True)
    draw = Draw(matter, api.run(matter.url, json=matter.request(include_family=True, size=300)))
    result = draw.label()
    assert (result["status"], result["found"], result["recall"]["low"]) == ("passed", 90, 1)
    assert "with its families: 60 of the 90" in verify(draw.report(), draw.sets()).statement


def test_a_proof_judges_the_production_with_its_families(api):
    corpus = api.corpus(
        [{"id": f"A{number:05}", "text": "x", "family_id": f"F{number // 20}"} for number in range(200)]
    )
    proof = Proving(api, count=200, corpus=corpus)
    ids = list(proof.truth)
    proof.label([each for number, each in enumerate(ids) if number % 20 != 10 and number < 180])
    proof.label(ids[180:], value=False)
    claim = proof.get(include_family=True)
    whole = claim["with_families"]
    assert (claim["produced"], claim["recall"]["low"]) == (9, 0.5)
    assert (whole["produced"], whole["recall"]["low"], whole["precision"]["low"]) == (180, 1, 0.05)


def with_copies():
    texts = {"a1": "valve leak", "a2": "valve leak", "a3": "valve leak", "b1": "soup menu", "b2": "soup menu"}
    return [
        {"id": id_, "text": text} for id_, text in (texts | {"c": "hotel taxi", "e1": "", "e2": ""}).items()
    ]


def test_copies_are_served_once_and_share_their_label(api):
    review = Reviewing(api, with_copies()[::-1], share_labels_with_copies=True)
    assert sorted(review.batch(8)) == ["a1", "b1", "c", "e1", "e2"]
    api.refused("POST", f"{review.url}/batches", 409, json={"size": 8})
    receipt = api.label(review.id, {"a1": True, "b1": False, "e1": False}, reviewer="Ann")
    assert [receipt[name] for name in ("received", "added", "unchanged", "copies")] == [3, 3, 0, 3]
    assert sorted(review.batch(8, goal="check")) == ["a1", "b1", "e1"]

    assert api.label(review.id, {"b2": True}, final=True)["copies"] == 1
    assert api.label(review.id, {"b2": False})["copies"] == 0
    api.add(review.corpus, [{"id": "b3", "text": "soup menu"}])
    assert sorted(api.ok("GET", f"{review.url}/ids?final=true")["ids"]) == ["b1", "b2", "b3"]
    readers = {each["reviewer"]: each["labels"] for each in api.ok("GET", f"{review.url}/reviewers")["items"]}
    assert readers == {None: 1, "(copy)": 5, "Ann": 3}


def test_copies_catch_up_when_the_option_is_turned_on_unless_they_disagree(api):
    review = Reviewing(api, with_copies())
    assert api.label(review.id, {"a1": True, "a2": False, "b1": True})["copies"] == 0
    api.ok("PATCH", review.url, json={"share_labels_with_copies": True})
    assert api.ok("GET", f"{review.url}/ids")["ids"] == ["a1", "b1", "b2"]
    assert "a3" in review.batch(8)
