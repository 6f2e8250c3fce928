"""The forecasts' error against what simulated reviews then cost.

python -m benchmarks.forecasts CORPUS.jsonl.gz ...

A corpus has one JSON object a line, with `text` and a list of `labels`. A task is a label that 100 or more
documents, and at most a fifth of all, carry. Of a corpus's tasks by size, the first, third and so on served
to choose the model's constants, so only the others are run; a corpus's only task is run too.

A review labels a random sample and one document of each kind, then reads `find` batches, retraining after
each. In every second review the sample is a control set. It asks for a forecast at five stages and goes on
regardless. With `--reviewers final` every label is right and final; with `flawless` they are right, but the
forecast cannot know it; with `fallible` they miss 18% of the relevant documents and mark 2% of the others.
Those reviews also get a forecast as if 100 doubtful labels had just been checked. The peer reads
the answer straight off the sample: the depth at which the target's share of its hits has been passed.
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks.review import read_corpus
from labelplan.certification.validation.prospects import Expected, power_of
from labelplan.certification.validation.protocol import RULES, NamedStratum, ValidationTerms
from labelplan.certification.validation.sizing import sized
from labelplan.features.corpora.snapshot import MAX_CHARACTERS
from labelplan.features.forecasts.projection import Evidence, project
from labelplan.features.forecasts.schemas import ForecastCounts, ForecastRequest, ForecastResult, SampleUsed
from labelplan.stats.coding_errors import CodedDocuments
from labelplan.stats.rate_by_rank import PlacedSample
from labelplan_worker.ml.ranking.cross_validation import Coded, HeldOut
from labelplan_worker.ml.ranking.label_errors import out_of_fold_margins
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store
from tests.support.ranking import store_of

STAGES = (0.1, 0.35, 0.6, 0.8, 0.95)  # Shares found of the relevant documents outside the sample.
REQUEST = ForecastRequest(target_recall=0.8, targets=[0.8, 0.9])
TERMS = ValidationTerms(
    design="two_sided", target_recall=0.8, declared_confidence=0.95, attempts=1, attempt=1, rules=RULES
)
MISS_RATE, FALSE_HIT_RATE, CHECKS = 0.18, 0.02, 100


@dataclass
class Case:
    stage: float
    forecast: ForecastResult
    hit_depths: np.ndarray
    relevant: int
    found: int
    """Of those coded relevant, so many are."""
    read: int
    """Before the forecast, the sample apart."""
    found_later: np.ndarray | None = None
    """In all, after each further read from none on."""

    def reads_to(self, target: float) -> int:
        return int(np.searchsorted(self.found_later, math.ceil(target * self.relevant - 1e-9)))

    def true_chance(self) -> float:
        """Return the chance of passing after the advised reads, with a sample of the advised size."""
        finish, documents = self.forecast.split.cheapest, self.forecast.counts.documents
        found = int(self.found_later[finish.review])
        sides = {"produced": found, "discarded": documents - found}
        strata = [NamedStratum(name=name, population=population) for name, population in sides.items()]
        planned = sized(
            TERMS, strata, finish.validation, Expected(finish.expected_recall, 0.9), REQUEST.power
        )
        return power_of(TERMS, planned, Expected(found / self.relevant, 1))


@dataclass
class Review:
    store: Store
    truth: np.ndarray
    codes: np.ndarray
    """Each document gets this code when it is first read."""
    all_final: bool
    sample: np.ndarray
    control: bool

    def trained(self, order: np.ndarray) -> np.ndarray:
        return order if self.control else np.append(self.sample, order)

    def margins(self, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return out_of_fold_margins(self.store, rows, codes[rows], np.ones(len(rows)))

    def forecast(self, stage: float, order: np.ndarray, checks: int) -> Case:
        sample, trained, read = self.sample, self.trained(order), np.append(self.sample, order)
        final = np.full(len(self.truth), self.all_final)
        if checks:
            ranked = trained[np.argsort(self.margins(self.codes, trained))]
            final[ranked[self.codes[ranked]][: checks // 2]] = True
            final[ranked[~self.codes[ranked]][-checks // 2 :]] = True
        codes = np.where(final, self.truth, self.codes)
        unread = np.setdiff1d(np.arange(len(codes)), read)
        held_out = HeldOut(self.store, Coded(trained, codes[trained]), Coded(sample, codes[sample]))
        scores, depths = held_out.place(unread)
        by_row = np.zeros(len(codes))
        by_row[sample] = scores
        if not self.all_final:
            by_row[trained] = np.nan_to_num(self.margins(codes, trained))
        dry_spell = int((codes[order[:1:-1]].cumsum() == 0).sum())
        weights, found = np.full(len(sample), len(codes) / len(sample)), codes[read].sum()
        scoring = "cross_fitted" if held_out.cross_fitted else "held_out"
        evidence = Evidence(
            ForecastCounts(documents=len(codes), labeled=len(read), found=found, unread=len(unread)),
            int(codes[trained].sum()),
            SampleUsed(id="", size=len(sample), hits=codes[sample].sum(), scoring=scoring, uncovered=0),
            PlacedSample(depths, codes[sample], final[sample], weights, weights > 0, found, dry_spell),
            scores,
            CodedDocuments(
                by_row[read], np.where(self.all_final, -1, self.codes[read]), np.where(final, codes, -1)[read]
            ),
            points=[],
            history=[],
        )
        true_hits = int((codes & self.truth)[read].sum())
        told = project(evidence, REQUEST)
        return Case(stage, told, depths[codes[sample]], int(self.truth.sum()), true_hits, len(order))


def simulate(
    store: Store, truth: np.ndarray, size: int, control: bool, reviewers: str, rng: np.random.Generator
) -> list[Case]:
    fallible = reviewers == "fallible"
    codes = truth ^ (rng.random(len(truth)) < fallible * np.where(truth, MISS_RATE, FALSE_HIT_RATE))
    review = Review(
        store, truth, codes, reviewers == "final", rng.choice(len(truth), size, replace=False), control
    )
    read = np.isin(np.arange(len(truth)), review.sample)
    outside, stages, cases = truth[~read].sum(), list(STAGES), []
    order = np.array(
        [rng.choice(np.flatnonzero(~read & (truth == kind) & (codes == kind))) for kind in (1, 0)]
    )
    read[order] = True
    while stages or (
        review.all_final
        and any(len(order) < each.read + each.forecast.split.cheapest.review for each in cases)
    ):
        passed = [stage for stage in stages if truth[order].sum() / outside >= stage]
        if passed and codes[review.trained(order)].sum() >= 2:
            stages = stages[len(passed) :]
            cases += [review.forecast(passed[-1], order, checks) for checks in {0, CHECKS * fallible}]
        unread, trained = np.flatnonzero(~read), review.trained(order)
        scores = fit(store, trained, codes[trained]).score_all(store)[unread]
        batch = unread[np.argsort(-scores)[: max(10, len(order) // 6)]]
        read[batch] = True
        order = np.append(order, batch)
    for case in cases:
        case.found_later = case.found + np.append(0, (truth & codes)[order[case.read :]].cumsum())
    return cases


def reviews_of(
    path: Path, options: argparse.Namespace, turns: Iterator[bool], rng: np.random.Generator
) -> list[list[Case]]:
    documents = read_corpus(path, 0, sys.maxsize)
    counts = Counter(label for document in documents for label in document["labels"])
    tasks = sorted((-count, label) for label, count in counts.items() if 100 <= count <= len(documents) / 5)
    texts = [document["text"][:MAX_CHARACTERS] for document in documents]
    store, size = store_of(texts), min(options.sample, len(texts) // 5)
    truths = [np.array([label in each["labels"] for each in documents]) for _, label in tasks[1::2] or tasks]
    return [
        simulate(store, each, size, next(turns), options.reviewers, rng) for each in truths[: options.tasks]
    ]


def report(name: str, cases: list[Case], *, fallible: bool) -> None:
    """Errors are of the whole review's reads, those before the forecast included, since none may be left."""
    ours, peers, inside, over = [], [], [], []
    for case in cases:
        for goal in case.forecast.targets:
            actual, told = case.reads_to(goal.target_recall), goal.review.documents
            peer = np.quantile(case.hit_depths, goal.target_recall) if len(case.hit_depths) else 0
            ours.append(math.log((case.read + told.expected) / (case.read + actual)))
            peers.append(math.log((case.read + peer) / (case.read + actual)))
            inside.append(told.low <= actual <= told.high)
            over.append(actual > told.high)
    recalls = [(case.forecast.recall, case.found / case.relevant) for case in cases]
    as_coded = [
        (case.forecast.first_pass.recall_as_coded, case.found / case.relevant)
        for case in cases
        if case.forecast.first_pass
    ]
    factors = np.exp([np.quantile(np.abs(each), [0.5, 0.9]) for each in (ours, peers)]).ravel()
    cells = [
        *(f"{value:.2f}" for value in (*factors, math.exp(np.mean(ours)))),
        f"{np.mean(inside):.0%}",
        f"{np.mean(over):.0%}",
        f"{100 * np.mean([abs(told.expected - true) for told, true in recalls]):.1f}",
        f"{np.mean([told.low <= true <= told.high for told, true in recalls]):.0%}",
        f"{100 * np.mean([abs(told.expected - true) for told, true in as_coded]):.1f}" if as_coded else "",
    ]
    if not as_coded:
        cells.append(f"{np.mean([case.forecast.split.cheapest.chance_of_passing for case in cases]):.0%}")
        cells.append(f"{np.mean([case.true_chance() for case in cases]):.0%}")
    # These simulated reviews make no checks, so reading alone may never reach a target.
    cells[:7] = [""] * 7 if fallible else cells[:7]
    print(f"{name:20}{len(cases):6}", *(f"{cell:>9}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=1_500, help="at most a fifth of the corpus")
    parser.add_argument("--reviewers", choices=["final", "flawless", "fallible"], default="final")
    parser.add_argument("--tasks", type=int, help="the most of each corpus")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    turns = cycle([True, False])
    reviews = [review for path in options.corpora for review in reviews_of(path, options, turns, rng)]
    cases = [case for review in reviews for case in review]
    print(f"{len(reviews)} reviews. Errors: a factor for reads to 80% and 90% recall, points for recall.")
    heads = "median 90th peer-med peer-90th bias in-range above recall in-range as-coded pass-told pass-true"
    print(f"{'':20}{'cases':>6}", *(f"{head:>9}" for head in heads.split()))
    groups = {
        "all": cases,
        **{f"{stage:.0%} found": [case for case in cases if case.stage == stage] for stage in STAGES},
        "under 20 hits": [case for case in cases if case.forecast.sample.hits < 20],
        "20 to 49 hits": [case for case in cases if 20 <= case.forecast.sample.hits < 50],
        "50 hits or more": [case for case in cases if case.forecast.sample.hits >= 50],
        "control set": [case for case in cases if case.forecast.sample.scoring == "held_out"],
        "cross-fitted": [case for case in cases if case.forecast.sample.scoring == "cross_fitted"],
        "after checks": [case for case in cases if getattr(case.forecast.first_pass, "checked", 0)],
        "before checks": [case for case in cases if getattr(case.forecast.first_pass, "checked", 1) == 0],
        "told to validate": [case for case in cases if case.forecast.advice.action == "validate"],
    }
    for name, group in groups.items():
        if group:
            report(name, group, fallible=options.reviewers == "fallible")
    early = sum(case.found < REQUEST.target_recall * case.relevant for case in groups["told to validate"])
    print(f"Told to validate while under the target: {early}")


if __name__ == "__main__":
    main()
