"""A dataclass of arrays as one Arrow file, which is mapped back without a copy."""

import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

RecordT = TypeVar("RecordT")


def save(record: Any, file: Path) -> None:
    """A field is a NumPy array, an Arrow array of strings, a sparse matrix or another such dataclass."""
    columns, schema = [], []
    for values, shape in _flatten(record):
        columns.append(pa.LargeListArray.from_arrays([0, len(values)], values))
        schema.append(pa.field("", columns[-1].type, metadata={"shape": json.dumps(shape)}))
    batch = pa.record_batch(columns, pa.schema(schema))
    with pa.ipc.new_file(file, batch.schema) as writer:
        writer.write_batch(batch)


def load(kind: type[RecordT], file: Path) -> RecordT:
    """The record stays readable if its file is removed, and holds no descriptor."""
    with pa.memory_map(str(file)) as source:
        batch = pa.ipc.open_file(source).get_batch(0)
    shapes = (json.loads(field.metadata[b"shape"]) for field in batch.schema)
    record: RecordT = _rebuild(kind, zip((column.values for column in batch.columns), shapes, strict=True))
    return record


def _flatten(value: Any) -> Iterator[tuple[pa.Array, tuple[int, ...]]]:
    if is_dataclass(value):
        for field in fields(value):
            yield from _flatten(getattr(value, field.name))
    elif isinstance(value, csr_array):
        for part in (value.data, value.indices, value.indptr):
            yield pa.array(part), value.shape
    elif isinstance(value, pa.Array):
        yield value, ()
    else:
        yield pa.array(np.ravel(value)), np.shape(value)


def _rebuild(kind: Any, stored: Iterator[tuple[pa.Array, list[int]]]) -> Any:
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(*(_rebuild(field.type, stored) for field in fields(kind)))
    values, shape = next(stored)
    if kind is csr_array:
        parts = (values, next(stored)[0], next(stored)[0])
        return csr_array(tuple(part.to_numpy() for part in parts), tuple(shape))
    return values if kind is pa.Array else values.to_numpy().reshape(shape)
