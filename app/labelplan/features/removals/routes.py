from fastapi import Response

from labelplan.errors import InvalidInput
from labelplan.features.corpora.downloads import ID_FORMATS, Download, download_ids
from labelplan.features.removals import service
from labelplan.features.removals.schemas import RemovalRequest, RemovalResponse
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.removals import Removal

router = api_router("Removals")


@router.post("/corpora/{corpus_id}/removals", status_code=202)
def start_removal(call: Caller, corpus_id: str, body: RemovalRequest) -> JobResponse:
    """Erase documents for good, from every version. Their IDs stay on the record."""
    return service.start_removal(call, call.get(Corpus, corpus_id), body)


@router.get("/corpora/{corpus_id}/removals")
def list_removals(call: Caller, corpus_id: str, paging: Paging) -> Page[RemovalResponse]:
    """The corpus's removals and dry runs, newest first."""
    return page(call, paging, Removal, service.describe, Removal.corpus_id == call.get(Corpus, corpus_id).id)


@router.get("/removals/{removal_id}")
def get_removal(call: Caller, removal_id: str) -> RemovalResponse:
    """How many documents went, how they were coded, and their copies and family members that stay."""
    return service.describe(call.get(Removal, removal_id))


@router.get("/removals/{removal_id}/ids", responses=ID_FORMATS)
def download_removal_ids(call: Caller, removal_id: str, options: Download) -> Response:
    """The removed documents, or those that a dry run would remove."""
    removal = call.get(Removal, removal_id)
    if options.include_family and not removal.dry_run:
        raise InvalidInput("include_family: removed documents have no family any more. Ask it of a dry run.")
    return download_ids(call, removal, removal.ids, options)
