"""Documents turned into hours, days and money."""

from collections.abc import Iterable
from dataclasses import dataclass

from labelplan.errors import InvalidInput


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    expected: float
    high: float

    @classmethod
    def around(cls, expected: float, others: Iterable[float] = ()) -> "Range":
        values = [expected, *others]
        return cls(min(values), expected, max(values))

    def scaled(self, factor: float) -> "Range":
        return Range(self.low * factor, self.expected * factor, self.high * factor)

    def rounded(self, digits: int) -> "Range":
        return Range(round(self.low, digits), round(self.expected, digits), round(self.high, digits))


@dataclass(frozen=True, slots=True)
class Effort:
    documents: Range
    hours: Range
    days: Range
    cost: Range


@dataclass(frozen=True, slots=True)
class Rates:
    """Money is in any one currency. Samples, training, checks and proofs are read at `expert_hourly_rate`.

    Ranges let the pace differ by `pace_spread` either way: by default 40 to 50 documents an hour.
    """

    hourly_rate: float = 60
    documents_per_hour: float = 45
    expert_hourly_rate: float | None = None
    reviewers: int = 1
    hours_per_day: float = 8
    pace_spread: float = 1 / 9

    def __post_init__(self) -> None:
        for name, low, high in [
            ("hourly_rate", 0.01, 1e6),
            ("expert_hourly_rate", 0.01, 1e6),
            ("documents_per_hour", 0.01, 1e6),
            ("reviewers", 1, 1e6),
            ("hours_per_day", 0.1, 24),
            ("pace_spread", 0, 0.9),
        ]:
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                raise InvalidInput(f"{name} must be from {low:,.10g} to {high:,.10g}.")

    def price(self, *, expert: bool = False) -> float:
        """The cost of one document."""
        return ((expert and self.expert_hourly_rate) or self.hourly_rate) / self.documents_per_hour

    @property
    def expert_premium(self) -> float:
        """An expert's price over a reviewer's."""
        return self.price(expert=True) / self.price()

    def effort(self, documents: Range, *, expert: bool = False) -> Effort:
        return self.effort_costing(documents, documents.scaled(self.price(expert=expert)))

    def effort_costing(self, documents: Range, cost: Range) -> Effort:
        """For documents read at mixed rates, whose `cost` at the usual pace is known."""
        hours = self._at_any_pace(documents.scaled(1 / self.documents_per_hour))
        days = hours.scaled(1 / (self.reviewers * self.hours_per_day))
        return Effort(
            documents.rounded(0), hours.rounded(2), days.rounded(2), self._at_any_pace(cost).rounded(2)
        )

    def _at_any_pace(self, usual: Range) -> Range:
        return Range(usual.low / (1 + self.pace_spread), usual.expected, usual.high / (1 - self.pace_spread))
