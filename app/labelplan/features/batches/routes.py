from labelplan.features.batches import service
from labelplan.features.batches.schemas import BatchRequest, BatchResponse
from labelplan.features.labels.ledger import current_labels
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review

router = api_router("Reviews")


@router.post("/reviews/{review_id}/batches", status_code=202)
def start_batch(call: Caller, review_id: str, body: BatchRequest) -> JobResponse:
    """The documents to read next, as a selection. None is outstanding or in a control set."""
    return service.start_batch(call, call.get(Review, review_id), body)


@router.get("/reviews/{review_id}/batches")
def list_batches(call: Caller, review_id: str, paging: Paging) -> Page[BatchResponse]:
    """The review's batches, newest first, with what each has yielded."""
    review = call.get(Review, review_id)
    labels = current_labels(call.db, review)
    of_review = Batch.review_id == review.id
    return page(call, paging, Batch, lambda each: service.describe(call, each, labels), of_review)


@router.get("/reviews/{review_id}/batches/{batch_id}")
def get_batch(call: Caller, review_id: str, batch_id: str) -> BatchResponse:
    """What one batch has yielded, and how much of it is outstanding."""
    review = call.get(Review, review_id)
    return service.describe(call, service.get_batch(call, review, batch_id), current_labels(call.db, review))


@router.post("/reviews/{review_id}/batches/{batch_id}/release")
def release_batch(call: Caller, review_id: str, batch_id: str) -> BatchResponse:
    """Let the batch's unlabelled documents be served again. Its labels stay."""
    review = call.get(Review, review_id)
    labels = current_labels(call.db, review)
    return service.describe(call, service.release(call, service.get_batch(call, review, batch_id)), labels)
