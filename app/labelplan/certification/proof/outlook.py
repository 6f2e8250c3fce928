"""Estimates of the errors that are left. They steer the policy and the forecast, and never enter a limit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from labelplan.certification.proof.cost import Audit, bets_by_risk, cheapest_audit, fewest_to_fail
from labelplan.certification.proof.limits import Floats, Mask
from labelplan.certification.proof.position import Position

# Chosen with `benchmarks/proof.py`.
_PRIOR_HITS = 0.5
_PER_LATE_HIT, _PER_RECENT_HIT = 0.16, 0.4
"""Misses for each hit that a perfect ranking would have had sooner, and for each in the last quarter."""
_HIDDEN_SHARE = 0.02
"""Misses that no ranking brings up, as a share of those that the target allows."""
_OVERLOOKED_SHARE = 0.1
"""The same among rejected documents, for each first-pass hit but those at the top of the ranking."""
_CAUTIOUS_BET = 0.3


def latest_yield(hits: Mask) -> float:
    """The yield at the head of a ranking. It falls with depth, so it is the lowest over any latest stretch.

    That is the last step of an isotonic regression, which follows a cliff as well as a slope.
    A shorter stretch than depth ** (2 / 3) would run dry by chance too often.
    """
    rates = (hits[::-1].cumsum() + _PRIOR_HITS) / np.arange(1, len(hits) + 1)
    shortest = int(len(hits) ** (2 / 3))
    return float(rates[min(shortest, len(hits) - 1) :].min(initial=1))


@dataclass(frozen=True)
class Queue:
    """Unproduced documents that are read from the top of a ranking: the unread, or the rejected."""

    waiting: Mask
    hits: Mask
    """Which of those that have been read from it were relevant, in order."""
    hidden: float
    """The misses that are expected in it however dry it has run."""

    @cached_property
    def size(self) -> int:
        return int(self.waiting.sum())

    @cached_property
    def rate(self) -> float:
        return latest_yield(self.hits)

    @cached_property
    def misses(self) -> float:
        """A ranking that was slow to bring up its hits has more left, and so has one that still yields."""
        depth = len(self.hits)
        tail = min(self.hits[depth * 3 // 4 :].sum(), depth * self.rate)
        late = self.hits[self.hits.sum() :].sum()
        expected = min(_PER_LATE_HIT * late + _PER_RECENT_HIT * tail + self.hidden, self.size / 2)
        # Fewer are left as the queue runs out.
        return float(expected * self.size / (self.size + depth / 2 + 1))


class Outlook:
    def __init__(self, position: Position, among: Mask | None = None) -> None:
        """It looks `among` the documents that lack exposure, unless given others."""
        self.position = position
        self.found = position.bound.found
        self.fewest_to_fail = int(fewest_to_fail(self.found, position.target_recall))
        behind = (position.deficits > 0 if among is None else among) & ~position.produced
        self.pile = int(behind.sum())
        """The unproduced documents that lack exposure."""
        self.deficit = float(position.deficits[behind].mean()) if self.pile else 0.0
        self.unread = Queue(
            behind & ~position.labeled,
            position.produced[position.read],
            _HIDDEN_SHARE * self.fewest_to_fail,
        )
        top = position.read[: self.unread.hits.sum()]
        self.rejected = Queue(
            behind & position.labeled,
            position.produced[position.checked],
            _OVERLOOKED_SHARE * int(position.first_pass_hits.sum() - position.first_pass_hits[top].sum()),
        )

    @cached_property
    def prior_misses(self) -> float:
        return max(self.unread.misses + self.rejected.misses, self.unread.hidden / 10)

    @cached_property
    def posterior(self) -> tuple[Floats, Floats]:
        """Counts of the relevant documents left unproduced, and the chance of each.

        The prior is geometric. A round met the misses that are left and those found since.
        """
        pile = len(self.position.bound.unproduced)
        counts = np.unique(np.append(0, np.geomspace(1, max(pile, 1), 200).round()).clip(max=pile))
        logs = counts * np.log(self.prior_misses / (self.prior_misses + 1))
        for past in self.position.rounds:
            catch = past.unproduced
            share = min(catch.expected / max(catch.pile, pile, 1), 0.99)
            met = counts + max(self.found - past.found, catch.errors, 1e-9)
            logs += share * catch.weighted_errors * np.log(met) + counts * np.log1p(-share)
        chances = np.exp(logs - logs.max()) * np.diff(counts, append=counts[-1] + 1)
        return counts, chances / chances.sum()

    @cached_property
    def misses(self) -> float:
        counts, chances = self.posterior
        return float(counts @ chances)

    @cached_property
    def audit(self) -> Audit:
        """The rounds that would finish the proof with no more ranked reading."""
        return self.audit_after(0, self.misses)

    def audit_after(self, more_found: float, misses: float) -> Audit:
        position = self.position
        level = position.levels[0] - self.deficit
        needed = self.fewest_to_fail * self.deficit - more_found * level / position.target_recall
        found = self.found + more_found - position.false_hit_rate * len(position.bound.produced)
        return cheapest_audit(found, misses, position.target_recall, max(needed, 0), level)

    @cached_property
    def produced_bet(self) -> float:
        position = self.position
        if not self.pile:
            return _CAUTIOUS_BET
        risk = position.false_hit_rate * self.pile / max(self.misses, 1e-3)
        return float(bets_by_risk(self.audit.bet, np.array(risk)))

    def chances_relevant(self) -> Floats:
        """Each document's estimated chance of being relevant, from which any rate is estimated."""
        position, evidence = self.position, self.position.evidence
        if_unproduced = Outlook(position, position.open).misses / max(len(position.bound.unproduced), 1)
        guesses = np.where(position.produced, 1 - position.false_hit_rate, if_unproduced)
        return np.where(evidence.unsettled, guesses, evidence.relevant)
