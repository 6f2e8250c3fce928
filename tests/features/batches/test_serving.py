from concurrent.futures import ThreadPoolExecutor

from tests.support.batches import Reviewing
from tests.support.documents import documents


def test_a_review_reads_each_document_once_and_the_relevant_ones_first(api):
    review = Reviewing(api, documents(100))
    read = review.batch(10)
    assert review.basis == "coverage"
    review.label(*read)
    for size in (40, 40, 10):
        batch = review.batch(40)
        assert (len(batch), review.last["size"], review.basis) == (size, size, "model")
        review.label(*batch)
        read += batch
    assert sorted(read) == sorted(review.all)
    assert review.relevant <= set(read[:30])
    assert review.last["parameters"]["remaining"] == 0
    assert "All 100 documents" in api.refused("POST", f"{review.url}/batches", 409, json={"size": 1})


def test_outstanding_documents_come_back_only_when_their_batch_is_released(api):
    review = Reviewing(api, documents(60))
    review.label("DOC000001", "DOC000002")
    first, url = review.batch(8), f"{review.url}/batches/{review.last['id']}"
    assert not set(first) & set(review.batch(8))
    review.label(first[0])
    review.label(first[1], value="neutral")
    counts = ("positive", "neutral", "outstanding")
    assert [api.ok("GET", url)[name] for name in counts] == [1, 1, 6]

    released = api.ok("POST", f"{url}/release")
    assert [released[name] for name in counts] == [1, 1, 0]
    assert api.ok("POST", f"{url}/release") == released
    assert set(review.batch(60)) & set(first) == set(first[2:])
    listed = api.ok("GET", f"{review.url}/batches")["items"]
    assert [bool(each["released_at"]) for each in listed] == [False, False, True]


def test_requests_at_one_moment_share_no_document(api):
    review = Reviewing(api, documents(60))
    review.label("DOC000001", "DOC000002")

    def ask(goal):
        selection = api.run(f"{review.url}/batches", json={"size": 7, "goal": goal})
        return api.ok("GET", selection["ids_url"])["ids"]

    with ThreadPoolExecutor(6) as pool:
        served = [each for batch in pool.map(ask, ["find", "train"] * 3) for each in batch]
    assert len(served) == len(set(served)) == 42


def test_reviews_of_one_corpus_are_served_apart(api):
    one = Reviewing(api, documents(20))
    other = Reviewing(api, documents(20), one.corpus)
    assert set(one.batch(20)) == set(other.batch(20))
    api.refused("POST", f"{other.url}/batches/{one.last['id']}/release", 404)


def test_a_population_limits_what_is_served_and_not_what_is_learnt(sqlite_api):
    made = documents(100)
    review = Reviewing(sqlite_api, made)
    review.label(*[each["id"] for each in made if each["custodian"] != "A"][:15])
    hers = {each["id"] for each in made if each["custodian"] == "A"}
    batch = review.batch(100, population={"where": {"custodian": ["A"]}})
    assert set(batch) == hers
    assert set(batch[: len(hers & review.relevant)]) == hers & review.relevant


def test_documents_of_a_later_import_are_ranked_too(api):
    made = documents(100)
    review = Reviewing(api, made, api.corpus(made[:50]))
    review.label(*(each["id"] for each in made[:10]))
    early = review.batch(8)
    api.add(review.corpus, made[50:])
    assert set(review.batch(10)) == review.relevant - {*early, "DOC000001", "DOC000006"}


def test_what_cannot_be_served_is_refused_at_once(sqlite_api):
    empty = Reviewing(sqlite_api, [])
    assert "Import some" in sqlite_api.refused("POST", f"{empty.url}/batches", 409, json={"size": 5})
    bare = Reviewing(sqlite_api, [{"id": "A"}, {"id": "B"}])
    assert "neither texts nor vectors" in sqlite_api.refused("POST", f"{bare.url}/batches", json={"size": 5})
    assert "goal" in sqlite_api.refused("POST", f"{bare.url}/batches", json={"size": 5, "goal": "seek"})


def test_a_batch_is_stale_while_a_label_that_its_model_knew_is_changed(api):
    review = Reviewing(api, documents(30))
    review.batch(2, population={"ids": ["DOC000000", "DOC000001"]})
    review.label("DOC000000", "DOC000001")
    later = review.batch(3)[0]
    review.label(later)
    review.batch(3)

    def stale():
        lists = (f"{review.url}/batches", f"/v1/corpora/{review.corpus}/selections")
        batches, selections = ([each["stale"] for each in api.ok("GET", url)["items"]] for url in lists)
        assert batches == selections
        return batches[::-1]

    assert stale() == [False, False, False]
    review.label(later, value="negative")
    assert stale() == [False, False, True]
    review.label("DOC000000", value="positive")
    assert stale() == [False, True, True]
    review.label("DOC000000", later)
    assert stale() == [False, False, False]
