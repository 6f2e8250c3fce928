"""The forecasts' error against what simulated reviews then cost.

python -m benchmarks.forecasts CORPUS.jsonl.gz ...

A corpus has one JSON object a line, with `text` and a list of `labels`. A task is a label that 100 or more
documents, and at most a fifth of all, carry. Of a corpus's tasks by size, the first, third and so on served
to choose the model's constants, so only the others are run; a corpus's only task is run too.

A review labels a random sample and one document of each kind, then reads `find` batches, retraining after
each. In every second review the sample is a control set. It asks for a forecast at five stages and goes on
regardless. The peer reads the answer straight off the sample: the depth at which the target's share of its
hits has been passed.
"""

import argparse
import math
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from xxhash import xxh64_intdigest

from benchmarks.review import read_corpus
from labelplan.features.forecasts.projection import Evidence, project
from labelplan.features.forecasts.schemas import ForecastRequest, ForecastResult, ReviewCounts, SampleUsed
from labelplan.stats import hypergeometric
from labelplan.stats.certification import failing_missed, size_allowing
from labelplan.stats.gain_curves import PlacedSample
from labelplan_worker.ml.ranking.cross_validation import Coded, HeldOut
from labelplan_worker.ml.ranking.featurizer import FIT_DOCUMENTS, Featurizer
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store, write_store
from labelplan_worker.ml.text.terms import MAX_CHARACTERS

STAGES = (0.1, 0.35, 0.6, 0.8, 0.95)  # Shares found of the relevant documents outside the sample.
REQUEST = ForecastRequest(target_recall=0.8, targets=[0.8, 0.9])


@dataclass
class Case:
    stage: float
    forecast: ForecastResult
    hit_depths: np.ndarray
    relevant: int
    read: int
    """Before the forecast, the sample apart."""
    found_later: np.ndarray | None = None
    """In all, after each further read from none on."""

    def reads_to(self, target: float) -> int:
        return int(np.searchsorted(self.found_later, math.ceil(target * self.relevant - 1e-9)))

    def true_chance(self) -> float:
        """Of passing after the advised reads, with the smallest sample that allows the advised hits."""
        finish = self.forecast.split.cheapest
        found = int(self.found_later[finish.review])
        pile, failing = self.forecast.counts.documents - found, failing_missed(found, REQUEST.target_recall)
        hits = min(finish.max_hits, failing - 1)
        size = size_allowing(hits, pile, failing, 0.05, finish.validation)
        return hypergeometric.cdf(hits, pile, self.relevant - found, size)


def forecast_now(store: Store, truth: np.ndarray, sample: np.ndarray, trained: np.ndarray, read: np.ndarray):
    held_out = HeldOut(store, Coded(trained, truth[trained]), Coded(sample, truth[sample]))
    scores, depths = held_out.place(np.flatnonzero(~read))
    scoring = "cross_fitted" if held_out.cross_fitted else "held_out"
    evidence = Evidence(
        ReviewCounts(documents=len(read), labeled=read.sum(), found=truth[read].sum(), unread=(~read).sum()),
        int(truth[trained].sum()),
        SampleUsed(id="", size=len(sample), hits=truth[sample].sum(), scoring=scoring, uncovered=0),
        PlacedSample(
            depths,
            truth[sample],
            np.full(len(sample), len(read) / len(sample)),
            np.ones(len(sample), bool),
            truth[read].sum(),
        ),
        scores,
        points=[],
        history=[],
    )
    return project(evidence, REQUEST), depths[truth[sample]]


def simulate(
    store: Store, truth: np.ndarray, size: int, control: bool, rng: np.random.Generator
) -> list[Case]:
    sample, read = rng.choice(len(truth), size, replace=False), np.zeros(len(truth), bool)
    read[sample] = True
    outside, stages, cases = truth[~read].sum(), list(STAGES), []
    order = np.array([rng.choice(np.flatnonzero(~read & (truth == kind))) for kind in (True, False)])
    read[order] = True
    while stages or any(len(order) < case.read + case.forecast.split.cheapest.review for case in cases):
        trained, share = order if control else np.append(sample, order), truth[order].sum() / outside
        if passed := [stage for stage in stages if share >= stage]:
            stages = stages[len(passed) :]
            asked = forecast_now(store, truth, sample, trained, read)
            cases.append(Case(passed[-1], *asked, int(truth.sum()), len(order)))
        unread = np.flatnonzero(~read)
        scores = fit(store, trained, truth[trained]).score_all(store)[unread]
        batch = unread[np.argsort(-scores)[: max(10, len(order) // 6)]]
        read[batch], order = True, np.append(order, batch)
    for case in cases:
        case.found_later = case.forecast.counts.found + np.append(0, truth[order[case.read :]].cumsum())
    return cases


def reviews_of(
    path: Path, sample_size: int, turns: Iterator[bool], rng: np.random.Generator
) -> list[list[Case]]:
    documents = read_corpus(path, 0, sys.maxsize)
    counts = Counter(label for document in documents for label in document["labels"])
    tasks = sorted((-count, label) for label, count in counts.items() if 100 <= count <= len(documents) / 5)
    texts = [document["text"][:MAX_CHARACTERS] for document in documents]
    keys = np.array([xxh64_intdigest(text.encode()) for text in texts], np.uint64)
    with TemporaryDirectory() as folder:
        write_store(
            Path(folder), [Featurizer.fit(texts, len(texts), texts[:FIT_DOCUMENTS]).transform(texts)], keys
        )
        store, size = Store(Path(folder)), min(sample_size, len(texts) // 5)
        return [
            simulate(store, np.array([label in each["labels"] for each in documents]), size, next(turns), rng)
            for _, label in tasks[1::2] or tasks
        ]


def report(name: str, cases: list[Case]) -> None:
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
    recalls = [(case.forecast.recall, case.forecast.counts.found / case.relevant) for case in cases]
    factors = np.exp([np.quantile(np.abs(each), [0.5, 0.9]) for each in (ours, peers)]).ravel()
    cells = [
        *(f"{value:.2f}" for value in (*factors, math.exp(np.mean(ours)))),
        f"{np.mean(inside):.0%}",
        f"{np.mean(over):.0%}",
        f"{100 * np.mean([abs(told.expected - true) for told, true in recalls]):.1f}",
        f"{np.mean([told.low <= true <= told.high for told, true in recalls]):.0%}",
        f"{np.mean([case.forecast.split.cheapest.chance_of_passing for case in cases]):.0%}",
        f"{np.mean([case.true_chance() for case in cases]):.0%}",
    ]
    print(f"{name:20}{len(cases):6}", *(f"{cell:>9}" for cell in cells))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=1_500, help="at most a fifth of the corpus")
    options, rng = parser.parse_args(), np.random.default_rng(0)
    turns = cycle([True, False])
    reviews = [review for path in options.corpora for review in reviews_of(path, options.sample, turns, rng)]
    cases = [case for review in reviews for case in review]
    print(f"{len(reviews)} reviews. Errors: a factor for reads to 80% and 90% recall, points for recall.")
    heads = "median 90th peer-med peer-90th bias in-range above recall in-range pass-told pass-true"
    print(f"{'':20}{'cases':>6}", *(f"{head:>9}" for head in heads.split()))
    groups = {
        "all": cases,
        **{f"{stage:.0%} found": [case for case in cases if case.stage == stage] for stage in STAGES},
        "under 20 hits": [case for case in cases if case.forecast.sample.hits < 20],
        "20 to 49 hits": [case for case in cases if 20 <= case.forecast.sample.hits < 50],
        "50 hits or more": [case for case in cases if case.forecast.sample.hits >= 50],
        "control set": [case for case in cases if case.forecast.sample.scoring == "held_out"],
        "cross-fitted": [case for case in cases if case.forecast.sample.scoring == "cross_fitted"],
        "told to validate": [case for case in cases if case.forecast.advice.action == "validate"],
    }
    for name, group in groups.items():
        if group:
            report(name, group)
    early = sum(case.reads_to(REQUEST.target_recall) > 0 for case in groups["told to validate"])
    print(f"Told to validate while under the target: {early}")


if __name__ == "__main__":
    main()
