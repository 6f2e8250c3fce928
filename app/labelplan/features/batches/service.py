from sqlalchemy import func, select

from labelplan.core.call import Call
from labelplan.errors import NotFound
from labelplan.features.batches.params import BatchParams
from labelplan.features.batches.schemas import BatchRequest, BatchResponse
from labelplan.features.batches.serving import open_rows, taken_rows
from labelplan.features.corpora.populations import resolve
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels.codes import Code, Labels, tally
from labelplan.features.scores.lookup import control_size, scores_from
from labelplan.features.scores.service import check_rankable
from labelplan.features.selections.staleness import is_stale
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import seed_or_fresh
from labelplan.tables.base import lock, now
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection


def start_batch(call: Call, review: Review, request: BatchRequest) -> JobResponse:
    """A review's batches are made one at a time, each from the labels that are in when its turn comes."""
    corpus = call.get(Corpus, review.corpus_id)
    if request.population != Population() or _most_taken(call, review) >= corpus.document_count:
        snapshot = snapshot_of(call, corpus)
        open_rows(resolve(call.db, snapshot, request.population), taken_rows(call.db, review, snapshot))
    if scores_from(call.db, review, "platform") is None:
        check_rankable(corpus)
    settled = request.model_copy(update={"seed": seed_or_fresh(request.seed)})
    return jobs.submit(call, corpus.id, BatchParams(review_id=review.id, request=settled))


def _most_taken(call: Call, review: Review) -> int:
    """This upper bound reads no ID."""
    served = select(func.sum(Selection.size)).join(Batch).where(Batch.review_id == review.id)
    held = control_size(call.db, review)
    return review.positive + review.negative + review.neutral + int(call.db.scalar(served) or 0) + held


def get_batch(call: Call, review: Review, batch_id: str) -> Batch:
    batch = call.get(Batch, batch_id)
    if batch.review_id != review.id:
        raise NotFound("That batch is another review's. Check the review's ID.")
    return batch


def release(call: Call, batch: Batch) -> Batch:
    lock(call.db, batch)
    batch.released_at = batch.released_at or now()
    return batch


def describe(call: Call, batch: Batch, labels: Labels) -> BatchResponse:
    selection = call.get(Selection, batch.id)
    counts = tally(labels.codes_of(selection.ids)).tolist()
    parameters = selection.provenance["parameters"]
    return BatchResponse(
        id=batch.id,
        review_id=batch.review_id,
        goal=parameters["goal"],
        basis=parameters["basis"],
        ledger_position=parameters["ledger_position"],
        stale=is_stale(call, selection),
        size=selection.size,
        positive=counts[Code.POSITIVE],
        negative=counts[Code.NEGATIVE],
        neutral=counts[Code.NEUTRAL],
        outstanding=0 if batch.released_at else counts[Code.UNCODED],
        released_at=batch.released_at,
        ids_url=f"{selection.url}/ids",
        created_at=batch.created_at,
    )
