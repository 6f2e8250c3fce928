"""The columns of a stored part. A part lacks the optional ones that its import lacked."""

import zlib
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

FIELD_PREFIX = "field:"
NO_TEXT = 0

COLUMN_TYPES = {
    "id": pa.string(),
    "text": pa.large_string(),
    # In characters.
    "text_length": pa.int64(),
    # Equal for exact copies; NO_TEXT for a blank text.
    "text_hash": pa.uint64(),
    # Equal when all but the ID is: text, fields, family and vector.
    "content_hash": pa.uint64(),
    # As `Documents.families`, but null for none.
    "family": pa.large_string(),
    # Optional: the stored row of the earlier document with this ID, or null.
    "replaces": pa.int64(),
    # Optional.
    "vector": pa.large_list(pa.float32()),
}


def column_type(name: str) -> pa.DataType:
    return COLUMN_TYPES.get(name, pa.large_string())


def joined(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """Joins neighbours up to about `size` bytes. A column that one of them lacks is null there."""
    held: list[pa.Table] = []
    total = 0
    for table in tables:
        added = table.get_total_buffer_size()
        if held and total + added > size:
            yield pa.concat_tables(held, promote_options="permissive")
            held = []
            total = 0
        held.append(table)
        total += added
    if held:
        yield pa.concat_tables(held, promote_options="permissive")


def pack_rows(rows: NDArray[np.int64]) -> bytes:
    """Returns distinct rows as a compressed bitmap."""
    return zlib.compress(np.packbits(np.bincount(rows) > 0).tobytes())


def unpack_rows(packed: bytes) -> NDArray[np.int64]:
    return np.flatnonzero(np.unpackbits(np.frombuffer(zlib.decompress(packed), np.uint8)))
