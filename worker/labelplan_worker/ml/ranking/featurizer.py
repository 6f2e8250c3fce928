"""Texts as the features that the review's model learns from."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from labelplan_worker.ml.features import Features, Vectors
from labelplan_worker.ml.linalg import Axes, principal_axes, unit_rows
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.counting import count_views
from labelplan_worker.ml.ranking.layout import count_layouts
from labelplan_worker.ml.ranking.threads import map_ahead
from labelplan_worker.ml.ranking.vocabulary import Tally, Vocabulary
from labelplan_worker.ml.text.terms import TfIdf, document_frequencies, small_batches

FIT_DOCUMENTS = 20_000
"""Topics and layouts are learnt from a sample of this many."""
_TOPIC_TERMS = 50_000


@dataclass(frozen=True)
class Featurizer:
    vocabularies: tuple[Vocabulary, ...]
    topics: Axes
    layout_weights: TfIdf
    layouts: Axes

    @classmethod
    def fit(cls, texts: Iterable[str], documents: int, sample: Sequence[str]) -> "Featurizer":
        """Make one pass over all the `documents` texts, in bounded memory."""
        bits = int(np.clip((500 * documents).bit_length(), 18, 24))
        tallies = [Tally(bits) for _ in range(3)]
        for views in map_ahead(lambda batch: count_views(batch, bits), small_batches(texts)):
            for tally, counts in zip(tallies, views, strict=True):
                tally.add(counts)
        vocabularies = tuple(
            tally.vocabulary(documents, min_df=min_df)
            for tally, min_df in zip(tallies, (1, 2, 1), strict=True)
        )
        batches = list(small_batches(sample or [""]))
        stems = _stack(vocabularies[0].weigh(count_views(batch, bits)[0]) for batch in batches)
        layouts = _stack(count_layouts(batch) for batch in batches)
        weights = TfIdf.fit(document_frequencies(layouts), len(sample))
        topics = principal_axes(stems[:, :_TOPIC_TERMS], CONFIG.topics)
        return cls(vocabularies, topics, weights, principal_axes(weights.weigh(layouts), CONFIG.layouts))

    def transform(self, texts: Iterable[str]) -> Features:
        batches = [self._transform_batch(batch) for batch in small_batches(texts)]
        return Features(np.vstack([each.vectors for each in batches]), _stack(each.terms for each in batches))

    def save(self, file: Path) -> None:
        parts: list[Any] = [*self.vocabularies, self.topics, self.layout_weights, self.layouts]
        arrays: dict[str, Any] = {
            f"{number}.{name}": value
            for number, part in enumerate(parts)
            for name, value in asdict(part).items()
        }
        np.savez(file, **arrays)

    @classmethod
    def load(cls, file: Path) -> "Featurizer":
        parts: list[dict[str, Any]] = [{} for _ in range(6)]
        with np.load(file) as stored:
            for key, value in stored.items():
                number, name = key.split(".")
                parts[int(number)][name] = value if value.ndim else value.item()
        vocabularies = tuple(Vocabulary(**part) for part in parts[:3])
        return cls(vocabularies, Axes(**parts[3]), TfIdf(**parts[4]), Axes(**parts[5]))

    def _transform_batch(self, texts: list[str]) -> Features:
        views = count_views(texts, self.vocabularies[0].bits)
        terms = [each.weigh(counts) for each, counts in zip(self.vocabularies, views, strict=True)]
        topics = unit_rows(self.topics.project(terms[0]))
        layouts = self.layouts.project(self.layout_weights.weigh(count_layouts(texts)))
        for view, share in zip(terms, CONFIG.term_shares, strict=True):
            view.data *= share**0.5
        return Features(
            np.hstack([topics * CONFIG.topic_share**0.5, layouts * CONFIG.layout_share**0.5]),
            hstack(terms, format="csr"),
        )


def join_supplied(features: Features, vectors: Vectors) -> Features:
    """Add the user's own centred vectors. They stand alone for a document that has no words."""
    assert features.terms is not None
    shares = np.where(np.diff(features.terms.indptr) > 0, CONFIG.supplied_share, 1).astype(np.float32)
    return Features(
        np.hstack([features.vectors, unit_rows(vectors) * shares[:, None] ** 0.5]), features.terms
    )


def _stack(blocks: Iterable[csr_array]) -> csr_array:
    return vstack(list(blocks), format="csr")
