from fastapi import Response

from labelplan.features.batches import service
from labelplan.features.batches.schemas import BatchRequest, BatchResponse
from labelplan.features.corpora.downloads import ID_FORMATS, Download
from labelplan.features.labels.ledger import read_lines
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review

router = api_router("Reviews")


@router.post("/reviews/{review_id}/batches", status_code=202)
def start_batch(call: Caller, review_id: str, body: BatchRequest) -> JobResponse:
    """The documents to read next, as a selection. All are in scope, and none is out to be read already."""
    return service.start_batch(call, call.get(Review, review_id), body)


@router.get("/reviews/{review_id}/batches")
def list_batches(call: Caller, review_id: str, paging: Paging) -> Page[BatchResponse]:
    """The review's batches, newest first, with what each has yielded."""
    review = call.get(Review, review_id)
    lines = read_lines(call.db, review)
    of_review = Batch.review_id == review.id
    return page(call, paging, Batch, lambda each: service.describe(call, each, lines), of_review)


@router.get("/reviews/{review_id}/batches/{batch_id}")
def get_batch(call: Caller, review_id: str, batch_id: str) -> BatchResponse:
    """What one batch has yielded, and how much of it is outstanding."""
    review = call.get(Review, review_id)
    return service.describe(call, service.get_batch(call, review, batch_id), read_lines(call.db, review))


@router.get("/reviews/{review_id}/batches/{batch_id}/unread", responses=ID_FORMATS)
def download_unread_ids(call: Caller, review_id: str, batch_id: str, options: Download) -> Response:
    """The batch's IDs that still lack the label it asks for, in pick order."""
    review = call.get(Review, review_id)
    return service.download_unread(call, review, service.get_batch(call, review, batch_id), options)


@router.post("/reviews/{review_id}/batches/{batch_id}/release")
def release_batch(call: Caller, review_id: str, batch_id: str) -> BatchResponse:
    """Let the batch's unlabelled documents be served again. Its labels stay."""
    review = call.get(Review, review_id)
    batch = service.release(call, review, service.get_batch(call, review, batch_id))
    return service.describe(call, batch, read_lines(call.db, review))
