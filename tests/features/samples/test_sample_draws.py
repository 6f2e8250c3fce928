from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from tests.support.documents import documents
from tests.support.inprocess import running_service


def smallest(ids, seed, count):
    return sorted(ids, key=lambda each: sha256(f"{seed}:{each}".encode()).hexdigest())[:count]


def redo(api, sample):
    """The draw, from the downloaded population and the published rule alone."""
    frame = api.ok("GET", sample["population_url"])
    members = {}
    for each, stratum in zip(frame["ids"], frame["strata"], strict=True):
        members.setdefault(stratum, []).append(each)
    return {
        each
        for stratum in sample["strata"]
        for each in smallest(members[stratum["name"]], sample["seed"], stratum["size"])
    }


def test_a_simple_sample_is_the_smallest_hashes_whatever_the_row_order(api):
    made = [*documents(200), {"id": "Hafþór 00012", "text": ""}, {"id": "=1+1"}]
    ids = [each["id"] for each in made]
    for corpus in (api.corpus(made), api.corpus(made[::-1])):
        sample, drawn = api.sample(corpus, size=150, seed=7)
        assert drawn == smallest(ids, 7, 150)
        assert (
            sample["population_hash"] == sha256("".join(f"{i}\n" for i in sorted(ids)).encode()).hexdigest()
        )
        assert api.get(sample["population_url"], params={"format": "txt"}).text.splitlines() == sorted(ids)
    assert (sample["design"], sample["population_size"]) == ("simple", 202)
    assert sample["strata"][0]["weight"] == pytest.approx(202 / 150)


def test_a_margin_gives_the_calculators_size(sqlite_api):
    api = sqlite_api
    corpus = api.corpus(documents(1000))
    sample, _ = api.sample(corpus, margin=0.05, confidence=0.9)
    asked = {"margin": 0.05, "confidence": 0.9, "population": 1000}
    assert sample["size"] == api.ok("POST", "/v1/calc/sample-size", json=asked)["size"]
    assert 0.049 < sample["expected_margin"] <= 0.05
    stratified, _ = api.sample(corpus, margin=0.08, stratify_by="custodian")
    assert 0.078 < stratified["expected_margin"] <= 0.08


def test_strata_get_their_share_and_their_own_smallest_hashes(api):
    sizes = {"Finance": 50, "Legal": 450, "Operations": 500}
    made = [{"id": f"{name}{n}", "Department": name} for name, size in sizes.items() for n in range(size)]
    corpus = api.corpus(made)
    for allocation, expected in [
        (None, [5, 45, 50]),
        ("equal", [34, 33, 33]),
        ({"prevalence": {"finance": 0.5, "Legal": 0.1, "Operations": 0.1}}, [8, 44, 48]),
        ({"method": "proportional", "minimum": 24}, [24, 36, 40]),
    ]:
        sample, drawn = api.sample(corpus, size=100, stratify_by="department", allocation=allocation)
        assert [each["size"] for each in sample["strata"]] == expected
        assert set(drawn) == redo(api, sample)
        assert set(drawn) == {
            each
            for (name, size), count in zip(sizes.items(), expected, strict=True)
            for each in smallest([f"{name}{n}" for n in range(size)], sample["seed"], count)
        }


def test_an_extension_can_keep_the_frozen_population_and_every_earlier_document(api):
    made = documents(300)
    corpus = api.corpus(made[:200])
    first, drawn = api.sample(corpus, size=20, seed=3, stratify_by="topic", allocation="equal")
    api.add(corpus, made[200:])
    assert api.ok("GET", f"/v1/samples/{first['id']}")["stale"]

    second, more = api.sample(
        corpus, size=50, seed=3, extends=first["id"], stratify_by="Topic", new_volumes=False
    )
    third, most = api.sample(corpus, margin=0.1, extends=first["id"], new_volumes=False)
    assert (more[:20], most[:50], len(set(most))) == (drawn, more, third["size"])
    assert (set(more), set(most)) == (redo(api, second), redo(api, third))
    assert (third["extends"], third["stages"]) == (second["id"], [20, 50, third["size"]])
    assert (third["population_size"], third["population_hash"]) == (200, first["population_hash"])
    assert (third["seed_chosen_by"], third["allocation"]["method"]) == ("user", "equal")
    assert api.ok("GET", first["ids_url"])["ids"] == drawn

    def refused(**body):
        request = {"extends": first["id"], "new_volumes": False, **body}
        return api.refused("POST", f"/v1/corpora/{corpus}/samples", json=request)

    assert "new total" in refused(size=50)
    assert "reach it already" in refused(margin=0.3)
    assert "population's 200" in refused(size=250)
    assert "seed, 3" in refused(size=150, seed=4)
    assert refused(size=150, stratify_by="custodian").startswith("stratify_by")
    assert refused(size=150, population={"where": {"topic": "lunch"}}).startswith("population")
    assert "no sample" in refused(size=150, extends="sample_0")


def test_a_used_seed_is_refused_and_the_log_says_who_chose(api):
    corpus = api.corpus(documents(40))
    path = f"/v1/corpora/{corpus}/samples"
    chosen, _ = api.sample(corpus, size=5, seed=0)
    fresh, _ = api.sample(corpus, size=5)
    for sample in (chosen, fresh):
        detail = api.refused("POST", path, 409, json={"size": 9, "seed": sample["seed"]})
        assert sample["id"] in detail and "extends" in detail
    log = api.ok("GET", f"/v1/corpora/{corpus}/draws")["items"]
    assert [(each["seed"], each["seed_chosen_by"], each["sample_url"], each["key_id"]) for each in log] == [
        (fresh["seed"], "service", f"/v1/samples/{fresh['id']}", api.key_id),
        (0, "user", f"/v1/samples/{chosen['id']}", api.key_id),
    ]
    assert [each["id"] for each in api.ok("GET", path)["items"]] == [fresh["id"], chosen["id"]]


def test_of_requests_that_race_for_a_seed_one_wins(api):
    path = f"/v1/corpora/{api.corpus(documents(40))}/samples"
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda size: api.post(path, json={"size": size, "seed": 2**63 - 1}), range(1, 7))
    assert Counter(answer.status_code for answer in answers) == {202: 1, 409: 5}


def test_a_cancelled_draw_stays_in_the_log_and_frees_its_seed(tmp_path):
    with running_service(tmp_path) as service, service.client("firm") as api:
        corpus = api.corpus(documents(40))
        first, _ = api.sample(corpus, size=5)
    path = f"/v1/corpora/{corpus}/samples"
    with running_service(tmp_path, work=False) as service, service.client("firm") as api:
        for body in ({"size": 5, "seed": 1}, {"size": 9, "extends": first["id"]}):
            job = api.ok("POST", path, json=body)
            api.refused("POST", path, 409, json=body)
            api.ok("POST", f"/v1/jobs/{job['id']}/cancel")
            api.ok("POST", path, json=body)
        log = api.ok("GET", f"/v1/corpora/{corpus}/draws")["items"]
    assert [each["status"] for each in log] == ["queued", "cancelled", "queued", "cancelled", "succeeded"]


def test_training_validation_and_test_samples_can_be_kept_disjoint(api):
    corpus = api.corpus(documents(100))
    path = f"/v1/corpora/{corpus}/samples"
    training, first = api.sample(corpus, size=40, name="training")
    _, second = api.sample(corpus, size=30, population={"exclude_samples": [training["id"]]})
    # Asked for together: the second must leave out a sample that did not exist yet.
    jobs = [api.ok("POST", path, json={"size": 15, "disjoint": True}) for _ in range(2)]
    third, fourth = (api.ok("GET", api.result(job)["ids_url"])["ids"] for job in jobs)
    assert len({*first, *second, *third, *fourth}) == 100
    assert "no document" in api.refused("POST", path, json={"size": 1, "disjoint": True})

    picks = api.select(corpus, size=60, method="random", population={"exclude_samples": [training["id"]]})
    assert not set(picks) & set(first)
    grown, ids = api.sample(corpus, size=70, extends=training["id"])
    assert (grown["name"], sum(grown["overlaps"].values())) == ("training", len(set(ids) - set(first)))


@pytest.fixture(scope="module")
def forty(sqlite_service):
    with sqlite_service.client() as api:
        yield api, api.corpus(documents(40))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ({}, "exactly one of"),
        ({"size": 5, "margin": 0.1}, "exactly one of"),
        ({"size": 41}, "population's 40"),
        ({"margin": 5}, "0.05"),
        ({"size": 5, "confidence": 0.2}, "from 0.5"),
        ({"size": 5, "stratify_by": "Department"}, "topic"),
        ({"size": 9, "stratify_by": "topic"}, "at least 10"),
        ({"size": 9, "stratify_by": {"clusters": 5}}, "at least 10"),
        ({"size": 9, "stratify_by": {"cluster": 5}}, '{"clusters": N}'),
        ({"size": 9, "stratify_by": {"clusters": 1}}, "stratify_by.clusters: "),
        ({"size": 9, "stratify_by": ["topic"]}, "field's name"),
        ({"size": 9, "stratify_by": {"clusters": 2, "representation": "supplied"}}, "vector"),
        ({"size": 9, "allocation": "equal"}, "stratify_by"),
        ({"size": 20, "stratify_by": "topic", "allocation": {"prevalence": {"lunhc": 0.1}}}, "'lunhc'"),
        ({"size": 5, "population": {"ids": []}}, "no document"),
        ({"size": 5, "population": {"exclude_samples": ["sample_0"]}}, "sample_0"),
    ],
)
def test_what_cannot_be_drawn_is_refused_at_once_and_not_logged(forty, body, expected):
    api, corpus = forty
    assert expected in api.refused("POST", f"/v1/corpora/{corpus}/samples", json=body)
    assert not api.ok("GET", f"/v1/corpora/{corpus}/draws")["items"]


def test_a_labelled_pilot_steers_the_allocation_and_other_labels_do_not(sqlite_api):
    api, made = sqlite_api, documents(1000)
    corpus = api.corpus(made)
    review = api.review(corpus)
    body = {"size": 120, "stratify_by": "topic", "allocation": {"review": review}}
    assert "sample first" in api.refused("POST", f"/v1/corpora/{corpus}/samples", json=body)
    _, pilot = api.sample(corpus, size=100, stratify_by="topic")
    rich = [each["id"] for each in made if each["topic"] == "pricing" and each["id"] in pilot][:10]
    api.label(review, {each["id"]: each["id"] in rich or each["id"] not in pilot for each in made})

    sample, _ = api.sample(corpus, **body)
    guesses, overall = sample["allocation"]["prevalence"], 10.5 / 101
    assert guesses["pricing"] == pytest.approx((10 + 2 * overall) / 22, abs=1e-6)
    assert guesses["lunch"] == pytest.approx(2 * overall / 22, abs=1e-6)
    # In proportion to sqrt(p (1 - p)): 0.499 against 0.097.
    assert [each["size"] for each in sample["strata"]] == [13, 13, 68, 13, 13]
    assert api.sample(corpus, size=200, extends=sample["id"])[0]["allocation"]["prevalence"] == guesses
