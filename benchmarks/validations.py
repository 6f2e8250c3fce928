"""How often each design passes a review that is just under its target, and one that is well over it.

python -m benchmarks.validations CORPUS:LABEL [CORPUS:LABEL ...]

A corpus is gzipped JSON Lines with `id`, `text` and `labels`. The sizes, draws and verdicts are made by the
functions that the service calls; only the nonces are seeded, so that a run can be repeated.
"""

import argparse
import gzip
import json
import math
import random
import statistics
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from labelplan.certification.validation.protocol import (
    RULES,
    SIDES,
    Design,
    NamedStratum,
    Sets,
    ValidationTerms,
    draw,
    freeze,
)
from labelplan.certification.validation.verdicts import Labels, judge
from labelplan.features.validations import planning
from labelplan.features.validations.schemas import ValidationRequest
from labelplan.stats.inputs import as_written

TARGET, GOOD_RECALL = 0.8, 0.9
TRAINING = 500
OVERLOOKED, WRONGLY_PRODUCED = 0.05, 0.01


@dataclass
class Task:
    name: str
    truth: Labels
    ranked: list[str]

    @property
    def relevant(self) -> int:
        return sum(value == "positive" for value in self.truth.values())


@dataclass
class Trial:
    design: Design
    attempts: int = 1
    overlooks: float = 0
    """The share of the missed documents that the validators take for not relevant."""
    sensitivity: float = 1


@cache
def read(path: str):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        documents = [json.loads(line) for line in lines]
    texts = (each["text"][:3000] for each in documents)
    return documents, TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform(texts)


def ranked_task(argument: str) -> Task:
    path, _, label = argument.partition(":")
    documents, features = read(path)
    is_relevant = np.array([label in each["labels"] for each in documents])
    training = np.random.default_rng(0).choice(len(documents), TRAINING, replace=False)
    model = LogisticRegression(class_weight="balanced").fit(features[training], is_relevant[training])
    ranked = [documents[row]["id"] for row in np.argsort(-model.decision_function(features), kind="stable")]
    truth: Labels = {each["id"]: "positive" if label in each["labels"] else "negative" for each in documents}
    return Task(label, truth, ranked)


def reviewed(task: Task, design: Design, found: int) -> Sets:
    """Read down the ranking, with slips, until `found` relevant documents are produced.

    Only the designs that sample the production claim to allow for documents that are wrongly produced.
    """
    rng, produced, rejected, unread = random.Random(0), [], [], iter(task.ranked)
    while found:
        document, luck = next(unread), rng.random()
        is_relevant = task.truth[document] == "positive"
        is_produced = (
            luck >= OVERLOOKED
            if is_relevant
            else design in ("two_sided", "blind") and luck < WRONGLY_PRODUCED
        )
        (produced if is_produced else rejected).append(document)
        found -= is_relevant and is_produced
    unreviewed = list(unread)
    sets: Sets = {"produced": produced, "rejected": rejected, "unreviewed": unreviewed}
    return (
        sets
        if design == "blind"
        else dict(zip(SIDES[design], (produced, rejected + unreviewed), strict=True))
    )


def validations(task: Task, found: int, trial: Trial, runs: int) -> Iterator[tuple[bool, int]]:
    """For each run, whether any of its attempts passed, and the labels that they took."""
    design, attempts = trial.design, trial.attempts
    sets, rng = reviewed(task, design, found), random.Random(f"{task.name} {design} {found} {attempts}")
    declared = {"declared_confidence": 0.95, "attempts": attempts, "attempt": 1, "rules": RULES}
    terms = ValidationTerms(design=design, target_recall=TARGET, sensitivity=trial.sensitivity, **declared)
    strata = [NamedStratum(name=name, population=len(sets[name])) for name in sets]
    plan = planning.plan(terms, strata, ValidationRequest(target_recall=TARGET, design=design))
    protocol = freeze(terms, plan.strata, sets, seed=1)
    missed = [each for name in SIDES[design][1:] for each in sets[name] if task.truth[each] == "positive"]
    for _ in range(runs):
        overlooked = [each for each in missed if trial.overlooks and rng.random() < trial.overlooks]
        read = ChainMap(dict.fromkeys(overlooked, "negative"), task.truth) if overlooked else task.truth
        labels = 0
        for _ in range(attempts):
            verdict = judge(protocol, draw(protocol, rng.randbytes(16).hex(), sets), read)
            labels += verdict.sample
            if verdict.status == "passed":
                break
        yield verdict.status == "passed", labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", metavar="CORPUS:LABEL")
    parser.add_argument("--runs", type=int, default=1000, help="for each design, over all the tasks")
    options = parser.parse_args()
    tasks = [ranked_task(each) for each in options.tasks]
    under = [math.ceil(as_written(TARGET) * task.relevant) - 1 for task in tasks]
    over = [math.ceil(GOOD_RECALL * task.relevant) for task in tasks]
    for task, found in zip(tasks, under, strict=True):
        print(
            f"{task.name}: {task.relevant} of {len(task.truth)} relevant, recall {found / task.relevant:.2%}"
        )
    for name, trial, founds, runs in (
        *(("just under", Trial(design), under, options.runs) for design in SIDES),
        ("just under", Trial("elusion", attempts=3), under, options.runs),
        ("just under", Trial("two_sided", overlooks=0.25), under, options.runs),
        ("just under", Trial("two_sided", overlooks=0.25, sensitivity=0.75), under, options.runs),
        *((f"at {GOOD_RECALL:.0%}", Trial(design), over, options.runs // 5) for design in SIDES),
    ):
        outcomes = [
            outcome
            for task, found in zip(tasks, founds, strict=True)
            for outcome in validations(task, found, trial, runs // len(tasks))
        ]
        passes, labels = zip(*outcomes, strict=True)
        mean = statistics.mean(labels)
        print(f"{trial}, {name}: {sum(passes)} of {len(passes)} pass; mean labels {mean:.0f}", flush=True)


if __name__ == "__main__":
    main()
