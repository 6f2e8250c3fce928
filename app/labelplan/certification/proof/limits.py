"""The limits that follow from the proof's one inequality.

With y = 1 for a relevant document and 0 for another, and at the proof's confidence,

    sum(a * y + b * (1 - y)) < ln(1 / alpha) + penalty

holds at all times. A limit is the worst case over every y that satisfies it and the final labels.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Rows = NDArray[np.int64]


@dataclass(frozen=True)
class Side:
    """The unsettled documents on one side of a production, by what an error in each adds to the sum."""

    costs: Floats
    """Ascending."""
    counts: NDArray[np.int64]

    @classmethod
    def of(cls, costs: Floats) -> "Side":
        return cls(*np.unique(costs.clip(0), return_counts=True))

    def __len__(self) -> int:
        return int(self.counts.sum())

    def raised(self, level: float) -> "Side":
        return Side(self.costs.clip(level), self.counts)

    def joined(self, other: "Side") -> "Side":
        costs = np.append(self.costs, other.costs)
        order = costs.argsort()
        return Side(costs[order], np.append(self.counts, other.counts)[order])

    def cheapest(self, errors: NDArray[np.int64]) -> Floats:
        """The least that each number of errors adds: infinity for more than there are documents."""
        return np.interp(errors, *self._totals, right=np.inf)

    def most(self, slacks: Floats) -> NDArray[np.int64]:
        """The most errors that add less than each slack. Those that add nothing always fit."""
        counts, totals = self._totals
        first = int(totals.searchsorted(0, "right")) - 1
        # Rounding must never rule an error out, so a tie fits.
        return np.floor(np.interp(slacks, totals[first:], counts[first:]) + 1e-9).astype(np.int64)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        return np.append(0.0, self.counts.cumsum()), np.append(0.0, (self.costs * self.counts).cumsum())


@dataclass(frozen=True)
class Bound:
    """The worst cases of one production. The cheapest errors go first, so each is exact."""

    found: int
    """Produced, and relevant unless in error."""
    missed: int
    """Not produced, and relevant by a final label."""
    size: int
    """Produced."""
    produced: Side
    unproduced: Side
    slack: float

    @property
    def most_false_hits(self) -> int:
        return self.size - self.found + int(self.produced.most(np.array(self.slack)))

    @property
    def most_missed(self) -> int:
        return self.missed + int(self.unproduced.most(np.array(self.slack)))

    @property
    def precision(self) -> float:
        return (self.size - self.most_false_hits) / max(self.size, 1)

    @cached_property
    def recall(self) -> float:
        """It is 1 where nothing can have been missed."""
        false_hits = np.arange(int(self.produced.most(np.array(self.slack))) + 1)
        missed = self.missed + self.unproduced.most(self.slack - self.produced.cheapest(false_hits))
        found = self.found - false_hits
        return float(np.where(missed, found / np.maximum(found + missed, 1), 1).min())


@dataclass(frozen=True)
class Evidence:
    """All that the counted rounds and the final labels say. Each array has one value a document."""

    a: Floats
    """The exposure taken while not produced."""
    b: Floats
    """The exposure taken while produced."""
    relevant: Mask
    irrelevant: Mask
    """Both by a final label."""
    allowance: float
    """ln(1 / alpha) + penalty."""

    @cached_property
    def unsettled(self) -> Mask:
        return ~(self.relevant | self.irrelevant)

    @cached_property
    def known(self) -> float:
        """The sum when every unsettled document takes its cheaper value."""
        settled = self.a[self.relevant].sum() + self.b[self.irrelevant].sum()
        return float(settled + np.minimum(self.a, self.b)[self.unsettled].sum())

    @property
    def is_contradicted(self) -> bool:
        """Whether no y fits: the draws were rare ones, or a round's readers overlooked errors."""
        return self.known >= self.allowance

    @property
    def slack(self) -> float:
        """What unknown errors may add.

        Errors that turn up after the rounds use up the allowance, and left alone would drive the limit to 1
        just when the rounds deserve least trust. So it is raised to twice their sum, which is always safe.
        """
        return max(self.allowance - self.known, self.known)

    def bound(self, produced: Mask, rows: Rows | slice = slice(None)) -> Bound:
        """For any production, and for all documents or only some `rows`."""
        produced, unsettled = produced[rows], self.unsettled[rows]
        net = self.a[rows] - self.b[rows]
        return Bound(
            found=int((produced & ~self.irrelevant[rows]).sum()),
            missed=int((~produced & self.relevant[rows]).sum()),
            size=int(produced.sum()),
            produced=Side.of(-net[unsettled & produced]),
            unproduced=Side.of(net[unsettled & ~produced]),
            slack=self.slack,
        )
