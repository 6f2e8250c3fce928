from hashlib import sha256

from labelplan import stats
from tests.support.batches import Reviewing
from tests.support.documents import documents


def test_a_sample_extends_into_a_new_volume(api):
    mails = documents(600)
    review = Reviewing(api, mails, corpus=api.corpus(mails[:400]))
    old, old_ids = api.sample(review.corpus, size=100)
    review.label(*old_ids)
    path = f"/v1/corpora/{review.corpus}/samples"
    assert "no document has joined" in api.refused("POST", path, json={"extends": old["id"]})
    api.add(review.corpus, mails[400:])
    assert f'"extends": "{old["id"]}"' in api.refused("POST", f"{review.url}/forecasts", json={})

    new, ids = api.sample(review.corpus, extends=old["id"])
    volume = sorted(
        (each["id"] for each in mails[400:]), key=lambda id_: sha256(f"{old['seed']}:{id_}".encode()).digest()
    )
    assert ids == old_ids + volume[:50]
    assert [(each["population"], each["size"]) for each in new["strata"]] == [(400, 100), (200, 50)]
    assert not new["stale"] and len(api.ok("GET", new["population_url"])["ids"]) == 600
    assert len(api.ok("GET", old["population_url"])["ids"]) == 400

    review.label(*volume[:50])
    estimate = api.ok("GET", f"{review.url}/estimate", params={"sample_id": new["id"]})
    hits = [len(review.relevant.intersection(each)) for each in (old_ids, volume[:50])]
    expected = stats.stratified([stats.Count(400, 100, hits[0]), stats.Count(200, 50, hits[1])])
    assert (estimate["low"], estimate["high"], estimate["cautions"]) == (expected.low, expected.high, [])
    used = api.run(f"{review.url}/forecasts", json={})["sample"]
    assert (used["id"], used["size"], used["uncovered"]) == (new["id"], 150, 0)


def test_newcomers_meet_the_samples_conditions_and_are_split_by_its_field(api):
    mails = documents(300)
    corpus = api.corpus(mails[:200])
    topics = {"where": {"topic": ["safety", "lunch"]}}
    old, old_ids = api.sample(corpus, size=20, stratify_by="topic", population=topics)
    api.add(corpus, mails[200:])
    frozen, _ = api.sample(corpus, extends=old["id"], size=24, new_volumes=False)
    assert frozen["population_size"] == 80
    new, ids = api.sample(corpus, extends=old["id"], size=60)
    sizes = {each["name"]: (each["population"], each["size"]) for each in new["strata"]}
    assert sizes == {
        "lunch": (40, 20),
        "safety": (40, 20),
        "lunch (stage 3)": (20, 10),
        "safety (stage 3)": (20, 10),
    }
    assert ids[:20] == old_ids and len(set(ids)) == 60
