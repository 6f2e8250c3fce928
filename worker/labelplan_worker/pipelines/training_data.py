"""A corpus's ranking features through its cache, and the labels that a review's model may learn from."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.labels.ledger import current_labels
from labelplan.features.reviews.controls import control_ids
from labelplan.tables.reviews import Review
from labelplan_worker.ml.features import Features, Progress, Rows, Vectors
from labelplan_worker.ml.ranking.config import DIGEST
from labelplan_worker.ml.ranking.featurizer import FIT_DOCUMENTS, Featurizer, join_supplied
from labelplan_worker.ml.ranking.model import Model
from labelplan_worker.ml.ranking.store import Store, write_store
from labelplan_worker.ml.ranking.threads import map_ahead
from labelplan_worker.ml.text.terms import MAX_CHARACTERS
from labelplan_worker.pipelines.eviction import cached_recent
from labelplan_worker.runtime.attempt import Attempt

_VERSIONS_KEPT = 2
_BATCH_ROWS = 1000
_OPENING_CHARACTERS = 10_000


def training_set(db: Session, review: Review, snapshot: Snapshot) -> tuple[Rows, NDArray[np.bool_]]:
    """Rows in the order of their first labels, and which are relevant. No neutral, and no control set."""
    labels = current_labels(db, review)
    held_out = is_among(labels.ids, pa.array(control_ids(db, review), pa.string()))
    labels = labels.keep((labels.codes != Code.NEUTRAL) & ~held_out)
    rows = snapshot.find(labels.ids.to_pylist())
    return rows[rows >= 0], labels.codes[rows >= 0] == Code.POSITIVE


def ranking_features(job: Attempt, snapshot: Snapshot) -> Store:
    """Built once for each version of a corpus, in two passes over its texts, and shared by its reviews."""
    name = f"ranking/{__version__}-{DIGEST}-{snapshot.version}"
    return Store(cached_recent(job, name, lambda folder: _build(job, snapshot, folder), _VERSIONS_KEPT))


def query_likeness(store: Store, query: str) -> Vectors:
    """For each row; 0 where it shares no term with the query."""
    terms = Featurizer.load(store.folder / "featurizer.npz").transform([query]).terms
    assert terms is not None
    return Model(np.zeros(store.dimensions, np.float32), terms.sum(0), 0).score_all(store)


def _build(job: Attempt, snapshot: Snapshot, folder: Path) -> None:
    keys = snapshot.text_hashes
    texts = (text for batch in _batches(snapshot, job.stage("counting words")) for text in batch)
    featurizer = Featurizer.fit(texts, len(snapshot), _openings(snapshot, _lowest_distinct(keys)))
    featurizer.save(folder / "featurizer.npz")
    batches = map_ahead(featurizer.transform, _batches(snapshot, job.stage("weighing words")))
    if (has_vector := snapshot.has_vector()).any():
        keys = np.where((keys == NO_TEXT) & has_vector, snapshot.column("content_hash").to_numpy(), keys)
        centre = snapshot.vectors(_lowest_distinct(keys * has_vector, 2000)).mean(0)
        batches = _with_vectors(batches, snapshot, has_vector, centre)
    write_store(folder, batches, keys)


def _lowest_distinct(keys: NDArray[np.uint64], count: int = FIT_DOCUMENTS) -> Rows:
    """A sample that no order of the rows changes."""
    distinct, firsts = np.unique(keys, return_index=True)
    return np.asarray(firsts[distinct != NO_TEXT][:count])


def _openings(snapshot: Snapshot, rows: Rows) -> list[str]:
    """Cut as they are read, since whole texts could fill the memory."""
    tables = snapshot.scan(["text"], np.sort(rows))
    texts = [text[:_OPENING_CHARACTERS] for table in tables for text in _texts(table["text"])]
    return [texts[index] for index in np.argsort(np.argsort(rows))]


def _batches(snapshot: Snapshot, progress: Progress) -> Iterator[list[str]]:
    done = 0
    for table in snapshot.scan(["text"]):
        for start in range(0, len(table), _BATCH_ROWS):
            progress(done + start, len(snapshot))
            yield _texts(table["text"][start : start + _BATCH_ROWS])
        done += len(table)


def _texts(column: pa.Array) -> list[str]:
    return [text[:MAX_CHARACTERS] for text in pc.fill_null(column, "").to_pylist()]


def _with_vectors(
    batches: Iterator[Features],
    snapshot: Snapshot,
    has_vector: NDArray[np.bool_],
    centre: NDArray[np.float32],
) -> Iterator[Features]:
    done = 0
    for batch in batches:
        indices = np.flatnonzero(has_vector[done : done + len(batch)])
        vectors = np.zeros((len(batch), len(centre)), np.float32)
        if len(indices):
            vectors[indices] = snapshot.vectors(done + indices) - centre
        done += len(batch)
        yield join_supplied(batch, vectors)
