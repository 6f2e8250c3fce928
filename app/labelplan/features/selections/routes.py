from typing import Annotated

from fastapi import Query, Response

from labelplan.features.corpora.downloads import ID_FORMATS, Download, download_ids
from labelplan.features.selections import explanations, service
from labelplan.features.selections.schemas import (
    Explanation,
    Map,
    Methods,
    SelectionRequest,
    SelectionResponse,
    Spread,
)
from labelplan.features.selections.spread import spread_of
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.jobs.schemas import JobResponse
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.selections import Selection

router = api_router("Selections")


@router.post("/corpora/{corpus_id}/selections", status_code=202)
def start_selection(call: Caller, corpus_id: str, body: SelectionRequest) -> JobResponse:
    """Choose `size` documents to label for training. Not a random sample, so not for estimates."""
    return service.start_selection(call, call.get(Corpus, corpus_id), body)


@router.get("/corpora/{corpus_id}/selections")
def list_selections(call: Caller, corpus_id: str, paging: Paging) -> Page[SelectionResponse]:
    """The corpus's selections and batches, newest first."""
    of_corpus = Selection.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Selection, lambda each: service.describe(call, each), of_corpus)


@router.get("/selections/{selection_id}")
def get_selection(call: Caller, selection_id: str) -> SelectionResponse:
    """The selection, and what produced it."""
    return service.describe(call, call.get(Selection, selection_id))


@router.delete("/selections/{selection_id}", status_code=204)
def delete_selection(call: Caller, selection_id: str) -> None:
    """Remove a selection that is no batch, and that no other result's population names."""
    service.delete_selection(call, call.get(Selection, selection_id))


@router.get("/selections/{selection_id}/ids", responses=ID_FORMATS)
def download_selection_ids(call: Caller, selection_id: str, options: Download) -> Response:
    """All the IDs, in pick order."""
    selection = call.get(Selection, selection_id)
    return download_ids(call, selection, selection.ids, options)


@router.get("/selections/{selection_id}/explanation")
def explain_selection(call: Caller, selection_id: str) -> Explanation:
    """How many documents each pick stands for, and coverage by budget beside random."""
    return explanations.explanation_of(call.get(Selection, selection_id))


@router.get("/selections/{selection_id}/map")
def map_selection(call: Caller, selection_id: str, field: str | None = None) -> Map:
    """The picks among the other documents, in two dimensions. `field` adds each one's value."""
    return explanations.map_of(call, call.get(Selection, selection_id), field)


@router.get("/selections/{selection_id}/spread")
def spread_selection(
    call: Caller, selection_id: str, field: Annotated[str, Query(examples=["custodian"])]
) -> Spread:
    """Each value's share of the picks, beside its share of the population."""
    return spread_of(call, call.get(Selection, selection_id), field)


@router.get("/methods")
def list_methods(call: Caller) -> Methods:
    """The methods and representations that this deployment can run."""
    return service.list_methods(call)
