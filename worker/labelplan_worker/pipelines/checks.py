"""Checks: the first-pass labels of a review that are likeliest to be wrong."""

import numpy as np
import pyarrow as pa

from labelplan.errors import Conflict
from labelplan.features.batches.schemas import Basis
from labelplan.features.batches.serving import NOTHING_TO_CHECK
from labelplan.features.labels.codes import Code
from labelplan_worker.ml.features import Rows
from labelplan_worker.ml.ranking.label_errors import Readings, error_chances, out_of_fold_margins
from labelplan_worker.pipelines.batch_strategies import Strategies, Values
from labelplan_worker.pipelines.next_batch import Chosen
from labelplan_worker.pipelines.ranking_features import ranking_features
from labelplan_worker.pipelines.review_state import ReviewState
from labelplan_worker.runtime.attempt import Attempt


def check_batch(job: Attempt, state: ReviewState, size: int, seed: int) -> Chosen:
    """Identical texts coded both ways come first, since one of their labels is wrong."""
    if not len(state.checkable):
        raise Conflict(NOTHING_TO_CHECK)
    chances, basis = chances_of_error(job, state)
    strategies = Strategies(job, state.snapshot, state.taken, state.checkable, size, seed)
    rows = strategies.relevance_sampling(chances + _contradictions(state, chances))
    return Chosen(rows, basis, needs_final=True)


def chances_of_error(job: Attempt, state: ReviewState) -> tuple[Values, Basis]:
    """Returns, for each row that trains, the chance that its label is wrong; NaN for the other rows."""
    rows = state.trained
    scorers = []
    basis: Basis = "labels"
    if state.platform_scores is not None:
        basis = "platform"
        scorers.append(state.platform_scores[rows])
    if state.relevant.any() and (state.corpus.has_text or state.corpus.dimensions):
        basis = "model"
        store = ranking_features(job, state.snapshot, state.review.representation)
        scorers.append(out_of_fold_margins(store, rows, state.relevant, state.weights, job.stage("training")))
    texts = _texts(state)
    scores = np.empty((texts.max() + 1, len(scorers)))
    for column, values in enumerate(scorers):
        # Copies may have different scores from a platform. The highest stands for them.
        scores[:, column] = np.nan
        np.fmax.at(scores[:, column], texts, values)

    # What a reviewer said before a final label replaced it shows how often that reviewer errs.
    present = state.labels
    earlier = state.lines.keep(~state.lines.final).outcome().of(present.ids.take(rows))
    was_checked = present.final[rows] & np.isin(earlier.codes, (Code.POSITIVE, Code.NEGATIVE))
    earlier = earlier.keep(was_checked)
    names = pa.array(np.append(present.reviewers[rows], earlier.reviewers), pa.string())
    readings = Readings(
        texts=np.append(texts, texts[was_checked]),
        positive=np.append(state.relevant, earlier.codes == Code.POSITIVE),
        final=np.append(present.final[rows], earlier.final),
        reviewers=names.dictionary_encode().indices.to_numpy(),
    )
    chances = np.full(len(state.snapshot), np.nan)
    chances[rows] = error_chances(scores, readings)[: len(rows)]
    return chances, basis


def _texts(state: ReviewState) -> Rows:
    """Numbers the texts of the rows that train. Copies share a number, and each empty text has its own."""
    hashes = state.snapshot.text_hashes[state.trained]
    numbers = np.unique(hashes, return_inverse=True)[1]
    is_empty = hashes == 0
    numbers[is_empty] = numbers.max() + 1 + np.arange(is_empty.sum())
    return np.unique(numbers, return_inverse=True)[1]


def _contradictions(state: ReviewState, chances: Values) -> Values:
    """Marks the doubted side of each text that is coded both ways.

    Unless a final label settles the text, it also marks one copy of the other side's many.
    """
    rows = state.trained
    texts = _texts(state)
    share = np.bincount(texts, state.relevant) / np.bincount(texts)
    is_split = ((share > 0) & (share < 1))[texts]
    is_doubted = is_split & (chances[rows] >= 0.5)
    is_settled = np.bincount(texts, state.labels.final[rows])[texts] > 0
    others = np.flatnonzero(is_split & ~is_doubted & ~is_settled)
    others = others[np.argsort(state.snapshot.ids_at(rows[others]))]
    marks = np.zeros(len(chances))
    marks[rows[is_doubted]] = 1
    marks[rows[others[np.unique(texts[others], return_index=True)[1]]]] = 1
    return marks
