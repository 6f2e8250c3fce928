"""Joins the small files at the end of a corpus, since a reader pays for each column of each file."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow.parquet as pq

from labelplan.features.corpora.snapshot import Snapshot
from labelplan_worker.pipelines.importing.part_writer import PART_BYTES
from labelplan_worker.pipelines.part_files import rewrite
from labelplan_worker.runtime.attempt import Attempt

_FEWEST_JOINED = 4
_SMALL_BYTES = PART_BYTES // 4
_LEAST_BYTES = 2**18
"""A smaller file takes about as long to open and write as one of this size."""


def compact(job: Attempt, snapshot: Snapshot, written: list[Path]) -> tuple[list[str], str] | None:
    """Returns the paths of the files that were joined and of the new one, if it was worth it."""
    paths = [*(file.path for file in snapshot.files), *map(job.stored_path, written)]
    count = _count_to_join(map(snapshot.file, reversed(paths)))
    if not count:
        return None
    job.stage("compacting")
    target = job.outputs / "joined.parquet"
    rewrite([snapshot.file(path) for path in paths[-count:]], target)
    return paths[-count:], job.stored_path(target)


def _count_to_join(newest_first: Iterable[Path]) -> int:
    """Returns how many of the newest files should become one, or 0.

    A file is written again only with at least as much newer data. So a row is copied, and files remain, a
    number of times that grows with the logarithm of the number of imports.
    """
    count = total = 0
    for number, file in enumerate(newest_first, 1):
        size = max(_unpacked_size(file), _LEAST_BYTES)
        if size > _SMALL_BYTES or total + size > PART_BYTES:
            break
        if size <= total:
            count = number
        total += size
    return count if count >= _FEWEST_JOINED else 0


def _unpacked_size(file: Path) -> int:
    metadata = pq.read_metadata(file)
    return sum(metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
