"""Writes the files that hold removed documents again. Such a row keeps its place and its ID."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import is_among
from labelplan.loadfiles.rows import Mask
from labelplan_worker.pipelines.part_files import rewrite
from labelplan_worker.runtime.attempt import Attempt

_KEPT = ("id", "replaces")
_BLANKS = {"text": "", "text_length": 0, "text_hash": NO_TEXT, "content_hash": 0}
"""Every other column becomes null."""


def every_row_of(snapshot: Snapshot, ids: pa.Array) -> Rows:
    """Returns the documents' stored rows, those that were replaced included."""
    return np.flatnonzero(is_among(snapshot.stored_column("id", np.arange(snapshot.stored_count)), ids))


def blank_files(job: Attempt, snapshot: Snapshot, stored: Rows) -> dict[str, str]:
    """Returns the new path for each old one."""
    progress = job.stage("rewriting")
    is_removed = np.bincount(stored, minlength=snapshot.stored_count) > 0
    marks = {file.path: is_removed[file.first_row :][: file.row_count] for file in snapshot.files}
    holding = [path for path in marks if marks[path].any()]
    moves = {}
    for number, path in enumerate(holding):
        progress(number, len(holding))
        target = job.outputs / f"part-{number:05d}.parquet"
        rewrite([snapshot.file(path)], target, partial(_blank, marks[path]))
        moves[path] = job.stored_path(target)
    return moves


def _blank(is_removed: Mask, table: pa.Table, first: int) -> pa.Table:
    here = pa.array(is_removed[first : first + len(table)])
    columns = [
        cells if name in _KEPT else pc.if_else(here, pa.scalar(_BLANKS.get(name), cells.type), cells)
        for name, cells in zip(table.column_names, table.columns, strict=True)
    ]
    return pa.table(columns, schema=table.schema)
