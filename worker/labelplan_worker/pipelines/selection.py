"""The rules that hold for every selector: hashed order, no copies or empties, and the candidate pool."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.catalog import METHODS
from labelplan.kit.hashing import hashed_order
from labelplan_worker.ml import selectors
from labelplan_worker.ml.features import Rows, Task
from labelplan_worker.pipelines.representation import Represented, represent
from labelplan_worker.runtime.attempt import Attempt

Hashes = NDArray[np.uint64]

MAX_LABELED = 20_000
"""Of more labelled documents than this, a hashed sample stands for what is covered already."""


@dataclass(frozen=True)
class Recipe:
    size: int
    seed: int
    method: str = "coverage"
    representation: str | None = "lsa"
    dimensions: int | None = None


@dataclass(frozen=True)
class Pool:
    """What a selector saw, and what it picked."""

    rows: Rows
    """Candidates, then labelled documents."""
    represented: Represented
    task: Task
    picked: Rows
    """Indices into `rows`."""
    drawn: Rows
    """A uniform draw of the open rows, in hashed order. Its distinct texts are the candidates."""
    indices: Rows
    """For each drawn row, the index into `rows` of its text, or -1."""
    open_count: int


@dataclass(frozen=True)
class Picks:
    rows: Rows
    """Exactly `size` rows of the snapshot, in pick order."""
    pool: Pool | None = None
    """None if no selector was needed."""


def pick(job: Attempt, snapshot: Snapshot, population: Rows, labeled: Rows, recipe: Recipe) -> Picks:
    job.stage("drawing candidates")
    labeled = _shuffled(snapshot, np.unique(labeled), recipe.seed)
    open_rows = _shuffled(snapshot, population[np.isin(population, labeled, invert=True)], recipe.seed)
    if recipe.method == "random" or recipe.representation is None:
        return Picks(open_rows[: recipe.size])
    hashes, usable = _identities(snapshot, open_rows, recipe.representation)
    labeled = labeled[usable[labeled]]
    originals = _originals(open_rows, labeled, np.where(usable, hashes, NO_TEXT))
    is_distinct = usable[open_rows] & (originals == open_rows)
    distinct = open_rows[is_distinct]
    size = min(recipe.size, len(distinct))
    fillers = _fillers(open_rows[~is_distinct], np.append(labeled, distinct), hashes)[: recipe.size - size]
    if not size:
        return Picks(fillers)

    count = METHODS[recipe.method].looks_at(len(distinct), size)
    rows = np.append(distinct[:count], labeled[:MAX_LABELED])
    represented = represent(job, snapshot, rows, recipe.representation, recipe.dimensions)
    task = Task(size, recipe.seed, np.arange(count, len(rows)), job.device, job.stage("selecting"))
    picked = selectors.select(recipe.method, represented.features, task)

    is_drawn = is_distinct.cumsum() <= count
    indices = pc.index_in(originals[is_drawn], pa.array(rows)).fill_null(-1).to_numpy()
    pool = Pool(rows, represented, task, picked, open_rows[is_drawn], indices, len(open_rows))
    return Picks(np.append(rows[picked], fillers), pool)


def _shuffled(snapshot: Snapshot, rows: Rows, seed: int) -> Rows:
    """With a prefix of its own, so that a selection and a sample of one seed are unrelated."""
    return rows[hashed_order(snapshot.ids_at(rows), f"selection:{seed}")]


def _identities(snapshot: Snapshot, open_rows: Rows, representation: str) -> tuple[Hashes, NDArray[np.bool_]]:
    """What tells copies apart, and which rows a selector can use.

    Among documents that mostly have text, one without is empty, whatever vector a model made of nothing.
    Otherwise they came as vectors alone, and a copy is one with the same vector.
    """
    hashes = snapshot.text_hashes.copy()
    if representation != "supplied":
        return hashes, hashes != NO_TEXT
    has_vector = snapshot.has_vector()
    if (hashes[open_rows] == NO_TEXT).mean() >= 0.5:
        alone = np.flatnonzero(has_vector & (hashes == NO_TEXT))
        blocks = (table["vector"].combine_chunks() for table in snapshot.scan(["vector"], alone))
        vectors = (row for block in blocks for row in block.flatten().to_numpy().reshape(len(block), -1))
        hashes[alone] = np.fromiter(map(xxh3_64_intdigest, vectors), np.uint64, len(alone))
    return hashes, has_vector & (hashes != NO_TEXT)


def _originals(rows: Rows, earlier: Rows, hashes: Hashes) -> Rows:
    """For each row, the first with its hash among `earlier` and `rows`. Empty documents are no copies."""
    both = np.append(earlier, rows)
    _, first, inverse = np.unique(hashes[both], return_index=True, return_inverse=True)
    return np.where(hashes[rows] == NO_TEXT, rows, both[first[inverse[len(earlier) :]]])


def _fillers(rows: Rows, taken: Rows, hashes: Hashes) -> Rows:
    """New texts that lack a vector, then copies, which can at least be read, then empties."""
    return rows[np.lexsort((_originals(rows, taken, hashes) != rows, hashes[rows] == NO_TEXT))]
