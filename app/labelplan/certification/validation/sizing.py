"""How many documents to draw from each stratum."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtri

from labelplan.certification.validation.prospects import Expected, power_of
from labelplan.certification.validation.protocol import NamedStratum, PlannedStratum, ValidationTerms
from labelplan.errors import InvalidInput
from labelplan.stats import failing_missed, recall_plan
from labelplan.stats.certification import MAX_PLAN_SIZE, smallest_plan
from labelplan.stats.inputs import tail_level
from labelplan.stats.search import last_holding
from labelplan.stats.two_sided import approximate_sizes, produced_share

Sizes = Mapping[str, int]
BLIND_SIZES: Sizes = {"produced": 500, "rejected": 500, "unreviewed": 2000}
# The search for a size goes in steps of this share of it.
_STEP = 0.01


def sized(
    terms: ValidationTerms, strata: Sequence[NamedStratum], size: int | None, expected: Expected, power: float
) -> list[PlannedStratum]:
    """Part `size` over the strata. Without one, take the design's own, or the least that has the power."""
    frame = _Frame(terms, strata, expected, power)
    if not frame.produced:
        raise InvalidInput("The review has coded no document relevant, so it has no recall to validate.")
    if size is None:
        return frame.parted(frame.usual_size()) if terms.design != "blind" else frame.usual_blind()
    if size > frame.available:
        raise InvalidInput(
            f"size: {size:,} is more than the {frame.available:,} documents there are to draw from."
        )
    if size < frame.fewest:
        raise InvalidInput(f"size: the sample needs a document from each of its {frame.fewest} strata.")
    return frame.parted(size)


class _Frame:
    """The strata that a design draws from, and what is expected of them."""

    def __init__(
        self, terms: ValidationTerms, strata: Sequence[NamedStratum], expected: Expected, power: float
    ) -> None:
        self.terms, self.strata, self.expected, self.power = terms, strata, expected, power
        self.produced = sum(each.population for each in strata if each.is_produced)
        self.discarded = sum(each.population for each in strata) - self.produced
        self.sides: dict[str, list[NamedStratum]] = {}
        for each in strata:
            if each.population and (terms.samples_production or not each.is_produced):
                self.sides.setdefault(each.side, []).append(each)
        self.room = {side: sum(each.population for each in own) for side, own in self.sides.items()}
        self.available = sum(self.room.values())
        self.fewest = sum(map(len, self.sides.values()))

    def usual_blind(self) -> list[PlannedStratum]:
        return self._spread({side: min(BLIND_SIZES[side], room) for side, room in self.room.items()})

    def usual_size(self) -> int:
        terms, expected = self.terms, self.expected
        if terms.design == "sequential":
            return self.available
        target = terms.apparent_target
        if expected.recall <= target and self.discarded >= failing_missed(self.produced, target):
            allowing = f" at sensitivity {terms.sensitivity:g}" if terms.sensitivity < 1 else ""
            raise InvalidInput(
                f"No sample can be expected to prove target_recall {terms.target_recall:g}{allowing} when "
                f"expected_recall is {expected.recall:.3g}. Review further until recall is above "
                f"{target:.3g}, or lower the target.",
                code="target-out-of-reach",
                values={"expected_recall": float(expected.recall), "target": float(terms.target_recall)},
            )
        if terms.design == "two_sided":
            a = tail_level(terms.level)
            counts = self.produced, self.discarded
            sizes = approximate_sizes(*counts, target, expected.recall, self.precision, a, self.power)
            return self._least_with_power(max(int(sizes[0]), self._for_precision()) + int(sizes[1]))
        plan = recall_plan(
            self.produced, self.discarded, target, expected.recall, power=self.power, confidence=terms.level
        )
        return self._least_with_power(plan.size) if plan.size and terms.stratify_by else plan.size

    @property
    def precision(self) -> float:
        return self.expected.precision or 1.0

    def parted(self, size: int) -> list[PlannedStratum]:
        """What a small side cannot take goes to the others."""
        if not size:
            return self._spread({})
        weights = self._weights(size)
        waiting = sorted(self.room, key=lambda side: self.room[side] / weights[side])
        sizes = {}
        while waiting:
            weight = sum(weights[each] for each in waiting)
            side = waiting.pop(0)
            least = max(len(self.sides[side]), size - sum(self.room[each] for each in waiting))
            most = min(self.room[side], size - sum(len(self.sides[each]) for each in waiting))
            sizes[side] = min(max(round(size * weights[side] / weight), least), most)
            size -= sizes[side]
        return self._spread(sizes)

    def _weights(self, size: int) -> Mapping[str, float]:
        if self.terms.design == "blind":
            return BLIND_SIZES
        share = produced_share(self.produced, self.discarded, self.terms.apparent_target, self.precision)
        share = np.clip(self._for_precision() / size, share, 0.95)
        return {"produced": float(share), "discarded": 1 - float(share)}

    def _spread(self, sizes: Sizes) -> list[PlannedStratum]:
        own: dict[str, int] = {}
        for side, size in sizes.items():
            names = [each.name for each in self.sides[side]]
            own |= zip(names, _apportion(size, [each.population for each in self.sides[side]]), strict=True)
        return [PlannedStratum(**dict(each), size=own.get(each.name, 0)) for each in self.strata]

    def _for_precision(self) -> int:
        """Return the produced documents that prove `target_precision`, with half the chance of failing."""
        target = self.terms.target_precision
        if target is None or self.precision <= target:
            return 0
        too_many = self.produced - math.ceil(self.produced * target - 1e-9) + 1
        errors = min(round(self.produced * (1 - self.precision)), too_many - 1)
        plan = smallest_plan(
            self.produced, too_many, errors, tail_level(self.terms.level), (1 + self.power) / 2
        )
        return plan.size if plan else self.produced

    def _least_with_power(self, guess: int) -> int:
        step = max(round(guess * _STEP), 1)
        most = min(self.available, MAX_PLAN_SIZE)

        def size_at(steps: int) -> int:
            return min(self.fewest + steps * step, most)

        def shortfall(steps: int) -> float:
            chance = power_of(self.terms, self.parted(size_at(steps)), self.expected)
            return float(ndtri(self.power) - ndtri(min(max(chance, 1e-6), 1 - 1e-6))) - 1e-9

        last = math.ceil((most - self.fewest) / step)
        steps = 1 + last_holding(shortfall, -1, last, (guess - self.fewest) / step, 0.08 / _STEP)
        if steps > last and most < self.available:
            raise InvalidInput(
                f"No sample of up to {most:,} documents is likely to pass. Review further to raise "
                "`expected_recall`, or lower the target, power or confidence."
            )
        return size_at(steps)


def _apportion(size: int, populations: Sequence[int]) -> list[int]:
    """Part `size` so that the lowest sampling fraction is as high as it can be (Adams's method).

    That fraction drives the bound.
    """
    total = sum(populations)
    sizes = [max(-(-each * (size - len(populations)) // total), 1) for each in populations]
    for _ in range(size - sum(sizes)):
        sizes[min(range(len(sizes)), key=lambda index: sizes[index] / populations[index])] += 1
    return sizes
