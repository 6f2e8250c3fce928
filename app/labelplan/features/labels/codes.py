"""Labels as arrays, and the mapping from a platform's coding values."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.loadfiles.rows import Mask

Codes = NDArray[np.int8]
Names = NDArray[np.object_]
Word = Literal["positive", "negative", "neutral"]
UNKNOWN = -1


class Code(IntEnum):
    UNCODED = 0
    POSITIVE = 1
    NEGATIVE = 2
    NEUTRAL = 3

    @property
    def word(self) -> Word | None:
        return cast(Word, self.name.lower()) if self else None


WORDS = {code.name.lower(): code for code in Code if code}


@dataclass(frozen=True)
class Labels:
    """Labels are distinct IDs, each with its code, its tier and its reviewer ("" if none was named)."""

    ids: pa.Array
    codes: Codes
    final: Mask
    reviewers: Names

    @classmethod
    def build(cls, ids: pa.Array, codes: Codes, final: Mask | bool = False, reviewer: str = "") -> "Labels":
        return cls(ids, codes, np.full(len(ids), final), np.full(len(ids), reviewer, object))

    def __len__(self) -> int:
        return len(self.codes)

    def keep(self, mask: Mask) -> "Labels":
        if mask.all():
            return self
        return Labels(self.ids.filter(mask), self.codes[mask], self.final[mask], self.reviewers[mask])

    def followed_by(self, others: "Labels") -> "Labels":
        return Labels(
            pa.concat_arrays([self.ids, others.ids.cast(self.ids.type)]),
            np.append(self.codes, others.codes),
            np.append(self.final, others.final),
            np.append(self.reviewers, others.reviewers),
        )

    def ids_with(self, *codes: Code) -> list[str]:
        return list(self.ids.filter(np.isin(self.codes, codes)).to_pylist())

    def of(self, ids: Sequence[str] | pa.Array, missing: int = Code.UNCODED) -> "Labels":
        """Returns a label for each of `ids`, in their order."""
        asked = ids if isinstance(ids, pa.Array) else pa.array(ids, pa.string())
        # Only the shorter side is hashed.
        near = self.keep(is_among(self.ids, asked)) if len(asked) < len(self) // 2 else self
        indices = pc.index_in(asked, value_set=near.ids).fill_null(-1).to_numpy()
        return Labels(
            asked,
            np.append(near.codes, np.int8(missing))[indices],
            np.append(near.final, False)[indices],
            np.append(near.reviewers, np.array([""], object))[indices],
        )

    def codes_of(self, ids: Sequence[str] | pa.Array) -> Codes:
        return self.of(ids).codes

    def final_of(self, ids: Sequence[str] | pa.Array) -> Mask:
        return self.of(ids).final

    def updated(self, later: "Labels") -> "Labels":
        """Returns the same documents, under their `later` labels where they have any."""
        new = later.of(self.ids, UNKNOWN)
        is_old = new.codes == UNKNOWN
        return Labels(
            self.ids,
            np.where(is_old, self.codes, new.codes),
            np.where(is_old, self.final, new.final),
            np.where(is_old, self.reviewers, new.reviewers),
        )


def is_among(ids: pa.Array, known: pa.Array) -> Mask:
    if len(ids) < len(known) // 2:
        known = known.filter(pc.is_in(known, value_set=ids))
    mask: Mask = pc.is_in(ids, value_set=known).to_numpy(zero_copy_only=False)
    return mask


def tally(codes: Codes) -> NDArray[np.int64]:
    """The counts are indexed by `Code`."""
    return np.bincount(codes, minlength=len(Code))


def spelling(value: str) -> str:
    """Letter case, spacing and the kind of dash do not tell two coding values apart, and 1.0 is 1."""
    plain = re.sub("[\u2010-\u2015]", "-", unicodedata.normalize("NFKC", value))
    return re.sub(r"^(-?\d+)(\.0+|,00?)?(e[+-]?0+)?$", r"\1", " ".join(plain.casefold().split()))


def codes_of_values(coding: Mapping[str, Sequence[str]], values: pa.Array) -> Codes:
    """Only whole values match, since "Not Responsive" contains "Responsive". The others are `UNKNOWN`."""
    meaning = {"": Code.UNCODED, **WORDS}
    meaning |= {spelling(value): code for word, code in WORDS.items() for value in coding[word]}
    encoded = values.dictionary_encode()
    distinct = [meaning.get(spelling(value), UNKNOWN) for value in encoded.dictionary.to_pylist()]
    codes: Codes = np.array(distinct, np.int8)[encoded.indices.to_numpy()]
    return codes
