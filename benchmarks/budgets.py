"""The budget calculator's price of a running proof, against the bills of simulated proofs.

python -m benchmarks.budgets [--repeats 5]

Each matter has normal scores of the stated AUC, as the calculator assumes, and a ranking that does not learn.
The proofs are the service's own policy, draws and limits. Fallible reviewers miss 18% of the relevant
documents and mark 2.1% of the others; a final label then costs three first-pass ones.
"""

import argparse
import math
from itertools import product

import numpy as np
from scipy.special import ndtri
from scipy.stats import gmean

from benchmarks import proof_simulation as simulation
from labelplan.certification.proof.policy import USUAL_PRICE
from labelplan.features.calc.budget import BudgetRequest, budget

MATTERS = list(
    product([(10_000, 0.02), (30_000, 0.1), (100_000, 0.005), (200_000, 0.03)], [0.9, 0.97, 0.995])
)


def bill(documents: int, richness: float, auc: float, fallible: bool, seed: int) -> float:
    """Return the cost in first-pass labels."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(documents) < richness * documents
    scores = rng.normal(truth * math.sqrt(2) * ndtri(auc))
    spent = simulation.Matter(truth, lambda *_: scores, seed, fallible=fallible).prove().spent
    return spent["labels"] + (USUAL_PRICE - 1) * spent["final"] * fallible


def price(documents: int, richness: float, auc: float, fallible: bool) -> float:
    miss_rate, false_hit_rate = simulation.REVIEWERS.mean(axis=0) * fallible
    request = BudgetRequest(
        documents=documents,
        richness=richness,
        auc=auc,
        training_size=0,
        miss_rate=miss_rate,
        false_hit_rate=false_hit_rate,
        documents_per_hour=1,
        hourly_rate=1,
        expert_hourly_rate=USUAL_PRICE if fallible else 1,
    )
    return budget(request).running_proof.total.cost.expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    for fallible in (False, True):
        ratios = []
        for size, auc in MATTERS:
            told = price(*size, auc, fallible)
            mean = np.mean([bill(*size, auc, fallible, seed) for seed in range(repeats)])
            ratios.append(told / mean)
            print(f"{size[0]:8,} {size[1]:6} {auc:6} price {told:8,.0f} bill {mean:8,.0f}", flush=True)
        name = "Fallible" if fallible else "Flawless"
        print(f"{name}: price over bill {gmean(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
