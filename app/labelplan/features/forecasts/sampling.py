"""The probability sample from which a forecast takes its rates."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.corpora.snapshot import open_snapshot
from labelplan.features.labels.codes import Code, Labels, is_among
from labelplan.features.labels.ledger import current_labels, labels_at_time
from labelplan.features.reviews.controls import control_ids, control_samples
from labelplan.features.reviews.scopes import rows_in_scope
from labelplan.features.samples.frames import frame_of
from labelplan.features.samples.parts import SamplePart, part_among, whole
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
    """Only those in scope are here."""
    sample: Sample
    part: SamplePart
    """It is what the sample has in scope. Removed documents are not."""
    relevant: NDArray[np.bool_]
    """It has one value for each of the part's IDs."""
    uncovered: int
    platform_scores: ScoreSet | None
    """They are used only with a control set, since the platform may have trained on any other sample."""
    platform_scores_id: str | None
    """It names the review's platform scores, whether or not they are used."""


def basis_of(db: Session, blobs: Blobs, corpus: Corpus, review: Review, sample_id: str | None) -> Basis:
    """Refuse, saying what to do, where the review has nothing to forecast from."""
    snapshot = open_snapshot(db, blobs, corpus.id, corpus.version)
    in_scope = snapshot.ids.take(rows_in_scope(db, review, snapshot))
    labels = current_labels(db, review)
    labels = labels.keep(is_among(labels.ids, in_scope))
    controls = control_samples(db, review)
    theirs = scores_from(db, review, "platform")
    of_corpus = select(Sample).where(Sample.corpus_id == corpus.id).order_by(Sample.size.desc(), Sample.id)
    samples = [each for each in db.scalars(of_corpus) if sample_id in (None, each.id)]
    if theirs:
        samples.sort(key=lambda each: each not in controls)
    sample, part, uncovered = _first_usable(
        blobs, corpus, in_scope, labels, samples, named=sample_id is not None
    )
    used = theirs if sample in controls else None
    if used is None:
        try:
            _check_model(db, corpus, review, labels)
        except InvalidInput as lack:
            remedy = f" To forecast a platform's scores, name a control set: POST {review.url}/control-sets."
            raise InvalidInput(lack.detail + remedy * bool(theirs), **lack.members) from None
    elif not (labels.codes == Code.POSITIVE).any():
        raise InvalidInput("No document is coded relevant yet. Review a batch, then ask again.")
    relevant = labels.codes_of(part.ids) == Code.POSITIVE
    return Basis(labels, sample, part, relevant, uncovered, used, theirs.id if theirs else None)


def _first_usable(
    blobs: Blobs, corpus: Corpus, in_scope: pa.Array, labels: Labels, samples: list[Sample], *, named: bool
) -> tuple[Sample, SamplePart, int]:
    route = f"POST /v1/corpora/{corpus.id}/samples"
    draw = f"Draw one from the whole corpus, or the review's scope, with {route}, and label all of it."
    unread, faults = len(in_scope) - len(labels), []
    for sample in samples:
        is_whole = sample.corpus_version == corpus.version and sample.population_size == corpus.document_count
        if is_whole and len(in_scope) == corpus.document_count:
            part = whole(sample)
        else:
            part = part_among(blobs, sample, in_scope)
        if not part.ids:
            continue
        uncovered = 0
        if part.population < len(in_scope):
            covered = part_among(blobs, sample, labels.ids).population
            uncovered = unread - (part.population - covered)
        missing = _unlabeled(labels, part.ids)
        if uncovered > _MOST_UNCOVERED * unread:
            fault = f"was drawn from a population without {uncovered:,} of the {unread:,} unread documents"
            top_up = f'If they are a new volume, send {{"extends": "{sample.id}"}} to {route}.'
            is_old = sample.corpus_version < corpus.version
            faults.append((np.inf, f"Sample {sample.id} {fault}. {top_up if is_old else draw}"))
        elif missing:
            fault = f"has no label yet for {missing:,} of its {len(part.ids):,} documents"
            faults.append((missing, f"Sample {sample.id} {fault}. Label them, then ask again."))
        else:
            return sample, part, uncovered
    unlabeled, nearest = min(faults, default=(np.inf, draw))
    values = {"unlabeled": int(unlabeled)} if np.isfinite(unlabeled) else {}
    need = "A forecast needs a fully labelled random sample, because labels from ranked batches are biased."
    raise InvalidInput(f"{'sample_id:' if named else need} {nearest}", code="sample-needed", values=values)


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
    return before.codes_of(basis.part.ids) == Code.UNCODED, int(found.sum())


def _unlabeled(labels: Labels, ids: list[str]) -> int:
    return int((labels.codes_of(ids) == Code.UNCODED).sum())


def _check_model(db: Session, corpus: Corpus, review: Review, labels: Labels) -> None:
    check_rankable(corpus)
    trained = review.positive - int((labels.codes_of(control_ids(db, review)) == Code.POSITIVE).sum())
    if trained < _FEWEST_TRAINED:
        raise InvalidInput(
            f"A forecast needs a model, and so at least {_FEWEST_TRAINED} documents coded relevant outside "
            f"the control sets; it has {trained}. Review a batch from POST {review.url}/batches first.",
            code="model-needed",
            values={"needed": _FEWEST_TRAINED, "relevant": trained},
        )
