import random
from fractions import Fraction
from itertools import product
from math import comb

import pytest

from labelplan import stats
from labelplan.features.estimates import bounds
from tests.support.documents import documents


def exact_limits(hits, sample, population, tail=Fraction(1, 40)):
    """Every total that neither tail of the hypergeometric law rejects, in rational arithmetic."""

    def chance(total, counts):
        ways = sum(comb(total, x) * comb(population - total, sample - x) for x in counts)
        return Fraction(ways, comb(population, sample))

    kept = [
        total
        for total in range(population + 1)
        if min(chance(total, range(hits + 1)), chance(total, range(hits, sample + 1))) >= tail
    ]
    return kept[0], kept[-1]


def estimate(api, review, sample, **query):
    return api.ok("GET", f"/v1/reviews/{review}/estimate", params={"sample_id": sample["id"], **query})


def test_a_simple_sample_gives_the_exact_interval_from_its_own_labels_only(api):
    made = documents(300)
    corpus = api.corpus(made)
    review, (sample, ids) = api.review(corpus), api.sample(corpus, size=60)
    relevant = {each["id"] for each in made if each["topic"] == "safety"}
    api.label(review, {each: each in relevant for each in {*ids, *relevant}})
    answer, hits = estimate(api, review, sample), len(relevant & set(ids))
    assert (answer["estimate"], answer["count_estimate"]) == pytest.approx((hits / 60, hits * 5))
    assert (answer["count_low"], answer["count_high"]) == exact_limits(hits, 60, 300)
    assert (answer["guarantee"], answer["complete"], answer["stale"]) == ("exact", True, False)
    assert (answer["cautions"], answer["richest"]) == ([], [])
    assert f"({answer['count_low']} to {answer['count_high']}) of the 300 documents" in answer["statement"]
    one_sided = estimate(api, review, sample, sides="upper", confidence=0.9)
    assert one_sided["count_high"] == exact_limits(hits, 60, 300, Fraction(1, 10))[1]


def test_strata_are_weighted_by_the_design_and_the_richest_are_named(api):
    sizes, found = (
        {"Finance": 40, "Legal": 160, "Operations": 400},
        {"Finance": 15, "Legal": 6, "Operations": 1},
    )
    corpus = api.corpus([{"id": f"{name}{n}", "dept": name} for name in sizes for n in range(sizes[name])])
    review, (sample, ids) = (
        api.review(corpus),
        api.sample(corpus, size=60, stratify_by="dept", allocation="equal"),
    )
    hits = {each for name in sizes for each in [i for i in ids if i.startswith(name)][: found[name]]}
    api.label(review, {each: each in hits for each in ids})

    answer, total = estimate(api, review, sample), 15 * 2 + 6 * 8 + 1 * 20
    assert answer["estimate"] == pytest.approx(total / 600)
    assert answer["richest"] == ["Finance", "Legal"]
    for stratum, name in zip(answer["strata"], sizes, strict=True):
        assert (stratum["count_low"], stratum["count_high"]) == exact_limits(found[name], 20, sizes[name])
        assert stratum["lift"] == pytest.approx(found[name] / 20 / (total / 600))
        assert stratum["share_of_relevant"] == pytest.approx(found[name] * sizes[name] / 20 / total)
    counts = [{"population": sizes[name], "sample": 20, "hits": found[name]} for name in sizes]
    calculated = api.ok("POST", "/v1/calc/stratified", json={"strata": counts})
    assert [answer[key] for key in ("low", "high", "method")] == [
        calculated[k] for k in ("low", "high", "method")
    ]
    together = estimate(api, review, sample, simultaneous=True)["strata"][2]
    assert together["count_high"] == exact_limits(1, 20, 400, Fraction(1, 120))[1]


def test_an_unfinished_sample_gives_bounds_and_no_estimate(api):
    corpus = api.corpus(documents(200))
    review, (sample, ids) = api.review(corpus), api.sample(corpus, size=40)
    untouched = estimate(api, review, sample)
    assert (untouched["low"], untouched["high"], untouched["estimate"]) == (0, 1, None)

    api.label(review, dict(zip(ids, ["positive"] * 8 + ["negative"] * 25 + ["neutral"] * 2, strict=False)))
    answer = estimate(api, review, sample)
    assert (answer["estimate"], answer["strata"][0]["estimate"], answer["complete"]) == (None, None, False)
    assert (answer["unlabeled"], answer["neutral"], answer["guarantee"]) == (5, 2, "conservative")
    assert (answer["count_low"], answer["count_high"]) == (
        exact_limits(8, 40, 200)[0],
        exact_limits(15, 40, 200)[1],
    )

    api.label(review, dict.fromkeys(ids[35:], "negative"))
    finished = estimate(api, review, sample)
    assert (finished["estimate"], finished["count_high"]) == (0.2, exact_limits(10, 40, 200)[1])


def test_bounds_contain_the_interval_of_every_way_to_finish():
    rng = random.Random(0)
    designs = [([stats.Count(20, 18, 0), stats.Count(100_000, 1000, 30)], [3, 1])]
    for _ in range(40):
        sizes = [rng.choice([3, 5, 20]), rng.randint(300, 3000), rng.randint(300, 3000)]
        samples = [
            sizes[0] - rng.randint(0, 2) or 1,
            *(size // rng.choice([9, 10, 40]) for size in sizes[1:]),
        ]
        missing = [rng.randint(0, min(size, 3)) for size in samples]
        hits = [rng.randint(0, min(size - more, 6)) for size, more in zip(samples, missing, strict=True)]
        designs.append((list(map(stats.Count, sizes, samples, hits)), missing))
    for counts, missing in designs:
        limits = bounds.overall(counts, missing, 0.95, "two")
        ways = product(*(range(more + 1) for more in missing))
        finished = [stats.stratified(bounds.with_open(counts, way)) for way in ways]
        assert limits.count_low == min(each.count_low for each in finished), (counts, missing)
        assert limits.count_high == max(each.count_high for each in finished), (counts, missing)


def test_an_earlier_estimate_can_be_had_again_and_is_stale_once_a_code_changes(api):
    made = documents(60)
    corpus = api.corpus(made[:50])
    review, (sample, ids) = api.review(corpus), api.sample(corpus, size=10)
    api.label(review, {each: place < 3 for place, each in enumerate(ids)})
    first = estimate(api, review, sample)
    api.label(review, {next(each["id"] for each in made if each["id"] not in ids): True})
    assert estimate(api, review, sample, ledger_position=10) == first

    api.label(review, {ids[0]: False})
    assert estimate(api, review, sample, ledger_position=10) == first | {"stale": True}
    assert (estimate(api, review, sample)["estimate"], estimate(api, review, sample)["stale"]) == (0.2, False)
    for position in (5, -1, 10**30):
        query = {"sample_id": sample["id"], "ledger_position": position}
        assert "ledger_position" in api.refused("GET", f"/v1/reviews/{review}/estimate", params=query)
    api.add(corpus, made[50:])
    grown = estimate(api, review, sample)
    assert (grown["stale"], grown["population"]) == (True, 50)


def test_cautions_name_each_way_in_which_a_result_could_have_been_chosen(api):
    corpus = api.corpus(documents(100))
    review, (first, _) = api.review(corpus), api.sample(corpus, size=10)
    second, ids = api.sample(corpus, size=20, extends=first["id"])
    api.label(review, dict.fromkeys(ids, False))
    assert estimate(api, review, second)["cautions"] == []

    third, _ = api.sample(corpus, size=30, extends=second["id"])
    assert "only 90% confidence" in estimate(api, review, third)["cautions"][0]
    assert f"enlarged since, to {third['size']} documents" in estimate(api, review, first)["cautions"][0]
    chosen, _ = api.sample(corpus, size=10, seed=1)
    seed, rivals = estimate(api, review, chosen)["cautions"]
    assert "chose the seed" in seed and "same documents: 1." in rivals
    part, _ = api.sample(corpus, size=10, population={"where": {"topic": "lunch"}})
    assert ["nothing of the rest" in each for each in estimate(api, review, part)["cautions"]] == [True]


def test_only_a_sample_of_the_reviews_corpus_gives_an_estimate(api):
    corpus, other = api.corpus(documents(30)), api.corpus(documents(30))
    path = f"/v1/reviews/{api.review(corpus)}/estimate"
    selection = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 5, "method": "random"})
    assert "not a probability sample" in api.refused("GET", path, params={"sample_id": selection["id"]})
    assert "another corpus" in api.refused(
        "GET", path, params={"sample_id": api.sample(other, size=5)[0]["id"]}
    )
    assert "sample_id" in api.refused("GET", path)
