"""The columns of a stored part. A part lacks the optional ones that its import lacked."""

import pyarrow as pa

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
