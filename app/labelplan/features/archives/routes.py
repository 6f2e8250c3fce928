from fastapi.responses import StreamingResponse

from labelplan.access import audit
from labelplan.features.archives import service
from labelplan.features.archives.params import ExportParams
from labelplan.features.archives.schemas import ExportResponse, RestoreResponse
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.http.uploads import Uploaded
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.archives import Export, Restore
from labelplan.tables.corpora import Corpus

router = api_router("Archives")
_FILE = {"type": "string", "format": "binary"}
_FORM = {"schema": {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}}


@router.post("/corpora/{corpus_id}/exports", status_code=202)
def start_export(call: Caller, corpus_id: str) -> JobResponse:
    """Write the whole matter as one file: documents, labels, results and its part of the audit log."""
    return jobs.submit(call, call.get(Corpus, corpus_id).id, ExportParams())


@router.get("/exports/{export_id}")
def get_export(call: Caller, export_id: str) -> ExportResponse:
    """The archive's size, hash and address."""
    return ExportResponse.model_validate(call.get(Export, export_id))


@router.get(
    "/exports/{export_id}/archive",
    response_class=StreamingResponse,
    responses={200: {"content": {"application/octet-stream": {"schema": _FILE}}}},
)
def download_archive(call: Caller, export_id: str) -> StreamingResponse:
    """The archive. It holds every text, and is not encrypted."""
    export = call.get(Export, export_id)
    response = service.download(call, export)
    audit.record(call, "read_text", export.archive_url)
    return response


@router.post(
    "/restores",
    status_code=202,
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
def start_restore(call: Caller, upload: Uploaded) -> JobResponse:
    """Make a new corpus from an archive, whole or not at all. The job's result is the corpus."""
    return service.start_restore(call, upload)


@router.get("/corpora/{corpus_id}/restores")
def list_restores(call: Caller, corpus_id: str, paging: Paging) -> Page[RestoreResponse]:
    """Each restore that the corpus has been through, newest first, with its records' earlier IDs."""
    corpus = call.get(Corpus, corpus_id)
    return page(call, paging, Restore, RestoreResponse.model_validate, Restore.corpus_id == corpus.id)
