"""The policy in memory. What it costs on real corpora is for `benchmarks/proof.py`."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.proof_simulation import Matter
from labelplan.certification.proof import policy
from labelplan.certification.proof.cost import audit_labels
from labelplan.certification.proof.remainder import remainder


def matter(seed, count=2000, richness=0.05, separation=3, fallible=False):
    rng = np.random.default_rng(seed)
    truth = rng.random(count) < richness
    scores = rng.normal(size=count) + separation * truth
    return Matter(truth, lambda *_: scores, seed, fallible=fallible)


@pytest.mark.parametrize("seed", range(24))
def test_any_matter_is_proved_with_a_sound_forecast_at_each_step(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 5, 40, 300]), rng.choice([0, 0.03, 0.3, 1]), rng.choice([-2, 0, 3])
    proving = matter(seed, *shape, fallible=seed % 2)

    def check(outlook):
        left = remainder(outlook, policy.USUAL_PRICE)
        assert 1 <= left.low <= left.expected <= left.high <= 2 * len(proving.truth)

    assert proving.prove(check).spent["labels"] <= 2 * len(proving.truth)


@pytest.mark.parametrize("target_precision", [None, 0.97])
def test_the_levels_prove_the_targets_and_a_little_less_does_not(target_precision):
    proving = matter(1, fallible=True)
    proving.label(np.flatnonzero(proving.truth), final=False)
    position = replace(proving.position(), target_precision=target_precision)

    def after(share):
        added = share * position.deficits
        evidence = replace(position.evidence, a=added * ~proving.produced, b=added * proving.produced)
        return replace(position, evidence=evidence)

    assert after(1).is_proved and not after(0.999).is_proved


def test_rejected_documents_are_checked_and_thin_hits_confirmed():
    spent = matter(2, fallible=True).prove().spent
    assert spent["check"] and spent["confirm"]
    assert spent["labels"] < 1200


def test_a_production_that_lacks_precision_is_cleaned_from_its_worst_end():
    proving = matter(0, count=3000, richness=0.2, fallible=True)
    proving.first_pass_codes = proving.truth | (proving.rng.random(3000) < 0.1)
    proving.label(np.arange(3000), final=False)
    proving.target_precision = 0.9
    spent = proving.prove().spent
    assert proving.truth[proving.produced].mean() >= 0.9
    assert spent["confirm"] > 150 and spent["final"] < proving.first_pass_codes.sum()


def test_each_price_of_a_final_label_gets_the_bill_that_suits_it(monkeypatch):
    def spent(price):
        monkeypatch.setattr(policy, "USUAL_PRICE", price)
        bills = [matter(seed, 1000, separation=2, fallible=True).prove().spent for seed in range(12)]
        return sum(each["labels"] - each["final"] for each in bills), sum(each["final"] for each in bills)

    cheap, dear = spent(1.2), spent(50)
    assert np.dot(cheap, [1, 1.2]) < 0.8 * np.dot(dear, [1, 1.2])
    assert np.dot(dear, [1, 50]) < 0.8 * np.dot(cheap, [1, 50])


def test_the_expected_audit_is_near_the_textbook_rate_and_never_above_the_pile():
    # 250 misses are allowed and 50 are there. The textbook leaves out that drawn documents are settled.
    textbook = 10**6 * np.log(20) / (250 * (1 - 0.2 + 0.2 * np.log(0.2)))
    assert 0.95 * textbook < audit_labels(10**6, 1000, 50, 0.8) < textbook
    assert audit_labels(500, 0, 100, 0.8) <= 500
    assert audit_labels(3, 100, 1, 0.8) == 0
