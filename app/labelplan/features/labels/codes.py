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

Codes = NDArray[np.int8]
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
    """Labels are distinct IDs with the code of each."""

    ids: pa.Array
    codes: Codes

    def __len__(self) -> int:
        return len(self.codes)

    def keep(self, mask: NDArray[np.bool_]) -> "Labels":
        return Labels(self.ids.filter(mask), self.codes[mask])

    def ids_with(self, *codes: Code) -> list[str]:
        return list(self.ids.filter(np.isin(self.codes, codes)).to_pylist())

    def codes_of(self, ids: Sequence[str] | pa.Array, missing: int = Code.UNCODED) -> Codes:
        """The codes come in the order of `ids`."""
        asked = ids if isinstance(ids, pa.Array) else pa.array(ids, pa.string())
        # Only the shorter side is hashed.
        near = self.keep(is_among(self.ids, asked)) if len(asked) < len(self) // 2 else self
        indices = pc.index_in(asked, value_set=near.ids).fill_null(-1).to_numpy()
        codes: Codes = np.append(near.codes, np.int8(missing))[indices]
        return codes


def is_among(ids: pa.Array, known: pa.Array) -> NDArray[np.bool_]:
    if len(ids) < len(known) // 2:
        known = known.filter(pc.is_in(known, value_set=ids))
    mask: NDArray[np.bool_] = pc.is_in(ids, value_set=known).to_numpy(zero_copy_only=False)
    return mask


def tally(codes: Codes) -> NDArray[np.int64]:
    """The counts are indexed by `Code`."""
    return np.bincount(codes, minlength=len(Code))


def spelling(value: str) -> str:
    """Letter case, spacing and the kind of dash do not tell two coding values apart."""
    plain = re.sub("[\u2010-\u2015]", "-", unicodedata.normalize("NFKC", value))
    return " ".join(plain.casefold().split())


def codes_of_values(coding: Mapping[str, Sequence[str]], values: pa.Array) -> Codes:
    """Only whole values match, since "Not Responsive" contains "Responsive". The others are `UNKNOWN`."""
    meaning = {"": Code.UNCODED, **WORDS}
    meaning |= {spelling(value): code for word, code in WORDS.items() for value in coding[word]}
    encoded = values.dictionary_encode()
    distinct = [meaning.get(spelling(value), UNKNOWN) for value in encoded.dictionary.to_pylist()]
    codes: Codes = np.array(distinct, np.int8)[encoded.indices.to_numpy()]
    return codes
