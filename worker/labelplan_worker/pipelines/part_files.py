"""Moves stored rows into new files. Their numbers stay, so every version reads as it did."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from sqlalchemy import update
from sqlalchemy.orm import Session

from labelplan.core.discards import discard
from labelplan.features.corpora.parts import column_type, joined
from labelplan.tables.corpora import Part
from labelplan_worker.pipelines.importing.part_writer import create_part_file

_GROUP_BYTES = 4 * 2**20


def rewrite(
    sources: Sequence[Path], target: Path, edit: Callable[[pa.Table, int], pa.Table] | None = None
) -> None:
    """Writes the files' rows as one file, with every column that any has. Small row groups are joined.

    `edit` is given each row group and the number of its first row, and returns what to write.
    """
    with ExitStack() as stack:
        files = [stack.enter_context(pq.ParquetFile(source)) for source in sources]
        names = dict.fromkeys(name for file in files for name in file.schema_arrow.names)
        schema = pa.schema([(name, column_type(name)) for name in names])
        writer = stack.enter_context(create_part_file(target, schema))
        written = 0
        groups = (
            file.read_row_group(index, use_threads=False)
            for file in files
            for index in range(file.num_row_groups)
        )
        for group in joined(groups, _GROUP_BYTES):
            table = pa.concat_tables([schema.empty_table(), group], promote_options="permissive")
            writer.write_table(edit(table, written) if edit else table)
            written += len(table)


def repoint(db: Session, corpus_id: str, old: Sequence[str], new: str) -> None:
    """Has the parts of the `old` files name the `new` one, and gives the old ones up."""
    moved = update(Part).where(Part.corpus_id == corpus_id, Part.path.in_(old)).values(path=new)
    db.execute(moved.execution_options(synchronize_session=False))
    discard(db, corpus_id, old)
