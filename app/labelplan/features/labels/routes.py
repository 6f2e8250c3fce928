from typing import Annotated, Any

from fastapi import Query, Response

from labelplan.errors import NotFound
from labelplan.features.labels import listing, service
from labelplan.features.labels.codes import Word
from labelplan.features.labels.schemas import (
    CurrentLabel,
    EntryResponse,
    ExportQuery,
    LabelsRequest,
    LedgerLine,
    OverlayOptions,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.http.uploads import Uploaded, upload_body
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.reviews import Review

router = api_router("Reviews")

LABELS_BODY = upload_body(
    {"file": "A coding overlay: a column of IDs and a column of codes."}, OverlayOptions, LabelsRequest
)
_ANSWERS: dict[int | str, dict[str, Any]] = {202: {"model": JobResponse, "description": "For a file."}}


@router.post(
    "/reviews/{review_id}/labels", openapi_extra=LABELS_BODY, response_model=EntryResponse, responses=_ANSWERS
)
def add_labels(call: Caller, review_id: str, upload: Uploaded) -> EntryResponse | JobResponse:
    """Record labels, all or none: JSON at once, an overlay file as a job. Other documents keep theirs."""
    review = call.get(Review, review_id)
    if upload.multipart:
        return service.submit_overlay(call, review, upload)
    return service.add_labels(call, review, upload.parse(LabelsRequest))


@router.get("/reviews/{review_id}/labels")
def list_labels(
    call: Caller,
    review_id: str,
    paging: Paging,
    value: Word | None = None,
    final: bool | None = None,
    reviewer: str | None = None,
) -> Page[CurrentLabel]:
    """Each labelled document's present label, in the order of first labelling."""
    return listing.list_labels(call, call.get(Review, review_id), paging, value, final, reviewer)


@router.get(
    "/reviews/{review_id}/labels/export",
    responses={200: {"content": {"text/plain": {}, "text/csv": {}}}},
    response_class=Response,
)
def export_labels(call: Caller, review_id: str, query: Annotated[ExportQuery, Query()]) -> Response:
    """Every present label as a load file, with its value, tier and reviewer."""
    return listing.export_labels(call, call.get(Review, review_id), query)


@router.get("/reviews/{review_id}/history")
def list_history(call: Caller, review_id: str, paging: Paging, id: str | None = None) -> Page[LedgerLine]:
    """Every line of the ledger, oldest first; with `id`, those of one document."""
    return listing.list_lines(call, call.get(Review, review_id), paging, id)


@router.get("/reviews/{review_id}/ledger")
def list_ledger_entries(call: Caller, review_id: str, paging: Paging) -> Page[EntryResponse]:
    """What each request for labels did, newest first."""
    of_review = LedgerEntry.review_id == call.get(Review, review_id).id
    return page(call, paging, LedgerEntry, service.describe, of_review, ~LedgerEntry.dry_run)


@router.get("/reviews/{review_id}/ledger/{entry_id}")
def get_ledger_entry(call: Caller, review_id: str, entry_id: str) -> EntryResponse:
    """What one request for labels did."""
    entry = call.get(LedgerEntry, entry_id)
    if entry.review_id != review_id:
        raise NotFound("That entry is in another review's ledger. Check the review's ID.")
    return service.describe(entry)
