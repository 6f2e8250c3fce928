"""Each design's size, draw and bound, against the calculators and against rational arithmetic."""

from collections import Counter
from fractions import Fraction
from hashlib import sha256
from math import comb

import pytest

from tests.support.matters import Matter


def by_hash(ids, prefix):
    return sorted(ids, key=lambda each: sha256(f"{prefix}:{each}".encode()).digest())


def mass(x, N, K, n):
    return Fraction(comb(K, x) * comb(N - K, n - x), comb(N, n))


def cdf(x, N, K, n):
    return sum(mass(each, N, K, n) for each in range(x + 1))


def martingale(x, N, K, n):
    return Fraction(N + 1, (n + 1) * K) * (1 - cdf(x, N + 1, K, n + 1)) / mass(x, N, K, n)


def test_an_elusion_sample_is_planned_drawn_by_the_hash_rule_and_bounded_exactly(api):
    matter = Matter(api, missed=8)
    draw = matter.draw(seed=7)
    body = {"found": 60, "discarded": 340, "target": 0.75, "expected_recall": 0.875}
    plan, first = api.ok("POST", "/v1/calc/recall-plan", json=body), draw.first
    assert (first["status"], first["recall"], first["seed_chosen_by"]) == ("awaiting_labels", None, "user")
    assert (first["size"], first["plan"]["max_hits"]) == (plan["size"], plan["max_hits"])
    assert matter.plan(expected_recall=0.875)["plan"]["power"] == pytest.approx(plan["power"])
    assert first["plan"]["expected_recall_from"] == "halfway"
    assert draw.ids == by_hash(matter.pile, f"{first['nonce']}:7")[: plan["size"]]

    result, hits = draw.label(), [each for each in draw.ids if each in matter.relevant]
    most = max(K for K in range(100) if cdf(len(hits), 340, K, plan["size"]) >= Fraction(1, 20))
    assert result["recall"]["low"] == 60 / (60 + most)
    assert result["recall"]["estimate"] == pytest.approx(60 / (60 + 340 * len(hits) / plan["size"]))
    assert result["verdict"]["missed"] == hits
    assert result["status"] == ("passed" if len(hits) <= plan["max_hits"] else "failed")


def test_the_verdict_turns_at_the_planned_number_of_hits(sqlite_api):
    matter = Matter(sqlite_api)
    for extra, status in ((0, "passed"), (1, "failed")):
        draw = matter.draw(attempts=2)
        hits = draw.first["plan"]["max_hits"] + extra
        draw.label(draw.ids[:hits], "positive")
        assert draw.label(draw.ids[hits:])["status"] == status


def test_a_bound_that_equals_the_target_passes_and_is_not_rounded_under_it(sqlite_api):
    result = Matter(sqlite_api, size=200, found=101, missed=59, rejected=0).draw(0.63125, size=99).label()
    assert result["status"] == "passed"
    assert "at least 63.125%" in result["statement"]


def test_the_discard_pile_is_everything_not_coded_relevant(api):
    matter = Matter(api, size=100, found=20, rejected=30)
    matter.code(matter.pile[40:45], "neutral")
    api.add(matter.corpus, [{"id": "scan", "text": ""}])
    draw = matter.draw(size=81)
    assert set(draw.ids) == {*matter.pile, "scan"}
    assert draw.first["circumstances"]["discarded_without_text"] == 1


def test_a_pile_too_small_to_sink_the_target_needs_no_label(sqlite_api):
    matter = Matter(sqlite_api, size=80, found=60, rejected=0)
    for design in ("elusion", "sequential"):
        result = matter.draw(design=design, attempts=3).first
        assert (result["status"], result["labeled"], result["recall"]["low"]) == ("passed", 0, 0.75)
    assert matter.draw(0.76).first["status"] == "awaiting_labels"


@pytest.mark.parametrize("design", ["two_sided", "elusion", "blind", "sequential"])
def test_a_review_that_produced_everything_has_full_recall(sqlite_api, design):
    result = Matter(sqlite_api, size=20, found=20).draw(design=design).label()
    assert (result["status"], result["recall"]["low"]) == ("passed", 1)


def test_a_blind_sample_is_500_500_and_2000_shuffled_together(api):
    matter = Matter(api, size=5000, found=900, missed=40, rejected=1100)
    draw = matter.draw(design="blind", seed=3)
    strata = {"produced": matter.found, "rejected": matter.rejected, "unreviewed": matter.pile[1100:]}
    matter.relevant -= set(matter.found[:90])
    result = draw.label()

    prefix, sizes = f"{result['nonce']}:3", (500, 500, 2000)
    samples = [by_hash(ids, prefix)[:size] for ids, size in zip(strata.values(), sizes, strict=True)]
    assert draw.ids == by_hash([each for sample in samples for each in sample], f"order:{prefix}")
    counts = [
        {"population": len(ids), "sample": len(sample), "hits": len(matter.relevant.intersection(sample))}
        for ids, sample in zip(strata.values(), samples, strict=True)
    ]
    body = {"design": "sampled", "produced": counts[:1], "discarded": counts[1:]}
    expected = api.ok("POST", "/v1/calc/recall", json=body)
    assert result["recall"]["low"] == expected["low"]
    assert result["recall"]["estimate"] == expected["estimate"]
    assert set(result["verdict"]["wrongly_produced"]) == set(samples[0]) - matter.relevant


def test_a_blind_sample_shows_no_stratum_before_the_verdict(sqlite_api):
    draw = Matter(sqlite_api).draw(design="blind", size=120)
    draw.label(draw.ids[:-1])
    shown = (
        draw.download("report") + draw.download("report", format="html") + draw.download("ids", format="csv")
    )
    assert {each["stratum"] for each in draw.report()["draw"]} == {None}
    assert "after the verdict" in sqlite_api.refused("GET", f"{draw.url}/population", 409)
    result = draw.label()
    assert result["nonce"].encode() not in shown
    assert result["commitment"] == draw.first["commitment"]
    strata = Counter(each["stratum"] for each in draw.report()["draw"])
    assert strata == {"produced": 20, "rejected": 20, "unreviewed": 80}


def test_small_strata_give_their_share_of_a_blind_sample_to_the_others(sqlite_api):
    matter = Matter(sqlite_api, size=300, found=10, rejected=250)
    for size, sizes in ((None, [10, 250, 40]), (3, [1, 1, 1]), (120, [10, 70, 40]), (300, [10, 250, 40])):
        assert [each["size"] for each in matter.plan(design="blind", size=size)["strata"]] == sizes


def test_a_sequential_draw_stops_at_the_first_proof(api):
    matter = Matter(api)
    draw = matter.draw(design="sequential")
    assert draw.ids == by_hash(matter.pile, f"{draw.first['nonce']}:{draw.first['seed']}")
    # 21 missed documents would put recall under 75%.
    fewest, needed = (next(n for n in range(1, 300) if martingale(x, 340, 21, n) >= 20) for x in (0, 1))
    assert draw.first["plan"]["fewest_labels"] == draw.first["progress"]["needed"] == fewest

    assert draw.label(draw.ids[:1], "positive")["progress"] == {"prefix": 1, "hits": 1, "needed": needed}
    almost = draw.label(draw.ids[1 : needed - 1])
    assert (almost["status"], almost["recall"]["reaches_target"]) == ("awaiting_labels", False)
    result = draw.label(draw.ids[needed - 1 : needed + 30])
    most = max(K for K in range(2, 100) if martingale(1, 340, K, needed) < 20)
    assert (result["status"], result["verdict"]["counts"][1]["sample"]) == ("passed", needed)
    assert result["recall"]["low"] == 60 / (60 + most)


def test_a_sequential_draw_fails_once_the_target_is_ruled_out_or_its_size_is_spent(sqlite_api):
    matter = Matter(sqlite_api)
    draw = matter.draw(design="sequential", attempts=2)
    assert draw.label(draw.ids[:20], "positive")["status"] == "awaiting_labels"
    assert draw.label(draw.ids[20:21], "positive")["outcome"] == "not_proved"
    short = matter.draw(design="sequential", size=10)
    assert (len(short.ids), short.first["plan"]["can_pass"]) == (10, False)
    assert short.label()["outcome"] == "not_proved"


def test_a_preview_is_the_plan_of_the_draw_and_spends_nothing(sqlite_api):
    matter = Matter(sqlite_api)
    body = {"expected_recall": 0.95, "power": 0.9, "attempts": 2}
    preview, drawn = matter.plan(**body), matter.draw(**body).first
    assert (preview["size"], preview["plan"], preview["attempt"]) == (drawn["size"], drawn["plan"], 1)
    assert (drawn["attempt"], drawn["plan"]["expected_recall_from"]) == (1, "request")


def test_a_hopeless_request_is_refused_at_once_and_spends_nothing(api):
    matter = Matter(api)
    assert "0.8" in matter.refusal(target_recall=80)
    assert "confidence" in matter.refusal(confidence=0.2, attempts=5)
    assert "340" in matter.refusal(size=341)
    assert "Review further" in matter.refusal(expected_recall=0.7)
    assert "3 strata" in matter.refusal(design="blind", size=2)
    assert matter.plan()["attempt"] == 1
    matter.code(matter.found, "negative")
    assert "no document relevant" in matter.refusal()
