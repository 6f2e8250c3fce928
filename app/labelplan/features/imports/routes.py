from labelplan.features.imports import service
from labelplan.features.imports.schemas import ImportOptions, ImportRequest, ImportResponse
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.http.uploads import Uploaded, upload_body
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.imports import Import

router = api_router("Imports")
_FILES = {
    "file": "A DAT, CSV, TSV, JSON, JSON Lines, xlsx, Parquet, .eml or mbox file, gzipped or not, or a ZIP.",
    "texts": "A ZIP of the text files that `file` names.",
}


@router.post(
    "/corpora/{corpus_id}/imports",
    status_code=202,
    openapi_extra=upload_body(_FILES, ImportOptions, ImportRequest),
)
def start_import(call: Caller, corpus_id: str, upload: Uploaded) -> JobResponse:
    """Add documents, all or none, as a new version of the corpus."""
    return service.start_import(call, call.get(Corpus, corpus_id), upload)


@router.get("/corpora/{corpus_id}/imports")
def list_imports(call: Caller, corpus_id: str, paging: Paging) -> Page[ImportResponse]:
    """The corpus's finished imports, newest first."""
    return page(call, paging, Import, service.describe, Import.corpus_id == call.get(Corpus, corpus_id).id)


@router.get("/imports/{import_id}")
def get_import(call: Caller, import_id: str) -> ImportResponse:
    """The counts, the column mapping that was used, and the faults of any skipped rows."""
    return service.describe(call.get(Import, import_id))
