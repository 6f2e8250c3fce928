"""The lines of a ledger as arrays, and as the bytes that an entry stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import Row

from labelplan.features.labels.codes import Code, Codes, Labels, Names, is_among
from labelplan.loadfiles.rows import Mask

PACKED = ("ids", "before", "after", "was_final", "final", "reviewers", "reviewer_indices")
"""These columns of a `LedgerEntry` hold its lines."""


@dataclass(frozen=True)
class Lines:
    """This is a stretch of a ledger, oldest first. A line that confirms a code has it before and after."""

    ids: pa.Array
    before: Codes
    after: Codes
    was_final: Mask
    final: Mask
    reviewers: Names

    def keep(self, mask: Mask) -> "Lines":
        return Lines(
            self.ids.filter(mask),
            self.before[mask],
            self.after[mask],
            self.was_final[mask],
            self.final[mask],
            self.reviewers[mask],
        )

    def first_and_last(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Returns each document's first line and last line, in the order of the first."""
        last = np.arange(len(self.ids))
        # A second line follows a label or a withdrawal, so only those documents need to be hashed.
        may_repeat = (self.before != Code.UNCODED) | (self.after == Code.UNCODED)
        if not may_repeat.any():
            return last, last
        lines = np.flatnonzero(is_among(self.ids, self.ids.filter(may_repeat)))
        documents = self.ids.take(lines).dictionary_encode().indices.to_numpy()
        firsts = np.full(documents.max() + 1, len(last))
        np.minimum.at(firsts, documents, lines)
        np.maximum.at(last, firsts[documents], lines)
        is_first = np.ones(len(last), bool)
        is_first[lines] = firsts[documents] == lines
        return np.flatnonzero(is_first), last[is_first]

    def outcome(self) -> Labels:
        """Returns where each document ends up, withdrawn ones included."""
        _, last = self.first_and_last()
        return Labels(self.ids.take(last), self.after[last], self.final[last], self.reviewers[last])


def pack(lines: Lines) -> dict[str, Any]:
    ended = pa.concat_arrays([lines.ids, pa.array([""])]).cast(pa.binary())
    reviewers = pa.array(lines.reviewers, pa.string()).dictionary_encode()
    names = reviewers.dictionary.to_pylist()
    return {
        "ids": pc.binary_join(pa.ListArray.from_arrays([0, len(ended)], ended), b"\0")[0].as_py(),
        "before": lines.before.tobytes(),
        "after": lines.after.tobytes(),
        "was_final": lines.was_final.tobytes() if lines.was_final.any() else None,
        "final": lines.final.tobytes() if lines.final.any() else None,
        "reviewers": names if any(names) else None,
        "reviewer_indices": reviewers.indices.to_numpy().astype("<i4").tobytes() if len(names) > 1 else None,
    }


def unpack(entries: Sequence[Row[Any]]) -> Lines:
    def bytewise(column: str, kind: type) -> NDArray[Any]:
        return np.frombuffer(b"".join(getattr(e, column) or bytes(len(e.after)) for e in entries), kind)

    joined = b"".join(entry.ids for entry in entries)
    ids = pc.split_pattern(pa.array([joined], pa.binary()), b"\0").flatten()[:-1]
    return Lines(
        ids.cast(pa.string()),
        bytewise("before", np.int8),
        bytewise("after", np.int8),
        bytewise("was_final", bool),
        bytewise("final", bool),
        np.concatenate([np.empty(0, object), *map(_reviewers, entries)]),
    )


def _reviewers(entry: Row[Any]) -> Names:
    names: Names = np.array(entry.reviewers or [""], object)
    if entry.reviewer_indices is None:
        return names.repeat(len(entry.after))
    return names.take(np.frombuffer(entry.reviewer_indices, "<i4"))
