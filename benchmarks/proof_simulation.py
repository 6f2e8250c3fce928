"""A running proof in memory, with the service's own policy, draw and limits, and simulated readers."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np

from labelplan.certification.proof import policy
from labelplan.certification.proof.limits import Evidence, Floats, Mask, Rows
from labelplan.certification.proof.outlook import Outlook
from labelplan.certification.proof.position import PastRound, Position
from labelplan.certification.proof.rounds import Assignment, RoundStratum, draw, exposures

TARGET = 0.8
CONFIDENCE = 0.95
REVIEWERS = np.array([(0.10, 0.01), (0.12, 0.01), (0.15, 0.015), (0.18, 0.02), (0.35, 0.05)])
"""For each first-pass reviewer, the share of relevant documents missed and of the others marked relevant."""

Ranker = Callable[["Matter", str], Floats]
"""Gives every document's score for a kind of step."""


class Matter:
    def __init__(self, truth: Mask, ranker: Ranker, seed: int, *, fallible: bool) -> None:
        self.truth = truth
        self.ranker = ranker
        self.fallible = fallible
        self.rng = np.random.default_rng(seed)
        rates = REVIEWERS[self.rng.integers(len(REVIEWERS), size=len(truth))]
        self.first_pass_codes = truth ^ (self.rng.random(len(truth)) < np.where(truth, *rates.T))
        self.produced, self.labeled, self.final, self.first_pass = np.zeros((4, len(truth)), bool)
        self.a, self.b = np.zeros((2, len(truth)))
        self.penalty = 0.0
        self.read_since_round = False
        self.target_precision: float | None = None
        self.read = self.checked = self.confirmed = np.empty(0, np.int64)
        self.rounds: list[PastRound] = []
        self.spent = Counter[str]()

    @property
    def recall(self) -> float:
        return float(self.produced[self.truth].mean())

    def label(self, rows: Rows, *, final: bool) -> None:
        final = final or not self.fallible
        self.produced[rows] = (self.truth if final else self.first_pass_codes)[rows]
        self.labeled[rows] = True
        (self.final if final else self.first_pass)[rows] = True
        self.spent.update(labels=len(rows), final=len(rows) * final, batches=1)

    def position(self) -> Position:
        allowance = self.penalty - math.log1p(-CONFIDENCE)
        return Position(
            evidence=Evidence(self.a, self.b, self.final & self.truth, self.final & ~self.truth, allowance),
            in_scope=np.ones_like(self.truth),
            produced=self.produced,
            labeled=self.labeled,
            final=self.final,
            first_pass_hits=self.first_pass & self.first_pass_codes,
            first_pass=self.first_pass,
            read=self.read,
            checked=self.checked,
            confirmed=self.confirmed,
            rounds=self.rounds,
            read_since_round=self.read_since_round,
            target_recall=TARGET,
            target_precision=self.target_precision,
        )

    def prove(self, watch: Callable[[Outlook], object] = lambda outlook: None) -> "Matter":
        """Take steps until the target is proved. `watch` sees the outlook before each."""
        while not (position := self.position()).is_proved:
            outlook = Outlook(position)
            watch(outlook)
            self.take_step(outlook)
        return self

    def take_step(self, outlook: Outlook) -> str:
        step = policy.next_step(outlook, policy.USUAL_PRICE, ~self.final)
        rows = np.flatnonzero(step.candidates)
        if step.kind == "round":
            rows = self.count(*policy.design_round(outlook, self.ranker(self, step.kind)))
        elif len(rows) > step.size:
            suspicion = np.where(self.produced, -1, 1) * self.ranker(self, step.kind)
            rows = rows[np.argsort(-suspicion[rows], kind="stable")[: step.size]]
        if step.kind == "confirm":
            self.confirmed = np.append(self.confirmed, rows[self.produced[rows]])
        if step.kind == "read":
            self.read = np.append(self.read, rows)
        if step.kind == "check":
            self.checked = np.append(self.checked, rows)
        if step.kind in ("read", "round"):
            self.read_since_round = step.kind == "read"
        self.label(rows, final=step.needs_final)
        self.spent[step.kind] += len(rows)
        return step.kind

    def count(self, strata: list[RoundStratum], assignment: Assignment) -> Rows:
        rows = self.draw(strata, assignment)
        errors = [strata[each - 1] for each in assignment[rows[self.produced[rows] != self.truth[rows]]]]
        self.penalty += sum(each.penalty for each in errors)
        self.rounds.append(PastRound.of(int(self.produced.sum()), strata, errors))
        a, b = exposures(strata, assignment)
        self.a += a
        self.b += b
        return rows

    def draw(self, strata: list[RoundStratum], assignment: Assignment) -> Rows:
        return draw(strata, assignment, "", self.rng.bytes(16).hex())
