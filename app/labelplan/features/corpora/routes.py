from typing import Annotated

from fastapi import Query

from labelplan.access import audit
from labelplan.features.corpora import service
from labelplan.features.corpora.profile import profile_of
from labelplan.features.corpora.schemas import (
    MAX_TOP,
    CorpusChange,
    CorpusRequest,
    CorpusResponse,
    Document,
    Profile,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus

router = api_router("Corpora")


@router.post("/corpora", status_code=201)
def create_corpus(call: Caller, body: CorpusRequest) -> CorpusResponse:
    """An empty corpus. Imports fill it."""
    return CorpusResponse.model_validate(service.create_corpus(call, body))


@router.get("/corpora")
def list_corpora(call: Caller, paging: Paging, external_id: str | None = None) -> Page[CorpusResponse]:
    """The tenant's corpora, newest first."""
    wanted = [] if external_id is None else [Corpus.external_id == external_id]
    return page(call, paging, Corpus, CorpusResponse.model_validate, *wanted)


@router.get("/corpora/{corpus_id}")
def get_corpus(call: Caller, corpus_id: str) -> CorpusResponse:
    """The corpus at its latest version."""
    return CorpusResponse.model_validate(call.get(Corpus, corpus_id))


@router.patch("/corpora/{corpus_id}")
def change_corpus(call: Caller, corpus_id: str, body: CorpusChange) -> CorpusResponse:
    """Rename the corpus, or set its `external_id`."""
    return CorpusResponse.model_validate(service.change_corpus(call.get(Corpus, corpus_id), body))


@router.delete("/corpora/{corpus_id}", status_code=204)
def delete_corpus(call: Caller, corpus_id: str) -> None:
    """Remove the corpus for good, with its files, jobs, results and labels. The audit log stays."""
    service.delete_corpus(call, call.get(Corpus, corpus_id))


@router.get("/corpora/{corpus_id}/profile")
def get_profile(
    call: Caller,
    corpus_id: str,
    top: Annotated[int, Query(ge=0, le=MAX_TOP, description="How many values to list for each field.")] = 20,
) -> Profile:
    """Counts by field, text lengths, copies, empty texts and families, at the latest version."""
    return profile_of(call, call.get(Corpus, corpus_id), top)


@router.get("/corpora/{corpus_id}/documents")
def list_documents(
    call: Caller,
    corpus_id: str,
    paging: Paging,
    include_text: bool = False,
    id: Annotated[list[str] | None, Query(description="Only these documents. Repeat it for each ID.")] = None,
) -> Page[Document]:
    """The documents, in the order in which they arrived."""
    documents = service.list_documents(call, call.get(Corpus, corpus_id), paging, include_text, id or [])
    if include_text:
        opened = [each.id for each in documents.items]
        audit.record(call, "read_text", f"/v1/corpora/{corpus_id}/documents", document_ids=opened)
        # A deletion that got in first could not forget these IDs.
        call.db.expire_all()
        call.get(Corpus, corpus_id)
    return documents
