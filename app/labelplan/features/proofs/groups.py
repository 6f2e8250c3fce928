"""The documents that hold each value of a field."""

import numpy as np
import pyarrow as pa

from labelplan.features.corpora.fields import fold, split_values
from labelplan.features.corpora.snapshot import Rows, Snapshot

MAX_GROUPS = 200


def rows_by_value(snapshot: Snapshot, field: str, rows: Rows) -> dict[str, Rows]:
    """The commonest values first. A cell that lists several is in each group, and a blank one under ""."""
    values, cells = split_values(snapshot.field(field).take(rows).fill_null(""))
    blank = np.flatnonzero(np.bincount(cells, minlength=len(rows)) == 0)
    values = pa.concat_arrays([values, pa.repeat(pa.scalar("", values.type), len(blank))])
    owners = rows[np.append(cells, blank)]
    numbers = fold(values).dictionary_encode().indices.to_numpy()
    order = np.argsort(numbers, kind="stable")
    sizes = np.bincount(numbers)
    starts = sizes.cumsum() - sizes
    groups = {}
    for number in np.argsort(-sizes, kind="stable")[:MAX_GROUPS]:
        places = order[starts[number] : starts[number] + sizes[number]]
        groups[values[places[0]].as_py()] = np.unique(owners[places])
    return groups
