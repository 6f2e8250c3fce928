"""What a batch or a scoring needs to know of a review, read at one ledger position."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labelplan.features.batches import serving
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Labels
from labelplan.features.labels.ledger import read_lines
from labelplan.features.labels.lines import Lines
from labelplan.features.scores import lookup
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.scores import ScoreSet
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.batch_strategies import Values
from labelplan_worker.pipelines.training_data import training_set
from labelplan_worker.runtime.attempt import Attempt

FINAL_WEIGHT = 2.0
"""A final label counts for so many first-pass ones in training."""


@dataclass(frozen=True)
class ReviewState(serving.Servable):
    review: Review
    corpus: Corpus
    snapshot: Snapshot
    handed_out: int
    control_size: int
    platform: ScoreSet | None
    platform_scores: Values | None
    labels: Labels
    """It has a label for each row of the snapshot."""
    lines: Lines
    trained: Rows
    relevant: NDArray[np.bool_]
    """It has a mark for each of `trained`."""

    @property
    def representation(self) -> str:
        """It is the one that the review names, if the corpus has what that needs."""
        named = self.review.representation
        if not self.corpus.has_text:
            return "supplied"
        return named if named and (named != "supplied" or self.corpus.dimensions) else "lsa"

    @property
    def weights(self) -> NDArray[np.float64]:
        """Each of `trained` has one. Their mean is 1, so a review with one tier trains as if it had none."""
        weights = np.where(self.labels.final[self.trained], FINAL_WEIGHT, 1.0)
        return np.asarray(weights * len(weights) / max(weights.sum(), 1))


def read_state(job: Attempt, review_id: str, population: Population | None = None) -> ReviewState:
    with job.read() as db:
        review = db.get_one(Review, review_id)
        corpus = db.get_one(Corpus, job.corpus_id)
        # These come before what they count is read, so that a batch's last step notices any change.
        handed_out = serving.handed_out(db, review)
        control_size = lookup.control_size(db, review)
    snapshot = job.snapshot(corpus.version)
    with job.read() as db:
        lines = read_lines(db, review)
        labels = lines.outcome().of(snapshot.ids)
        rows = serving.servable(db, job.runtime.blobs, review, snapshot, labels, population or Population())
        platform = lookup.scores_from(db, review, "platform")
        platform_scores = lookup.scores_by_row(db, platform, snapshot) if platform else None
        trained, relevant = training_set(db, review, snapshot)
    return ReviewState(
        review=review,
        corpus=corpus,
        snapshot=snapshot,
        handed_out=handed_out,
        control_size=control_size,
        platform=platform,
        platform_scores=platform_scores,
        labels=labels,
        lines=lines,
        trained=trained,
        relevant=relevant,
        **vars(rows),
    )
