"""All that is fixed before a label is read, and the draw that follows from it."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import Annotated, Final, Literal, NamedTuple

from pydantic import Field, PositiveInt, computed_field

from labelplan.certification.second_look import before_sensitivity
from labelplan.kit.hashing import hashed_order, population_hash
from labelplan.kit.schemas import OpenRate, Rate, ResponseModel
from labelplan.stats import confidence_per_attempt
from labelplan.stats.inputs import as_written

Design = Literal["two_sided", "elusion", "blind", "sequential"]
Side = Literal["produced", "discarded", "rejected", "unreviewed"]
Sets = Mapping[str, Sequence[str]]
"""The IDs of each stratum, by its name."""

SIDES: dict[Design, tuple[Side, ...]] = {
    "two_sided": ("produced", "discarded"),
    "elusion": ("produced", "discarded"),
    "sequential": ("produced", "discarded"),
    "blind": ("produced", "rejected", "unreviewed"),
}
RULES: Final = 2
_FURTHER_TERMS = ("rules", "target_precision", "sensitivity", "second_look")

Sensitivity = Annotated[Rate, Field(ge=0.1)]


def apparent_target(target: float, sensitivity: float) -> float:
    """Return the recall that the labels must prove, so that the target holds at this sensitivity."""
    if sensitivity == 1:
        return target
    # Cut to 12 digits, so that float dust cannot fail a bound that meets the target exactly.
    return math.floor(before_sensitivity(target, sensitivity) * 1e12 + 1e-3) / 1e12


class Declaration(ResponseModel):
    declared_confidence: OpenRate
    """As the review's first validation declared it, for all of its attempts together."""
    attempts: PositiveInt
    """As the review's first validation declared it."""

    @property
    def error(self) -> Fraction:
        """The chance of error that one attempt may spend."""
        return (1 - as_written(self.declared_confidence)) / self.attempts


class InheritedDraw(Declaration):
    id: str


class ValidationTerms(Declaration):
    design: Design
    target_recall: OpenRate
    target_precision: OpenRate | None = None
    sensitivity: Sensitivity = 1.0
    """The share of the missed documents that the validators are assumed to recognise, at least."""
    second_look: bool = False
    """Whether each label that shows a mistake of the review is read again before the verdict."""
    stratify_by: str | None = None
    """What parts the documents into groups: a field, or `scores`."""
    rules: Literal[1, 2] = 1
    """A draw keeps the rules it was made under. Under 1, `blind` has a wider bound and no precision."""
    attempt: PositiveInt
    """Which of the review's draws this is, from 1."""
    inherited: list[InheritedDraw] = Field(default_factory=list)
    """Failed validations of other reviews with nearly the same produced documents. They count as draws."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def confidence(self) -> float:
        """What can be claimed: the declared confidence, less the error of each draw past those declared."""
        return max(float(1 - self.total_error), 0.0)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def level(self) -> float:
        """The confidence at which each attempt's bound is computed."""
        return confidence_per_attempt(self.declared_confidence, self.attempts)

    @property
    def samples_production(self) -> bool:
        return self.design in ("two_sided", "blind")

    @property
    def is_shuffled(self) -> bool:
        return self.samples_production or self.stratify_by is not None

    @property
    def apparent_target(self) -> float:
        return apparent_target(self.target_recall, self.sensitivity)

    @property
    def total_error(self) -> Fraction:
        """That of all the draws so far, or the declared one if it is more."""
        spent = sum((each.error for each in self.inherited), self.error * self.attempt)
        return max(spent, self.error * self.attempts)

    @property
    def is_declared(self) -> bool:
        return self.total_error == self.error * self.attempts


class NamedStratum(ResponseModel):
    name: Annotated[str, Field(pattern=r"^(produced|discarded|rejected|unreviewed)(-[0-9]{1,3})?$")]
    """`produced` is what the review coded relevant, and `discarded` all else. The blind design parts the
    discarded into `rejected`, coded not relevant, and `unreviewed`, which includes neutral codes. Under
    `stratify_by`, the number of the group follows: `produced-2`."""
    group: str | None = None
    """Under `stratify_by`, the field's value."""
    population: int

    @property
    def side(self) -> str:
        return self.name.partition("-")[0]

    @property
    def group_number(self) -> int:
        """It is 0 without `stratify_by`."""
        return int(self.name.partition("-")[2] or 0)

    @property
    def is_produced(self) -> bool:
        return self.side == "produced"


class PlannedStratum(NamedStratum):
    size: int
    """How many are drawn. In a sequential design, the most that may be read."""


class FrozenStratum(PlannedStratum):
    population_hash: str
    """SHA-256 of its IDs in byte order, each followed by a line feed."""


class ValidationProtocol(ValidationTerms):
    seed: int
    strata: list[FrozenStratum]
    """The produced come first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def found(self) -> int:
        """The documents that the review coded relevant."""
        return sum(stratum.population for stratum in self.strata if stratum.is_produced)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def discarded(self) -> int:
        """All the others."""
        return sum(stratum.population for stratum in self.strata if not stratum.is_produced)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def size(self) -> int:
        """The documents drawn. In a sequential design, the most that may be read."""
        return sum(stratum.size for stratum in self.strata)


class Drawn(NamedTuple):
    id: str
    stratum: str

    @property
    def is_produced(self) -> bool:
        return self.stratum.startswith("produced")


def freeze(
    terms: ValidationTerms, planned: Sequence[PlannedStratum], sets: Sets, seed: int
) -> ValidationProtocol:
    strata = [
        FrozenStratum(**dict(each), population_hash=population_hash(sets[each.name])) for each in planned
    ]
    return ValidationProtocol.model_validate(dict(terms, seed=seed, strata=strata))


def draw(protocol: ValidationProtocol, nonce: str, sets: Sets) -> list[Drawn]:
    """Take each stratum's IDs with the smallest SHA-256 of `NONCE:SEED:ID`, in the order of reading."""
    prefix = f"{nonce}:{protocol.seed}"
    drawn = [
        Drawn(sets[stratum.name][index], stratum.name)
        for stratum in protocol.strata
        if stratum.size
        for index in hashed_order(sets[stratum.name], prefix)[: stratum.size].tolist()
    ]
    if not protocol.is_shuffled:
        return drawn
    # Not by the same hash: the most thinly sampled stratum would then come first.
    return [drawn[index] for index in hashed_order([each.id for each in drawn], f"order:{prefix}").tolist()]


def commitment_text(protocol: ValidationProtocol, nonce: str) -> str:
    claim = protocol.design, protocol.target_recall, protocol.declared_confidence
    strata = (f"{each.name}:{each.population}:{each.size}:{each.population_hash}" for each in protocol.strata)
    parts = [*claim, protocol.attempts, protocol.attempt, protocol.seed, nonce, *strata]
    if protocol.rules > 1:
        parts += [f"{name}={getattr(protocol, name)}" for name in _FURTHER_TERMS]
    return " ".join(map(str, parts))


def commitment(protocol: ValidationProtocol, nonce: str) -> str:
    """The hash binds whoever hands it over to these terms, sets and draw, and gives none of them away."""
    return sha256(commitment_text(protocol, nonce).encode()).hexdigest()
