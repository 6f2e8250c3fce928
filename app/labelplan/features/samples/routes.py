from typing import Literal

from fastapi import Response

from labelplan.features.corpora.downloads import ID_FORMATS, Download, download_ids
from labelplan.features.samples import draws, service
from labelplan.features.samples.schemas import DrawResponse, PopulationResponse, SampleRequest, SampleResponse
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.samples import Draw, Sample

router = api_router("Samples")


@router.post("/corpora/{corpus_id}/samples", status_code=202)
def start_sample(call: Caller, corpus_id: str, body: SampleRequest) -> JobResponse:
    """Draw a probability sample, simple or stratified, to label for estimates."""
    return service.start_sample(call, call.get(Corpus, corpus_id), body)


@router.get("/corpora/{corpus_id}/samples")
def list_samples(call: Caller, corpus_id: str, paging: Paging) -> Page[SampleResponse]:
    """The corpus's samples, newest first."""
    of_corpus = Sample.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Sample, lambda each: service.describe(call, each), of_corpus)


@router.get("/corpora/{corpus_id}/draws")
def list_draws(call: Caller, corpus_id: str, paging: Paging) -> Page[DrawResponse]:
    """Every accepted request for a sample, cancelled ones included, with who chose its seed. Newest first."""
    of_corpus = Draw.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Draw, lambda each: draws.describe(call, each), of_corpus)


@router.get("/samples/{sample_id}")
def get_sample(call: Caller, sample_id: str) -> SampleResponse:
    """The sample, its strata and what produced it."""
    return service.describe(call, call.get(Sample, sample_id))


@router.post("/samples/{sample_id}/release")
def release_sample(call: Caller, sample_id: str) -> SampleResponse:
    """Let batches serve the sample's unread documents. It stays valid, and a control set stays held out."""
    return service.describe(call, service.release(call, call.get(Sample, sample_id)))


@router.get("/samples/{sample_id}/ids", responses=ID_FORMATS)
def download_sample_ids(call: Caller, sample_id: str, options: Download) -> Response:
    """All the IDs, by hash. An extension's own follow those of the sample that it extends."""
    sample = call.get(Sample, sample_id)
    return download_ids(call, sample, sample.ids, options)


@router.get(
    "/samples/{sample_id}/population", responses={200: ID_FORMATS[200] | {"model": PopulationResponse}}
)
def download_sample_population(
    call: Caller, sample_id: str, format: Literal["json", "txt", "csv", "dat"] = "json"
) -> Response:
    """The frozen population with each document's stratum: all that is needed to redo the draw."""
    return service.download_population(
        call, call.get(Sample, sample_id), None if format == "json" else format
    )
