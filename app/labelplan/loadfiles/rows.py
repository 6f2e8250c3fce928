"""What every format's reader gives: a table of string columns, in batches of bounded size."""

import datetime
import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from labelplan.loadfiles.faults import Faults
from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.options import TableOptions

Mask = NDArray[np.bool_]
_BATCH_CELLS = 500_000


@dataclass(frozen=True)
class Rows:
    numbers: NDArray[np.int64]
    """As the user sees them: a spreadsheet's row, a line of JSON Lines, a position in a JSON list."""
    columns: dict[str, pa.Array]
    """Strings without nulls."""

    def __len__(self) -> int:
        return len(self.numbers)

    def keep(self, mask: Mask) -> "Rows":
        if mask.all():
            return self
        return Rows(self.numbers[mask], {name: cells.filter(mask) for name, cells in self.columns.items()})


@dataclass(frozen=True)
class ReadContext:
    """What a format's reader is told."""

    options: TableOptions
    id_keys: Collection[str]
    faults: Faults


@dataclass(frozen=True)
class Reader:
    columns: list[str]
    read: Callable[[Collection[str]], Iterator[Rows]]
    """Takes the names of the columns that hold running text, whose outer spaces are kept."""
    describe: Callable[[], dict[str, Any]]
    """How the file was read, under the names of the options."""


def as_mask(flags: pa.Array) -> Mask:
    mask: Mask = flags.to_numpy(zero_copy_only=False)
    return mask


def is_blank(cells: pa.Array) -> Mask:
    return as_mask(pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells)))


def spell(value: object) -> str:
    """A typed cell as a person would write it: 12 and not 12.0, ISO dates, `a; b`, and objects as JSON."""
    match value:
        case str():
            return value
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if math.isnan(value):
            return ""
        case float() if value.is_integer() and abs(value) <= 2**53:
            return str(int(value))
        case datetime.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case [float(), *_] if len(value) > 16:
            return orjson.dumps(value, default=str).decode()
        case bytes():
            return value.decode()
        case list() if not any(isinstance(item, dict | tuple) for item in value):
            return "; ".join(map(spell, value))
        case list() | dict() | tuple():
            return json.dumps(value, ensure_ascii=False, default=spell)
    return str(value)


def to_batches(records: Iterable[tuple[int, Mapping[str, str]]], columns: Sequence[str]) -> Iterator[Rows]:
    """Turns numbered records into batches."""
    batch: list[tuple[int, Mapping[str, str]]] = []
    size = 0

    def rows() -> Rows:
        cells = {name: pa.array([r.get(name, "") for _, r in batch], pa.string()) for name in columns}
        return Rows(np.array([number for number, _ in batch], np.int64), cells)

    for number, record in records:
        batch.append((number, record))
        size += sum(map(len, record.values())) + 100
        if size >= BATCH_BYTES or len(batch) * len(columns) >= _BATCH_CELLS:
            yield rows()
            batch, size = [], 0
    if batch:
        yield rows()
