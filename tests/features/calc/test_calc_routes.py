import pytest

from labelplan.features.calc.routes import router

NAMES = [route.path.removeprefix("/v1/calc/") for route in router.routes]
PILE = {"population": 900_000, "sample": 2_400, "hits": 3}
DEPARTMENTS = [
    {"name": "Finance", "population": 1_000, "sample": 250, "hits": 25},
    {"name": "Operations", "population": 10_000, "sample": 2_500, "hits": 25},
    {"name": "Legal", "population": 9_000, "sample": 2_250, "hits": 112},
]
DECILES = [{"sample": 500, "hits": hits} for hits in (98, 73, 42, 12, 7, 5, 4, 3, 4, 2)]
UNSAMPLED = {"name": "Archive", "population": 300, "sample": 0, "hits": 0}
ELUSION = {"design": "elusion", "found": 8_000, "discarded": PILE}
PLAN = {"found": 8_000, "discarded": 900_000, "target": 0.75, "expected_recall": 0.85}


def curve(*scores):
    return [{"size": 100 * 2**step, "score": score} for step, score in enumerate(scores)]


@pytest.fixture
def calc(sqlite_api):
    return lambda name, **body: sqlite_api.ok("POST", f"/v1/calc/{name}", json=body)


@pytest.mark.parametrize("name", NAMES)
def test_every_example_works_and_names_its_method_sides_and_guarantee(sqlite_api, calc, name):
    document = sqlite_api.ok("GET", "/openapi.json")
    schema = document["paths"][f"/v1/calc/{name}"]["post"]["requestBody"]["content"]["application/json"][
        "schema"
    ]
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rsplit("/", 1)[1]]
    assert schema["examples"]
    for body in schema["examples"]:
        answer = calc(name, **body)
        assert answer["method"] and answer["sides"] in ("two", "upper", "lower")
        assert answer["guarantee"] in ("exact", "conservative", "approximate")
        assert answer["statement"].endswith(".") and ". " not in answer["statement"]


def test_sample_size_shows_all_methods_and_runs_in_reverse(calc):
    answer = calc("sample-size", margin=0.02, population=60_000)
    assert (answer["size"], answer["guarantee"]) == (2_353, "exact")
    assert answer["alternatives"] == {
        "exact": 2_353,
        "clt": 2_309,
        "hoeffding": 4_612,
        "chernoff": 18_629,
        "bayesian": 2_304,
    }
    assert calc("sample-size", size=2_353, population=60_000)["margin"] == 0.02


def test_interval_statement_rounds_outwards_and_labels_approximations(calc):
    assert calc("interval", hits=500, sample=10_000, population=60_000)["statement"] == (
        "With 95% confidence, between 4.6% and 5.5% of the documents (2,771 to 3,244) are relevant, "
        "taking the sample's labels as correct."
    )
    wald = calc("interval", hits=25, sample=250, method="wald", measure="error_rate")
    assert (round(wald["low"], 3), round(wald["high"], 3), wald["count_low"]) == (0.063, 0.137, None)
    assert "Wald approximation" in wald["statement"] and "misclassified" in wald["statement"]


def test_allocation_keeps_names_and_order(calc):
    strata = [{"name": each["name"], "population": each["population"]} for each in DEPARTMENTS]
    answer = calc("allocation", strata=strata, size=400)
    assert [(each["name"], each["size"]) for each in answer["strata"]] == [
        ("Finance", 20),
        ("Operations", 200),
        ("Legal", 180),
    ]


def test_stratified_marks_poor_strata_and_never_an_unsampled_one(calc):
    answer = calc("stratified", strata=[*DEPARTMENTS, UNSAMPLED], threshold=0.02)
    assert [each["below_threshold"] for each in answer["strata"]] == [False, True, False, False]
    assert (answer["count_low"], answer["count_high"], answer["simultaneous"]) == (554, 753 + 300, False)


def test_recall_by_each_design(calc):
    elusion = calc("recall", design="elusion", found=8_000, discarded=PILE, produced=10_000, target=0.75)
    assert (elusion["low"], elusion["meets_target"], elusion["precision"]["estimate"]) == (
        8_000 / 10_902,
        False,
        0.8,
    )
    assert "at least 73.3%" in elusion["statement"]
    corpus = {"population": 60_000, "sample": 10_000, "hits": 500}
    assert (
        calc("recall", design="prevalence", found=2_200, prevalence=corpus, sides="two")["low"]
        == 2_200 / 2_744
    )
    produced, discarded = (
        {"population": 5_000, "sample": 100, "hits": 80},
        {"population": 55_000, "sample": 1_500, "hits": 0},
    )
    sampled = {"design": "sampled", "produced": [produced], "discarded": [discarded]}
    low = calc("recall", **sampled)["low"]
    assert 3_460 / 3_575 < low < 0.98
    for method in ("wald", "webber"):
        named = calc("recall", **sampled, method=method)
        assert (named["guarantee"], named["low"] > low) == ("approximate", True)
        assert f"By the {method.title()} approximation" in named["statement"]
    cautious = calc("recall", **sampled, sensitivity=0.5, target=0.96)
    assert (cautious["low"], cautious["meets_target"]) == (pytest.approx(low / (2 - low)), False)


def test_recall_plan_shows_what_further_review_saves_and_what_attempts_cost(calc):
    plan = calc("recall-plan", **PLAN)
    assert (plan["size"], plan["max_hits"]) == (7_371, 14)
    saved = [each["documents_saved"] for each in plan["review_further"]]
    assert 0 < saved[0] < saved[1] < saved[2]
    twice = calc("recall-plan", **PLAN, attempts=2)
    assert twice["false_pass"] < 0.025 and twice["size"] > plan["size"]


def test_stopping_says_how_far_there_is_to_go(calc):
    going = calc("stopping", method="sequential", target=0.75, found=8_000, discarded=PILE)
    assert (going["stop"], going["low"]) == (False, 8_000 / 11_996)
    later = {**PILE, "sample": PILE["sample"] + going["remaining"]}
    assert calc("stopping", method="sequential", target=0.75, found=8_000, discarded=later)["stop"]
    qbcb = calc("stopping", method="qbcb", target=0.8, positives=30, met=27)
    assert (qbcb["stop"], qbcb["stop_at"], qbcb["remaining"], qbcb["low"]) == (False, 28, 1, None)


def test_lift_from_scored_labels_equals_lift_from_their_bins(calc):
    relevant = [index < band["hits"] for band in DECILES for index in range(500)]
    scored = calc("lift", scored={"scores": list(range(5_000, 0, -1)), "relevant": relevant})
    binned = calc("lift", bins=DECILES)
    assert [{**band, "min_score": None} for band in scored["bins"]] == binned["bins"]
    assert "(estimate 85.2%) lie in the top 3 of 10 bands" in binned["statement"]


def test_lift_states_a_cut_that_the_hits_did_not_choose(calc):
    assert "top 3 of 10 bands" in calc("lift", bins=DECILES[::-1], target_recall=0.95)["statement"]


def test_lift_assigns_bands_to_tiers(calc):
    tiers = [
        {"name": "Senior", "hourly_rate": 450, "capacity": 5_000},
        {"name": "Junior", "hourly_rate": 45, "catch_rate": 0.75},
    ]
    assignment = calc("lift", bins=DECILES, population=50_000, tiers=tiers, target_recall=0.77)["assignment"]
    assert [tier["bins"] for tier in assignment["tiers"]] == [["1"], ["2", "3", "4"]]
    assert assignment["cost"] == 5_000 * 10 + 15_000 * 1


def test_budget_curve_rises_and_passes_through_the_target(calc):
    answer = calc("budget", documents=500_000, richness=0.03, target_recall=0.77, budget=40_000)
    costs = {point["target_recall"]: point["cost"] for point in answer["curve"]}
    assert list(costs.values()) == sorted(costs.values())
    assert costs[0.77] == answer["total"]["cost"]["expected"]
    assert all(
        (cost <= 40_000) == (target <= answer["buys"]["provable_recall"]) for target, cost in costs.items()
    )


@pytest.mark.parametrize(
    "name, body, phrase",
    [
        ("recall", {**ELUSION, "found": 8_000_000}, "(estimate 99.9%)"),
        ("recall", {**ELUSION, "discarded": [PILE, UNSAMPLED]}, "(allowing for anything among the 300 "),
        ("recall", {"design": "sampled", "produced": UNSAMPLED, "discarded": PILE}, "(allowing for anything"),
        ("recall-plan", {**PLAN, "attempts": 3}, "95% confidence over at most 3 attempts"),
        ("stratified", {"strata": DEPARTMENTS, "method": "wald"}, "intervals are approximate too"),
        ("stratified", {"strata": [PILE, UNSAMPLED]}, "unsampled strata, taking the sample's labels"),
        ("stopping", {"method": "qbcb", "target": 0.8, "positives": 30, "met": 29}, "met 29 of the 30"),
        ("stopping", {"method": "sequential", "target": 0.8, "found": 0, "discarded": PILE}, "found no"),
        ("learning-curve", {"points": curve(0.7, 0.8, 0.85), "target": 0.6}, "is already reached"),
        ("learning-curve", {"points": curve(0.851, 0.85, 0.849)}, "levelled off"),
    ],
)
def test_a_statement_says_only_what_is_so(calc, name, body, phrase):
    assert phrase in calc(name, **body)["statement"]


@pytest.mark.parametrize(
    "name, body, message",
    [
        ("sample-size", {"margin": 0.02, "confidence": 95}, "confidence: is a fraction: write 0.95"),
        ("sample-size", {}, "Give margin"),
        ("sample-size", {"size": 11, "population": 10}, "above population"),
        ("interval", {"hits": 11, "sample": 10}, "above sample"),
        ("interval", {"hits": True, "sample": 10}, "hits: must be a number"),
        ("stratified", {"strata": [PILE, {**PILE, "hits": 9_999}]}, "strata[1]: hits (9,999) is above"),
        ("stratified", {"strata": DEPARTMENTS * 2}, "items 0 and 3 have the same name"),
        ("stratified", {"strata": [PILE] * 2_001}, "at most 2000"),
        ("stratified", {"strata": [{**PILE, "sample": 400_000}] * 20}, "5,000,000 documents in all"),
        ("allocation", {"strata": [{"name": "A", "population": 10**10}], "margin": 1e-5}, "5,000,000 doc"),
        ("recall", {"design": "judgmental"}, "must be one of"),
        ("recall", {"found": 8_000, "discarded": PILE}, "'design' is required"),
        ("learning-curve", {"points": curve(0.29, 0.22, 0.17)}, "If these are error rates"),
        ("lift", {"bins": [{**band, "name": "Top"} for band in DECILES]}, "the same name"),
        (
            "recall-plan",
            {"found": 80, "discarded": 9_000, "target": 0.8, "expected_recall": 0.7},
            "Review further",
        ),
        ("stopping", {"method": "qbcb", "target": 0.8, "positives": 13}, "at least 14"),
        ("lift", {"bins": DECILES, "tiers": [{"name": "A", "hourly_rate": 1}]}, "give target_recall"),
        ("budget", {"documents": 900, "richness": 0.1, "target_recall": 1e-300}, "at least 0.01"),
        ("budget", {"documents": 10, "richness": 0.01}, "less than one document"),
    ],
)
def test_impossible_input_gets_a_422_that_says_what_to_change(sqlite_api, name, body, message):
    assert message in sqlite_api.refused("POST", f"/v1/calc/{name}", json=body)
