"""Relevant documents found against documents read, with checks where they pay. Arguments are trusted."""

from dataclasses import dataclass

import numpy as np

from labelplan.stats.coding_errors import CodingErrors
from labelplan.stats.totals import Floats


@dataclass(frozen=True, slots=True)
class Queue:
    """The unread documents, best score first. Each array is (draws, steps).

    A step holds `documents`. Of those `relevant` are relevant, and of those a first pass overlooks `missed`.
    """

    documents: Floats
    relevant: Floats
    missed: Floats


@dataclass(frozen=True, slots=True)
class GainCurves:
    """Each array is (draws, steps), and each row goes on until every relevant document is found.

    After `reads` more documents, of which `checks` are second looks, the production holds `found` relevant
    documents and `false_hits` others.
    """

    reads: Floats
    checks: Floats
    found: Floats
    false_hits: Floats

    @property
    def relevant(self) -> Floats:
        return self.found[:, -1]

    def after(self, reads: Floats) -> "GainCurves":
        """Return the curves at these `reads`, which are one row for all draws or one row for each."""
        reads = np.broadcast_to(reads, (len(self.reads), reads.shape[-1]))

        def interpolate(values: Floats) -> Floats:
            return np.array([np.interp(*row) for row in zip(reads, self.reads, values, strict=True)])

        return GainCurves(
            reads, interpolate(self.checks), interpolate(self.found), interpolate(self.false_hits)
        )

    def reads_until(self, found: Floats) -> Floats:
        """Return the reads that bring each draw to its own `found`; infinite if there are not so many."""
        rows = np.arange(len(found))
        step = (self.found < found[:, None]).sum(axis=1).clip(1, self.found.shape[1] - 1)
        before, after = (rows, step - 1), (rows, step)
        share = (found - self.found[before]) / np.maximum(self.found[after] - self.found[before], 1)
        reads = self.reads[before] + share.clip(0, 1) * (self.reads[after] - self.reads[before])
        return np.where(found > self.relevant, np.inf, reads)


def gain_curves(queue: Queue, produced: float, errors: CodingErrors, check_price: float) -> GainCurves:
    """Merge three kinds of step by their expected cost for a relevant document found or an error corrected.

    They are reading down the queue, checking what that rejects, and checking what is coded already.
    `check_price` is the price of a check over that of a first read.
    """
    caught = queue.relevant - queue.missed
    false_hits = errors.false_hit_rate[:, None] * np.maximum(queue.documents - queue.relevant, 0)
    rejected = np.maximum(queue.documents - caught - false_hits, 0)
    unchecked = np.broadcast_to(errors.unchecked, errors.misses.shape)

    def unit_cost(documents: Floats, gains: Floats) -> Floats:
        total = gains.sum(axis=0)
        costs = np.full(len(total), np.inf)
        np.divide(documents.sum(axis=0), total, out=costs, where=total > 0)
        return costs

    reading = np.maximum.accumulate(np.nan_to_num(unit_cost(queue.documents, caught), posinf=1e15))
    # No document can be checked before it has been read.
    checking_later = np.maximum(check_price * unit_cost(rejected, queue.missed), reading)
    checking_now = check_price * unit_cost(unchecked, errors.misses + errors.false_hits)
    costs = np.concatenate([reading, checking_later, checking_now])
    order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]

    def accumulate(start: Floats | float, *steps: Floats) -> Floats:
        first = np.broadcast_to(start, len(caught))
        return np.column_stack([first, np.hstack(steps)[:, order]]).cumsum(axis=1)

    nothing = np.zeros(caught.shape)
    false_now = errors.false_hits.sum(axis=1)
    return GainCurves(
        reads=accumulate(0, queue.documents, rejected, unchecked),
        checks=accumulate(0, nothing, rejected, unchecked),
        found=accumulate(produced - false_now, caught, queue.missed, errors.misses),
        false_hits=accumulate(false_now, false_hits, nothing, -errors.false_hits),
    )
