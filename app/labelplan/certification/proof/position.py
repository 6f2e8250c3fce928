"""Where a proof stands, and the exposure that its documents still lack."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor

import numpy as np
from scipy.optimize import brentq

from labelplan.certification.proof.cost import USUAL_FALSE_HIT_RATE, produced_ratio
from labelplan.certification.proof.limits import Bound, Evidence, Floats, Mask, Rows, Side
from labelplan.certification.proof.rounds import RoundStratum

UNREACHABLE = 1000.0
"""Stands for the level where none would prove the target."""
_PRIOR_DRAWS = 10


@dataclass(frozen=True)
class Catch:
    """What a counted round found on one side of the production."""

    pile: int
    """The documents that it exposed."""
    expected: float
    """How many of them it was expected to draw."""
    errors: int
    weighted_errors: float
    """Each counted as one over its chance."""

    @classmethod
    def of(cls, strata: Sequence[RoundStratum], errors: Sequence[RoundStratum], produced: bool) -> "Catch":
        side = [each for each in strata if each.produced == produced]
        weights = [1 / each.chance for each in errors if each.produced == produced]
        expected = sum(each.population * each.chance for each in side)
        return cls(sum(each.population for each in side), expected, len(weights), sum(weights))


@dataclass(frozen=True)
class PastRound:
    found: int
    """The documents that were produced when it was drawn."""
    unproduced: Catch
    produced: Catch

    @classmethod
    def of(cls, found: int, strata: Sequence[RoundStratum], errors: Sequence[RoundStratum]) -> "PastRound":
        """`errors` has the stratum of each error that was found."""
        return cls(found, Catch.of(strata, errors, False), Catch.of(strata, errors, True))


@dataclass(frozen=True)
class Position:
    """Each mask has one value a document of the corpus."""

    evidence: Evidence
    in_scope: Mask
    produced: Mask
    labeled: Mask
    final: Mask
    first_pass_hits: Mask
    """Coded relevant by a first-pass label, whatever came after."""
    first_pass: Mask
    """Has or had a first-pass label."""
    read: Rows
    """Labelled from ranked batches since the last new volume, in order."""
    checked: Rows
    """Rejected and then checked since the last new volume, in order."""
    confirmed: Rows
    """Produced and then checked, likewise."""
    rounds: Sequence[PastRound]
    read_since_round: bool
    """Whether a ranked batch has been served since the latest round."""
    target_recall: float
    """What the labels must show, with any declared sensitivity allowed for."""
    target_precision: float | None = None

    @cached_property
    def bound(self) -> Bound:
        return self.evidence.bound(self.produced, np.flatnonzero(self.in_scope))

    @property
    def is_proved(self) -> bool:
        return self.bound.recall >= self.target_recall - 1e-12 and self.bound.precision >= (
            self.target_precision or 0
        )

    @property
    def read_by_first_pass(self) -> bool:
        """Whether there is a first pass to give ranked batches to."""
        return not len(self.read) or bool(self.first_pass[self.read].any())

    @cached_property
    def open(self) -> Mask:
        """The documents that a round may expose."""
        return self.in_scope & ~self.final

    @cached_property
    def false_hit_rate(self) -> float:
        """An estimate, among the produced documents that have no final label."""
        catches = [past.produced for past in self.rounds if past.produced.pile]
        false_hits = sum(each.weighted_errors * each.expected / each.pile for each in catches)
        drawn = sum(each.expected for each in catches)
        return min((false_hits + USUAL_FALSE_HIT_RATE * _PRIOR_DRAWS) / (drawn + _PRIOR_DRAWS), 1)

    @cached_property
    def net(self) -> Floats:
        """What an error in each document adds to the sum."""
        difference = self.evidence.a - self.evidence.b
        return np.where(self.produced, -difference, difference)

    @cached_property
    def levels(self) -> tuple[float, float]:
        """The net exposures, unproduced and produced, that prove the targets if no more errors are found."""
        level = _lowest_level(self._cheapest_low_recall(), self.bound.slack)
        return level, max(level * self._produced_ratio, self._precision_level())

    @cached_property
    def deficits(self) -> Floats:
        """How far each open document is below its level."""
        unproduced, produced = self.levels
        wanted = np.where(self.produced, produced, unproduced)
        return np.where(self.open & (wanted > 0), wanted - self.net, 0).clip(0)

    @property
    def _produced_ratio(self) -> float:
        return produced_ratio(self.target_recall, self.false_hit_rate)

    def _cheapest_low_recall(self) -> Callable[[float], float]:
        """For a level, the least that any y with recall under the target would add to the sum."""
        bound, odds = self.bound, (1 - self.target_recall) / self.target_recall
        false_hits = np.arange(len(bound.produced) + 1)
        misses = np.floor((bound.found - false_hits) * odds + 1e-9).astype(np.int64) + 1 - bound.missed
        unproduced = Side.of(self.net[self.open & ~self.produced])
        neutral = Side.of(self.net[self.in_scope & self.final & self.evidence.unsettled])

        def cheapest(level: float) -> float:
            of_false_hits = bound.produced.raised(level * self._produced_ratio).cheapest(false_hits)
            return float((of_false_hits + unproduced.raised(level).joined(neutral).cheapest(misses)).min())

        return cheapest

    def _precision_level(self) -> float:
        if self.target_precision is None:
            return 0
        bound = self.bound
        false_hits = np.array(floor(bound.size * (1 - self.target_precision) + 1e-9) + 1)
        return _lowest_level(
            lambda level: float(bound.produced.raised(level).cheapest(false_hits)), bound.slack
        )


def _lowest_level(cheapest_failure: Callable[[float], float], slack: float) -> float:
    """The level at which the cheapest way to fail the target no longer fits in the slack."""
    # A tie fits, so the aim is a little past it.
    aim = max(slack, 0) + 1e-6
    if cheapest_failure(0) >= aim:
        return 0
    if cheapest_failure(UNREACHABLE) < aim:
        return UNREACHABLE
    return float(brentq(lambda level: cheapest_failure(level) - aim, 0, UNREACHABLE, xtol=1e-15)) * (1 + 1e-6)
