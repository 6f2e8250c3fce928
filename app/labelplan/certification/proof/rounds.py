"""One random round: what is fixed before its nonce, the draw that follows, and what its errors cost."""

import math
from collections.abc import Iterable, Sequence
from hashlib import sha256, shake_256
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import Field, PositiveInt, model_validator

from labelplan.certification.proof.limits import Floats, Rows
from labelplan.certification.second_look import after_second_look, awaits_second_look
from labelplan.kit.schemas import OpenRate, ResponseModel

Value = Literal["positive", "negative", "neutral"]
Assignment = NDArray[np.int32]
"""For each document, the number of its stratum in a round, from 1. It is 0 for one that is not exposed."""


class RoundStratum(ResponseModel):
    """Documents that a round treats alike."""

    produced: bool
    exposure: float = Field(gt=0, le=10)
    chance: float = Field(gt=0, le=1)
    """Of each document to be drawn."""
    population: PositiveInt

    @model_validator(mode="after")
    def _can_be_paid_for(self) -> Self:
        if self.bet >= 1:
            raise ValueError("the chance must be above 1 - exp(-exposure)")
        return self

    @property
    def bet(self) -> float:
        """The share of the evidence that one error forfeits."""
        return -math.expm1(-self.exposure) / self.chance

    @property
    def penalty(self) -> float:
        return -math.log1p(-self.bet)

    def hits(self, readings: Sequence[Value]) -> list[bool]:
        """Which readings of a drawn document fail to bear its coding out. A neutral one does."""
        return [value != ("positive" if self.produced else "negative") for value in readings]


class RoundProtocol(ResponseModel):
    """All that is fixed before the nonce is made."""

    number: PositiveInt
    follows: str
    """`COMMITMENT:NONCE` of the round before, or the review's ID for the first, so that none can drop out."""
    confidence: OpenRate
    second_look: bool
    strata: list[RoundStratum]
    population_hash: str
    """SHA-256 of a line `STRATUM ID` for each exposed document, in the byte order of the IDs."""

    def commit(self) -> str:
        strata = (f"{int(each.produced)}:{each.exposure}:{each.chance}" for each in self.strata)
        terms = self.number, self.follows, self.confidence, int(self.second_look), self.population_hash
        return sha256(" ".join(map(str, (*terms, *strata))).encode()).hexdigest()

    def is_answered(self, stratum: int, readings: Sequence[Value]) -> bool:
        hits = self.strata[stratum - 1].hits(readings)
        return bool(hits) and not (self.second_look and awaits_second_look(hits))

    def errors_among(self, drawn: Iterable[tuple[int, Sequence[Value]]]) -> list[RoundStratum]:
        """The stratum of each drawn document, given with its readings, that adds to the penalty."""
        return [
            self.strata[stratum - 1] for stratum, readings in drawn if self._is_paid_for(stratum, readings)
        ]

    def _is_paid_for(self, stratum: int, readings: Sequence[Value]) -> bool:
        # Only a declared second look takes a hit back, or hits could be talked away one by one.
        hits = self.strata[stratum - 1].hits(readings)
        return not hits or any(after_second_look(hits) if self.second_look else hits)


def exposures(strata: Sequence[RoundStratum], assignment: Assignment) -> tuple[Floats, Floats]:
    """What a round adds to each document's `a` and `b`."""
    added = np.array([0, *(each.exposure for each in strata)])
    produced = np.array([False, *(each.produced for each in strata)])
    return (added * ~produced)[assignment], (added * produced)[assignment]


def assignment_hash(ids: pa.Array, assignment: Assignment) -> str:
    """The `population_hash` of a round. `ids` are in byte order."""
    exposed = assignment > 0
    prefixes = pa.array([f"{number} " for number in range(assignment.max(initial=0) + 1)])
    lines = pc.binary_join_element_wise(prefixes.take(assignment[exposed]), ids.filter(exposed), "\n", "")
    text = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")
    return sha256(text[0].as_buffer()).hexdigest()


def draw(strata: Sequence[RoundStratum], assignment: Assignment, commitment: str, nonce: str) -> Rows:
    """The places of the drawn documents. `assignment` is in the byte order of the IDs.

    Each exposed document takes the next 8 bytes of SHAKE-256 of `COMMITMENT:NONCE`, as a big-endian integer,
    and is drawn if that is below its chance times 2 ** 64.
    """
    exposed = np.flatnonzero(assignment)
    stream = shake_256(f"{commitment}:{nonce}".encode()).digest(8 * len(exposed))
    highest = np.array([math.ceil(each.chance * 2**64) - 1 for each in strata], np.uint64)
    return exposed[np.frombuffer(stream, ">u8") <= highest[assignment[exposed] - 1]]
