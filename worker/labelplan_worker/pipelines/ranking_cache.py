"""A corpus's rows in blocks, and the cache entries that hold their ranking features.

An entry is named by what it was made from, and never changes. So a new volume, an update or another machine
builds only the entries that it lacks.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from labelplan import __version__
from labelplan.features.corpora.snapshot import Snapshot
from labelplan_worker.ml.features import Rows
from labelplan_worker.ml.ranking import records
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.runtime.attempt import Attempt

RecordT = TypeVar("RecordT")

BLOCK_ROWS = 4096
ALWAYS_REFITTED = 20_000
"""Up to this many documents, the features do not depend on the volumes in which they came."""
REFIT_GROWTH = 1.1


class Blocks:
    """Blocks go by stored rows, so a document that leaves one does not shift the others."""

    def __init__(self, snapshot: Snapshot) -> None:
        numbers = snapshot.stored_rows // BLOCK_ROWS
        self.bounds: list[int] = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(snapshot)]
        self.fitted = _fitted_rows(snapshot)
        """What is fitted comes from so many of the first rows."""

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def rows(self, number: int) -> Rows:
        return np.arange(self.bounds[number], self.bounds[number + 1])

    def names(self, hashes: NDArray[np.uint64], source: str = "") -> list[str]:
        return [name_of(block, source) for block in np.split(hashes, self.bounds[1:-1])]


class Entries:
    """A folder of the cache, with one record an entry. Those that `names` leave out are stale."""

    def __init__(self, job: Attempt, folder: str, names: list[str]) -> None:
        self._job = job
        self.folder = f"ranking-{folder}"
        self.names = names

    def missing(self) -> list[int]:
        present = self._present()
        return [number for number, name in enumerate(self.names) if name not in present]

    def get(
        self, number: int, kind: type[RecordT], build: Callable[[], RecordT], shared: bool = False
    ) -> RecordT:
        """An entry that another job has evicted meanwhile is built again."""
        name = f"{self.folder}/{self.names[number]}"
        entry = self._job.cached(name, lambda new: records.save(build(), new / "record"), shared=shared)
        return records.load(kind, entry / "record")

    def evict_stale(self) -> None:
        for name in set(self._present()).difference(self.names):
            # Another worker may be evicting at the same time.
            with suppress(FileNotFoundError):
                (self._job.cache / self.folder / name).rename(self._job.scratch / f"{self.folder}-{name}")

    def _present(self) -> Collection[str]:
        return {entry.name for entry in (self._job.cache / self.folder).glob("*")}


def name_of(hashes: NDArray[np.uint64], source: str = "") -> str:
    return xxh3_128_hexdigest(f"{__version__} {CONFIG} {source}".encode() + hashes.tobytes())


def _fitted_rows(snapshot: Snapshot) -> int:
    """Replay the corpus's growth to its last refit, so that the result does not depend on what is cached."""
    ends = {part.version: part.first_row + part.row_count for part in snapshot.parts}
    fitted = 0
    for size in np.searchsorted(snapshot.stored_rows, list(ends.values())).tolist():
        if size > REFIT_GROWTH * fitted:
            fitted = size
    return fitted if len(snapshot) > ALWAYS_REFITTED else len(snapshot)
