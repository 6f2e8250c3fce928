"""The probability sample from which a forecast takes its rates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.corpora.removed import removed_ids
from labelplan.features.labels.codes import Code, Labels
from labelplan.features.labels.ledger import current_labels, labels_at_time
from labelplan.features.reviews.controls import control_ids, control_samples
from labelplan.features.samples.frames import frame_of
from labelplan.features.scores.lookup import scores_from
from labelplan.features.scores.service import check_rankable
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Draw, Sample
from labelplan.tables.scores import ScoreSet

# The share of the unread documents that may lie outside the sample's population.
_MOST_UNCOVERED = 0.05
_FEWEST_TRAINED = 2


@dataclass(frozen=True)
class Basis:
    labels: Labels
    sample: Sample
    relevant: NDArray[np.bool_]
    """It has one value for each of the sample's IDs."""
    uncovered: int
    platform_scores: ScoreSet | None
    """They are used only with a control set, since the platform may have trained on any other sample."""
    platform_scores_id: str | None
    """It names the review's platform scores, whether or not they are used."""


def basis_of(db: Session, blobs: Blobs, corpus: Corpus, review: Review, sample_id: str | None) -> Basis:
    """Refuse, saying what to do, where the review has nothing to forecast from."""
    labels = current_labels(db, review)
    controls = control_samples(db, review)
    theirs = scores_from(db, review, "platform")
    of_corpus = select(Sample).where(Sample.corpus_id == corpus.id).order_by(Sample.size.desc(), Sample.id)
    samples = [each for each in db.scalars(of_corpus) if sample_id in (None, each.id)]
    if theirs:
        samples.sort(key=lambda each: each not in controls)
    sample, uncovered = _first_usable(db, blobs, corpus, labels, samples, named=sample_id is not None)
    used = theirs if sample.id in {each.id for each in controls} else None
    if used is None:
        try:
            _check_model(db, corpus, review, labels)
        except InvalidInput as lack:
            remedy = f" To forecast a platform's scores, name a control set: POST {review.url}/control-sets."
            raise InvalidInput(lack.detail + remedy * bool(theirs)) from None
    elif not review.positive:
        raise InvalidInput("No document is coded relevant yet. Review a batch, then ask again.")
    relevant = labels.codes_of(sample.ids) == Code.POSITIVE
    return Basis(labels, sample, relevant, uncovered, used, theirs.id if theirs else None)


def _first_usable(
    db: Session, blobs: Blobs, corpus: Corpus, labels: Labels, samples: list[Sample], *, named: bool
) -> tuple[Sample, int]:
    draw = f"Draw one from the whole corpus with POST /v1/corpora/{corpus.id}/samples, and label all of it."
    unread, faults = corpus.document_count - len(labels), []
    for drawn in samples:
        removed = removed_ids(db, corpus.id, drawn.corpus_version)
        sample = _without(drawn, removed) if removed else drawn
        if not sample.size:
            continue
        uncovered = 0
        if removed or sample.population_size < corpus.document_count:
            frame = [each for each in frame_of(blobs, sample).ids if each not in removed]
            uncovered = unread - _unlabeled(labels, frame)
        missing = _unlabeled(labels, sample.ids)
        if uncovered > _MOST_UNCOVERED * unread:
            fault = f"was drawn from a population without {uncovered:,} of the {unread:,} unread documents"
            faults.append((np.inf, f"Sample {sample.id} {fault}. {draw}"))
        elif missing:
            fault = f"has no label yet for {missing:,} of its {sample.size:,} documents"
            faults.append((missing, f"Sample {sample.id} {fault}. Label them, then ask again."))
        else:
            return sample, uncovered
    nearest = min(faults)[1] if faults else draw
    need = "A forecast needs a fully labelled random sample, because labels from ranked batches are biased."
    raise InvalidInput(f"{'sample_id:' if named else need} {nearest}")


def _without(sample: Sample, removed: set[str]) -> Sample:
    """What is left of a random sample is one of the documents that are left. This copy is never stored."""
    kept = [place for place, each in enumerate(sample.ids) if each not in removed]
    columns = {column.key: getattr(sample, column.key) for column in Sample.__table__.columns}
    left = {name: [columns[name][place] for place in kept] for name in ("ids", "stratum_of")}
    return Sample(**columns | left | {"size": len(kept)})


def since_draw(db: Session, blobs: Blobs, review: Review, basis: Basis) -> tuple[NDArray[np.bool_], int]:
    """Which sampled documents had no label at the draw, and the relevant ones found in its population since.

    An extension counts as drawn with the sample that it extends.
    """
    sample = basis.sample
    of_chain = (Draw.corpus_id == sample.corpus_id) & (Draw.seed == sample.seed)
    drawn_at = db.execute(select(func.min(Draw.created_at)).where(of_chain)).scalar_one()
    before = labels_at_time(db, review, drawn_at)
    population = pa.array(frame_of(blobs, sample).ids, pa.string())
    found = basis.labels.codes_of(population)[before.codes_of(population) == Code.UNCODED] == Code.POSITIVE
    return before.codes_of(sample.ids) == Code.UNCODED, int(found.sum())


def _unlabeled(labels: Labels, ids: list[str]) -> int:
    return int((labels.codes_of(ids) == Code.UNCODED).sum())


def _check_model(db: Session, corpus: Corpus, review: Review, labels: Labels) -> None:
    check_rankable(corpus)
    trained = review.positive - int((labels.codes_of(control_ids(db, review)) == Code.POSITIVE).sum())
    if trained < _FEWEST_TRAINED:
        raise InvalidInput(
            f"A forecast needs a model, and so at least {_FEWEST_TRAINED} documents coded relevant outside "
            f"the control sets; it has {trained}. Review a batch from POST {review.url}/batches first."
        )
