"""A corpus's ranking features on disk. They are mapped, and only one block at a time stays in memory."""

import mmap
import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Features, Rows

_TYPES: dict[str, Any] = {"vectors": np.float32, "values": np.float32, "columns": np.int32, "sizes": np.int32}
_BLOCK_ROWS = 16_384


def write_store(folder: Path, batches: Iterable[Features], keys: NDArray[np.uint64]) -> None:
    """`keys` are equal for copies, 0 for a document with nothing to rank by, and else as good as random."""
    frequencies = None
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in _TYPES}
        for batch in batches:
            assert batch.terms is not None
            arrays = (batch.vectors, batch.terms.data, batch.terms.indices, np.diff(batch.terms.indptr))
            for (name, kind), array in zip(_TYPES.items(), arrays, strict=True):
                files[name].write(np.ascontiguousarray(array, kind).data)
            if frequencies is None:
                frequencies = np.zeros(batch.terms.shape[1], np.int32)
            np.add.at(frequencies, batch.terms.indices, np.int32(1))
    assert frequencies is not None
    distinct, firsts = np.unique(keys, return_index=True)
    for name, kept in (("keys", keys), ("shuffled", firsts[distinct != 0]), ("frequencies", frequencies)):
        np.save(folder / f"{name}.npy", kept)


class Store:
    """Stays readable if its folder is removed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.keys: NDArray[np.uint64] = np.load(folder / "keys.npy")
        self.shuffled: Rows = np.load(folder / "shuffled.npy")
        """Rows of distinct content, in a random order that depends on content alone."""
        self.frequencies: NDArray[np.int32] = np.load(folder / "frequencies.npy")
        """The document frequency of each term."""
        self._files: dict[str, int] = {}
        self._maps: list[mmap.mmap] = []
        vectors, self._values, self._columns, sizes = map(self._map, _TYPES)
        self.vectors = vectors.reshape(len(self), -1)
        self.dimensions: int = self.vectors.shape[1]
        self._bounds = np.append(0, np.cumsum(sizes, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, rows: Rows) -> Features:
        starts, ends = self._bounds[rows], self._bounds[rows + 1]
        values, columns = (self._read(name, starts, ends) for name in ("values", "columns"))
        terms = self._terms(values, columns, np.append(0, np.cumsum(ends - starts)))
        return Features(self.vectors[rows], terms)

    def blocks(self) -> Iterator[Features]:
        """All rows in order, uncopied."""
        for start in range(0, len(self), _BLOCK_ROWS):
            bounds = self._bounds[start : start + _BLOCK_ROWS + 1]
            span = slice(bounds[0], bounds[-1])
            terms = self._terms(self._values[span], self._columns[span], bounds - bounds[0])
            yield Features(self.vectors[start : start + _BLOCK_ROWS], terms)
            if len(self) > _BLOCK_ROWS:
                for each in self._maps:
                    each.madvise(mmap.MADV_DONTNEED)

    def _read(self, name: str, starts: Rows, ends: Rows) -> NDArray[Any]:
        """Not through the map, where scattered rows would bring most of the file into memory."""
        file, width = self._files[name], np.dtype(_TYPES[name]).itemsize
        spans = zip(((ends - starts) * width).tolist(), (starts * width).tolist(), strict=True)
        return np.frombuffer(bytearray().join(os.pread(file, *span) for span in spans), _TYPES[name])

    def _terms(self, values: NDArray[Any], columns: NDArray[Any], bounds: Rows) -> csr_array:
        # The constructor would copy a small view of a large array.
        terms = csr_array((len(bounds) - 1, len(self.frequencies)), dtype=np.float32)
        terms.data, terms.indices, terms.indptr = values, columns, bounds.astype(np.int32)
        return terms

    def _map(self, name: str) -> NDArray[Any]:
        file = self._files[name] = os.open(self.folder / name, os.O_RDONLY)
        weakref.finalize(self, os.close, file)
        if not os.fstat(file).st_size:
            return np.empty(0, _TYPES[name])
        self._maps.append(mmap.mmap(file, 0, access=mmap.ACCESS_READ))
        return np.frombuffer(self._maps[-1], _TYPES[name])
