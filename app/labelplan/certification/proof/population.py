"""The table that goes with a report: each document's label now, and its stratum in every round."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.certification.proof.limits import Mask
from labelplan.certification.proof.rounds import Assignment, assignment_hash
from labelplan.errors import InvalidInput

CODES = ("", "positive", "negative", "neutral")
PLACES = ("gone", "out_of_scope", "in_scope")
"""A document is gone once it is removed or its text is replaced. Its ID may then have a second line."""
_TIERS = ("no", "yes")


@dataclass(frozen=True)
class Population:
    ids: pa.Array
    """In byte order."""
    places: NDArray[np.integer]
    code_numbers: NDArray[np.integer]
    """Indices into `PLACES` and `CODES`."""
    final: Mask
    rounds: list[Assignment]

    @classmethod
    def in_order(
        cls,
        ids: pa.Array,
        places: NDArray[np.integer],
        code_numbers: NDArray[np.integer],
        final: Mask,
        rounds: list[Assignment],
    ) -> "Population":
        order = pc.sort_indices(ids).to_numpy()
        return cls(
            ids.take(order), places[order], code_numbers[order], final[order], [r[order] for r in rounds]
        )

    @classmethod
    def from_columns(cls, columns: Mapping[str, pa.Array]) -> "Population":
        names = [f"round_{number}" for number in range(1, len(columns) - 3)]
        try:
            rounds = [pc.cast(columns[name], pa.uint16()).to_numpy().astype(np.int32) for name in names]
            places, codes, tiers = (
                pc.index_in(pc.utf8_lower(columns[name]), pa.array(words)).to_numpy()
                for name, words in (("place", PLACES), ("code", CODES), ("final", _TIERS))
            )
            return cls.in_order(columns["id"].cast(pa.string()), places, codes, tiers == 1, rounds)
        except (KeyError, pa.ArrowInvalid):
            raise InvalidInput("The ID file is not as the proof's /population download gave it.") from None

    def columns(self) -> dict[str, Iterable[str | int]]:
        """All but the IDs."""
        return {
            "place": (PLACES[each] for each in self.places.tolist()),
            "code": (CODES[each] for each in self.code_numbers.tolist()),
            "final": (_TIERS[each] for each in self.final.tolist()),
            **{f"round_{number}": each.data for number, each in enumerate(self.rounds, 1)},
        }

    @property
    def present(self) -> Mask:
        return self.places > 0

    @property
    def in_scope(self) -> Mask:
        return np.asarray(self.places == PLACES.index("in_scope"))

    def has_code(self, code: str) -> Mask:
        return np.asarray(self.code_numbers == CODES.index(code))

    def coding_hash(self) -> str:
        states = (self.places * len(CODES) + self.code_numbers) * 2 + self.final
        return assignment_hash(self.ids, states.astype(np.int32))
