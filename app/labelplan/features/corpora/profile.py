"""What a corpus holds, in counts."""

import secrets
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.core.call import Call
from labelplan.core.discards import cache_of
from labelplan.features.corpora.families import family_numbers
from labelplan.features.corpora.fields import fold, split_values
from labelplan.features.corpora.parts import FIELD_PREFIX, NO_TEXT, joined
from labelplan.features.corpora.schemas import (
    MAX_TOP,
    Families,
    FieldProfile,
    Profile,
    TextLengths,
    ValueCount,
)
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.tables.corpora import Corpus

# Bounds the memory that a field of running text can take.
_VALUE_CHARACTERS = 200
# Opening a file costs as much as all its columns' descriptions, so one opening serves several fields.
_FIELDS_AT_ONCE = 16
_TABLE_BYTES = 2**23


def profile_of(call: Call, corpus: Corpus, top: int) -> Profile:
    """The profile is computed once for each version."""
    cache = cache_of(call.db, call.blobs, corpus.id)
    file = cache / f"profile-{corpus.version}.json"
    try:
        profile = Profile.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValueError):
        profile = _compute(snapshot_of(call, corpus), corpus.fields)
        # A full disk, or another request that is doing the same, costs only the saving.
        with suppress(OSError):
            for superseded in cache.glob("profile-*"):
                superseded.unlink()
            draft = cache / f"profile-{secrets.token_hex(8)}"
            draft.write_text(profile.model_dump_json(), "utf-8")
            draft.rename(file)
    for field in profile.fields:
        del field.values[top:]
    return profile


def _compute(snapshot: Snapshot, fields: list[str]) -> Profile:
    has_text = snapshot.text_hashes != NO_TEXT
    distinct = len(np.unique(snapshot.text_hashes[has_text]))
    lengths = snapshot.column("text_length").to_numpy()[has_text]
    sizes = np.bincount(family_numbers(snapshot))
    sizes = sizes[sizes > 1]
    return Profile(
        corpus_id=snapshot.corpus_id,
        version=snapshot.version,
        document_count=len(snapshot),
        without_text=len(snapshot) - len(lengths),
        distinct_texts=distinct,
        exact_copies=len(lengths) - distinct,
        text_length=_text_lengths(lengths) if len(lengths) else None,
        families=Families(count=len(sizes), documents=sizes.sum(), largest=sizes.max(initial=0)),
        fields=list(_fields(snapshot, fields)),
    )


def _text_lengths(lengths: NDArray[np.int64]) -> TextLengths:
    shortest, p10, median, p90, longest = np.quantile(lengths, [0, 0.1, 0.5, 0.9, 1], method="inverted_cdf")
    return TextLengths(min=shortest, p10=p10, median=median, p90=p90, max=longest, mean=lengths.mean())


def _fields(snapshot: Snapshot, fields: list[str]) -> Iterator[FieldProfile]:
    for start in range(0, len(fields), _FIELDS_AT_ONCE):
        tallies = {name: _Tally() for name in fields[start : start + _FIELDS_AT_ONCE]}
        for table in joined(snapshot.scan([FIELD_PREFIX + name for name in tallies]), _TABLE_BYTES):
            for tally, cells in zip(tallies.values(), table.columns, strict=True):
                tally.add(cells.combine_chunks())
        for name, tally in tallies.items():
            yield tally.profile(name, len(snapshot))


class _Tally:
    def __init__(self) -> None:
        self._counts: list[pa.Table] = []
        self._filled = 0
        self._multi_valued = 0

    def add(self, cells: pa.Array) -> None:
        values, owners = split_values(cells)
        values = pc.utf8_slice_codeunits(values, 0, _VALUE_CHARACTERS)
        listed = pa.table({"key": fold(values), "value": values, "owner": owners})
        if (np.diff(owners) == 0).any():
            # A document counts once for a value, however often it lists it.
            listed = _grouped(listed, ["owner", "key"], value="first")
        per_document = np.bincount(listed["owner"].to_numpy())
        self._filled += int((per_document > 0).sum())
        self._multi_valued += int((per_document > 1).sum())
        self._counts.append(_grouped(listed, ["key"], value="first", owner="count"))

    def profile(self, name: str, documents: int) -> FieldProfile:
        distinct = 0
        commonest = []
        if self._filled:
            counts = _grouped(pa.concat_tables(self._counts), ["key"], value="first", owner="sum")
            order = [("owner", "descending"), ("key", "ascending")]
            distinct = len(counts)
            commonest = counts.take(pc.select_k_unstable(counts, MAX_TOP, order)).sort_by(order).to_pylist()
        return FieldProfile(
            name=name,
            filled=self._filled,
            blank=documents - self._filled,
            multi_valued=self._multi_valued,
            distinct=distinct,
            values=[ValueCount(value=row["value"], count=row["owner"]) for row in commonest],
        )


def _grouped(table: pa.Table, keys: list[str], **aggregates: str) -> pa.Table:
    grouped = table.group_by(keys, use_threads=False).aggregate(list(aggregates.items()))
    return grouped.rename_columns({f"{name}_{function}": name for name, function in aggregates.items()})
