"""The vectors that join a ranking's words: those that came with the documents, or an encoder's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.selections.catalog import model_of
from labelplan.tables.corpora import Corpus
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.linalg import unit_rows
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.featurizer import Halves
from labelplan_worker.ml.ranking.shards import Keys, lowest_distinct
from labelplan_worker.pipelines.embeddings import embed, load_encoder
from labelplan_worker.pipelines.ranking_cache import Blocks, Entries, name_of
from labelplan_worker.runtime.attempt import Attempt

_CENTRE_SAMPLE = 2000
_BLOCKS_HELD = 16


@dataclass(frozen=True)
class _Joined:
    keys: Keys
    vectors: Halves


def joined_vectors(
    job: Attempt, snapshot: Snapshot, blocks: Blocks, representation: str | None
) -> tuple[Keys, Callable[[int], Halves]]:
    """Return the rows' keys and a function that gives a block's vectors."""
    model = model_of(job.settings, representation or "supplied")
    with job.read() as db:
        has_supplied = db.get_one(Corpus, job.corpus_id).dimensions is not None
    if model or (has_supplied and representation != "lsa"):
        source = _Source(job, snapshot, blocks, representation or "supplied", model)
        source.build_missing()
        keys = np.concatenate([source.get(number).keys for number in range(len(blocks))])
        return keys, lambda number: source.get(number).vectors
    return snapshot.text_hashes, lambda number: np.empty((len(blocks.rows(number)), 0), np.float16)


class _Source:
    def __init__(
        self, job: Attempt, snapshot: Snapshot, blocks: Blocks, name: str, model: str | None
    ) -> None:
        self._job, self._snapshot, self._blocks, self._model = job, snapshot, blocks, model
        if model:
            job.stage("loading the model")
            encoder = load_encoder(model, job.device)
            origin = f"{model} {encoder.revision} {encoder.settings}"
            self._hashes = snapshot.text_hashes
        else:
            origin = name
            self._hashes = snapshot.column("content_hash").to_numpy()
        fit = name_of(self._hashes[: blocks.fitted], origin)
        self._entries = Entries(job, name, blocks.names(self._hashes, fit))

    def get(self, number: int) -> _Joined:
        return self._entries.get(number, _Joined, lambda: self._join(self._blocks.rows(number)))

    def build_missing(self) -> None:
        """Several blocks are embedded at once, so that there is enough for the workers to share."""
        if missing := self._entries.missing():
            self._entries.evict_stale()
        for start in range(0, len(missing), _BLOCKS_HELD):
            self._job.stage("joining vectors")(start, len(missing))
            numbers = missing[start : start + _BLOCKS_HELD]
            rows = [self._blocks.rows(number) for number in numbers]
            joined = self._join(np.concatenate(rows))
            cuts = np.cumsum([len(each) for each in rows])[:-1]
            parts = zip(numbers, np.split(joined.keys, cuts), np.split(joined.vectors, cuts), strict=True)
            for number, keys, vectors in parts:
                self._entries.get(number, _Joined, partial(_Joined, keys, vectors))

    def _join(self, rows: Rows) -> _Joined:
        """Vectors are centred. They stand alone for a document that has no text."""
        text_hashes, filled = self._snapshot.text_hashes[rows], self._filled[rows]
        vectors = np.zeros((len(rows), len(self._centre)), np.float16)
        if filled.any():
            shares = np.where(text_hashes[filled] == NO_TEXT, 1, CONFIG.vector_share)
            vectors[filled] = unit_rows(self._vectors(rows[filled]) - self._centre) * np.sqrt(shares)[:, None]
        return _Joined(np.where(filled & (text_hashes == NO_TEXT), self._hashes[rows], text_hashes), vectors)

    @cached_property
    def _filled(self) -> NDArray[np.bool_]:
        return self._snapshot.text_hashes != NO_TEXT if self._model else self._snapshot.has_vector()

    @cached_property
    def _centre(self) -> Vectors:
        keys = self._hashes * self._filled
        rows = lowest_distinct(keys[: self._blocks.fitted], _CENTRE_SAMPLE)
        if len(rows):
            return np.asarray(self._vectors(rows).mean(0))
        # No fitted row has a vector, so any other gives only the width.
        return np.zeros(self._vectors(np.array([self._filled.argmax()])).shape[1], np.float32)

    def _vectors(self, rows: Rows) -> Vectors:
        if self._model:
            return embed(self._job, self._snapshot, rows, self._model).vectors
        return self._snapshot.vectors(rows)
