from typing import Annotated

from fastapi import Query, Response

from labelplan.certification.validation.schemas import ListedValidation, ValidationResponse
from labelplan.features.corpora.downloads import ID_FORMATS
from labelplan.features.labels.routes import LABELS_BODY
from labelplan.features.validations import adoption, downloads, labeling, responses, service
from labelplan.features.validations.downloads import DrawOptions, PopulationOptions
from labelplan.features.validations.schemas import (
    Adoption,
    AdoptionRequest,
    LabeledValidation,
    ValidationPlan,
    ValidationRequest,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.http.uploads import Uploaded
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation

router = api_router("Validations")
_FOR_REAL = AdoptionRequest()


@router.post("/reviews/{review_id}/validation-plan")
def plan_validation(call: Caller, review_id: str, body: ValidationRequest) -> ValidationPlan:
    """The sample that this request would draw, and what it could prove. Draws nothing and spends nothing."""
    return service.preview(call, call.get(Review, review_id), body)


@router.post("/reviews/{review_id}/validations", status_code=202)
def start_validation(call: Caller, review_id: str, body: ValidationRequest) -> JobResponse:
    """Freeze the produced and discarded sets and draw a sample. Every draw spends one of the `attempts`."""
    return service.start(call, call.get(Review, review_id), body)


@router.get("/reviews/{review_id}/validations")
def list_review_validations(call: Caller, review_id: str, paging: Paging) -> Page[ListedValidation]:
    """The review's validations, newest first."""
    of_review = Validation.review_id == call.get(Review, review_id).id
    return page(call, paging, Validation, lambda each: responses.list_item(call, each), of_review)


@router.get("/corpora/{corpus_id}/validations")
def list_corpus_validations(call: Caller, corpus_id: str, paging: Paging) -> Page[ListedValidation]:
    """The validations of all the corpus's reviews, newest first."""
    of_corpus = Validation.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Validation, lambda each: responses.list_item(call, each), of_corpus)


@router.get("/validations/{validation_id}")
def get_validation(call: Caller, validation_id: str) -> ValidationResponse:
    """The verdict, the missed documents, every other validation on the corpus, and whether it is stale."""
    return responses.describe(call, call.get(Validation, validation_id))


@router.get("/validations/{validation_id}/ids", responses=ID_FORMATS)
def download_validation_ids(
    call: Caller, validation_id: str, options: Annotated[DrawOptions, Query()]
) -> Response:
    """The documents to label, in the order of reading. A sequential draw is the whole discard pile."""
    return downloads.download_draw(call, call.get(Validation, validation_id), options)


@router.get(
    "/validations/{validation_id}/population",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}, "text/plain": {}}}},
)
def download_validation_population(
    call: Caller, validation_id: str, options: Annotated[PopulationOptions, Query()]
) -> Response:
    """Every frozen ID with its stratum, for `labelplan verify`. A blind design's only after the verdict."""
    return downloads.download_population(call, call.get(Validation, validation_id), options)


@router.post("/validations/{validation_id}/labels", openapi_extra=LABELS_BODY)
def add_validation_labels(call: Caller, validation_id: str, upload: Uploaded) -> LabeledValidation:
    """Fresh labels for drawn documents, as JSON or an overlay file. The first verdict is final."""
    return labeling.add_labels(call, call.get(Validation, validation_id), upload)


@router.post("/validations/{validation_id}/abandon")
def abandon_validation(call: Caller, validation_id: str) -> ValidationResponse:
    """End an unfinished validation as failed. It counts as an attempt, as it would if left open."""
    validation = call.get(Validation, validation_id)
    service.abandon(call, validation)
    return responses.describe(call, validation)


@router.post("/validations/{validation_id}/adopt")
def adopt_validation_labels(call: Caller, validation_id: str, body: AdoptionRequest = _FOR_REAL) -> Adoption:
    """After the verdict, make its labels the review's final ones, so that what it found is produced."""
    return adoption.adopt(call, call.get(Validation, validation_id), dry_run=body.dry_run)
