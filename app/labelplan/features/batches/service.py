import numpy as np
from sqlalchemy import func, select

from labelplan.core.call import Call
from labelplan.errors import Conflict, NotFound
from labelplan.features.batches import serving
from labelplan.features.batches.params import BatchParams
from labelplan.features.batches.schemas import BatchRequest, BatchResponse
from labelplan.features.corpora.populations import resolve
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels.codes import Code, Labels, tally
from labelplan.features.labels.ledger import current_labels, read_lines
from labelplan.features.proofs.serving import refuse_unless_open
from labelplan.features.reviews.ranking import submit_ranking
from labelplan.features.scores.lookup import control_size, scores_from
from labelplan.features.scores.service import check_rankable
from labelplan.features.selections.staleness import is_stale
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
    if request.goal == "prove":
        refuse_unless_open(call, review, request.size)
    elif request.goal == "check":
        _refuse_if_none_to_check(call, review, corpus, request.population)
    else:
        _refuse_if_none_to_read(call, review, corpus, request.population)
    settled = request.model_copy(update={"seed": seed_or_fresh(request.seed)})
    return submit_ranking(call, review, BatchParams(review_id=review.id, request=settled))


def _refuse_if_none_to_check(call: Call, review: Review, corpus: Corpus, population: Population) -> None:
    snapshot = snapshot_of(call, corpus)
    checkable = serving.checkable_rows(call.db, review, current_labels(call.db, review).of(snapshot.ids))
    if not np.isin(checkable, resolve(call.db, snapshot, population)).any():
        raise Conflict(serving.NOTHING_TO_CHECK)


def _refuse_if_none_to_read(call: Call, review: Review, corpus: Corpus, population: Population) -> None:
    if population != Population() or _most_taken(call, review) >= corpus.document_count:
        snapshot = snapshot_of(call, corpus)
        taken = serving.taken_rows(call.db, review, current_labels(call.db, review).of(snapshot.ids))
        serving.refuse_if_all_taken(resolve(call.db, snapshot, population), taken)
    if scores_from(call.db, review, "platform") is None:
        check_rankable(corpus)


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
    served = labels.of(selection.ids)
    counts = tally(served.codes).tolist()
    outstanding = int((~served.final).sum()) if batch.needs_final else counts[Code.UNCODED]
    parameters = selection.provenance["parameters"]
    if parameters.get("step") == "second_look":
        since = read_lines(call.db, call.get(Review, batch.review_id), parameters["ledger_position"])
        outstanding = int((~since.outcome().final_of(selection.ids)).sum())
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
        outstanding=0 if batch.released_at else outstanding,
        needs_final=batch.needs_final,
        released_at=batch.released_at,
        ids_url=f"{selection.url}/ids",
        created_at=batch.created_at,
    )
