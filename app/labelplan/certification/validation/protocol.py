"""All that is fixed before a label is read, and the draw that follows from it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from hashlib import sha256
from typing import Literal, NamedTuple

from pydantic import Field, PositiveInt, computed_field

from labelplan.kit.hashing import hashed_order, population_hash
from labelplan.kit.schemas import OpenRate, ResponseModel
from labelplan.stats import confidence_per_attempt
from labelplan.stats.inputs import as_written

Design = Literal["elusion", "blind", "sequential"]
StratumName = Literal["produced", "discarded", "rejected", "unreviewed"]
Sets = Mapping[StratumName, Sequence[str]]

STRATA: dict[Design, tuple[StratumName, ...]] = {
    "elusion": ("produced", "discarded"),
    "sequential": ("produced", "discarded"),
    "blind": ("produced", "rejected", "unreviewed"),
}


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
    def total_error(self) -> Fraction:
        """That of all the draws so far, or the declared one if it is more."""
        spent = sum((each.error for each in self.inherited), self.error * self.attempt)
        return max(spent, self.error * self.attempts)

    @property
    def is_declared(self) -> bool:
        return self.total_error == self.error * self.attempts


class PlannedStratum(ResponseModel):
    name: StratumName
    """`produced` is what the review coded relevant, and `discarded` all else. The blind design parts the
    discarded into `rejected`, coded not relevant, and `unreviewed`, which includes neutral codes."""
    population: int
    size: int
    """How many are drawn. In a sequential design, the most that may be read."""


class FrozenStratum(PlannedStratum):
    population_hash: str
    """SHA-256 of its IDs in byte order, each followed by a line feed."""


class ValidationProtocol(ValidationTerms):
    seed: int
    strata: list[FrozenStratum]
    """`produced` comes first."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def found(self) -> int:
        """The documents that the review coded relevant."""
        return self.strata[0].population

    @computed_field  # type: ignore[prop-decorator]
    @property
    def discarded(self) -> int:
        """All the others."""
        return sum(stratum.population for stratum in self.strata[1:])

    @computed_field  # type: ignore[prop-decorator]
    @property
    def size(self) -> int:
        """The documents drawn. In a sequential design, the most that may be read."""
        return sum(stratum.size for stratum in self.strata)


class Drawn(NamedTuple):
    id: str
    stratum: StratumName


def freeze(
    terms: ValidationTerms, planned: Sequence[PlannedStratum], sets: Sets, seed: int
) -> ValidationProtocol:
    strata = [
        FrozenStratum(**dict(each), population_hash=population_hash(sets[each.name])) for each in planned
    ]
    return ValidationProtocol(**dict(terms), seed=seed, strata=strata)


def draw(protocol: ValidationProtocol, nonce: str, sets: Sets) -> list[Drawn]:
    """Take each stratum's IDs with the smallest SHA-256 of `NONCE:SEED:ID`, in the order of reading."""
    prefix = f"{nonce}:{protocol.seed}"
    drawn = [
        Drawn(sets[stratum.name][index], stratum.name)
        for stratum in protocol.strata
        if stratum.size
        for index in hashed_order(sets[stratum.name], prefix)[: stratum.size].tolist()
    ]
    if protocol.design != "blind":
        return drawn
    # Not by the same hash: the most thinly sampled stratum would then come first.
    return [drawn[index] for index in hashed_order([each.id for each in drawn], f"order:{prefix}").tolist()]


def commitment_text(protocol: ValidationProtocol, nonce: str) -> str:
    claim = protocol.design, protocol.target_recall, protocol.declared_confidence
    strata = (f"{each.name}:{each.population}:{each.size}:{each.population_hash}" for each in protocol.strata)
    return " ".join(map(str, (*claim, protocol.attempts, protocol.attempt, protocol.seed, nonce, *strata)))


def commitment(protocol: ValidationProtocol, nonce: str) -> str:
    """The hash binds whoever hands it over to these terms, sets and draw, and gives none of them away."""
    return sha256(commitment_text(protocol, nonce).encode()).hexdigest()
