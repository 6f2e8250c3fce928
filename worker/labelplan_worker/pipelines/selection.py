"""The rules that hold for every selector: hashed order, no copies or empties, and the candidate pool."""

from dataclasses import dataclass

import numpy as np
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
    """What a selector saw."""

    rows: Rows
    """Candidates, then labelled documents."""
    represented: Represented
    task: Task
    picked: Rows
    """The selector's answer, as places in the pool."""
    drawn: Rows
    """A uniform draw of the open rows, in hashed order. Its distinct texts are the candidates."""
    places: Rows
    """Where the pool holds each drawn row's text, or -1."""
    open_count: int
    """How many rows were open to picking."""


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
    hashes = snapshot.text_hashes
    usable = hashes != NO_TEXT
    if recipe.representation == "supplied":
        hashes, usable = _with_vectors(snapshot, open_rows)
    labeled = labeled[usable[labeled]]
    originals = _originals(np.concatenate([labeled, open_rows]), np.where(usable, hashes, NO_TEXT))
    originals = originals[len(labeled) :]
    fresh = usable[open_rows] & (originals == open_rows)
    turns, rest = np.flatnonzero(fresh), open_rows[~fresh]
    if len(turns) < recipe.size:
        rest = _best_first(rest, np.concatenate([labeled, open_rows[turns]]), hashes)
    if not len(turns):
        return Picks(rest[: recipe.size])

    size = min(recipe.size, len(turns))
    count = METHODS[recipe.method].looks_at(len(turns), size)
    drawn = open_rows[: np.append(turns, len(open_rows))[count]]
    rows = np.concatenate([open_rows[turns[:count]], labeled[:MAX_LABELED]])
    place_of = np.full(len(snapshot), -1)
    place_of[rows] = np.arange(len(rows))
    places = place_of[originals[: len(drawn)]]

    represented = represent(job, snapshot, rows, recipe.representation, recipe.dimensions)
    task = Task(size, recipe.seed, np.arange(count, len(rows)), job.device, job.stage("selecting"))
    picked = selectors.select(recipe.method, represented.features, task)
    pool = Pool(rows, represented, task, picked, drawn, places, len(open_rows))
    return Picks(np.concatenate([rows[picked], rest[: recipe.size - size]]), pool)


def _shuffled(snapshot: Snapshot, rows: Rows, seed: int) -> Rows:
    """With a prefix of its own, so that a selection and a sample of one seed are unrelated."""
    return rows[hashed_order(snapshot.ids_at(rows), f"selection:{seed}")]


def _with_vectors(snapshot: Snapshot, open_rows: Rows) -> tuple[Hashes, NDArray[np.bool_]]:
    """What tells copies apart, and which rows a selector can use.

    Among documents that mostly have text, one without is empty, whatever vector a model made of nothing.
    Otherwise they came as vectors alone, and a copy is one with the same vector.
    """
    hashes, has_vector = snapshot.text_hashes.copy(), snapshot.has_vector()
    if (hashes[open_rows] == NO_TEXT).mean() >= 0.5:
        alone = np.flatnonzero(has_vector & (hashes == NO_TEXT))
        blocks = (table["vector"].combine_chunks() for table in snapshot.scan(["vector"], alone))
        vectors = (row for block in blocks for row in block.flatten().to_numpy().reshape(len(block), -1))
        hashes[alone] = np.fromiter(map(xxh3_64_intdigest, vectors), np.uint64, len(alone))
    return hashes, has_vector & (hashes != NO_TEXT)


def _originals(rows: Rows, hashes: Hashes) -> Rows:
    """For each row, the first with its hash. Empty documents are no copies."""
    _, first, texts = np.unique(hashes[rows], return_index=True, return_inverse=True)
    return np.where(hashes[rows] == NO_TEXT, rows, rows[first[texts]])


def _best_first(rest: Rows, taken: Rows, hashes: Hashes) -> Rows:
    """New texts that lack a vector, then copies, which can at least be read, then empties."""
    is_copy = _originals(np.concatenate([taken, rest]), hashes)[len(taken) :] != rest
    return rest[np.lexsort((is_copy, hashes[rest] == NO_TEXT))]
