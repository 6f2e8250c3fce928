from typing import Annotated

from fastapi import Query, Response

from labelplan.features.corpora.downloads import ID_FORMATS
from labelplan.features.labels.listing import download_coded
from labelplan.features.labels.schemas import IdsQuery
from labelplan.features.reviews import reviewers, service
from labelplan.features.reviews.progress import progress
from labelplan.features.reviews.schemas import (
    ControlSetRequest,
    ControlSetResponse,
    MoreCoding,
    ProgressResponse,
    ReviewChange,
    ReviewerResponse,
    ReviewRequest,
    ReviewResponse,
    ScopeResponse,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review, Scope

router = api_router("Reviews")


@router.post("/corpora/{corpus_id}/reviews", status_code=201)
def create_review(call: Caller, corpus_id: str, body: ReviewRequest) -> ReviewResponse:
    """One coding question, such as responsiveness or privilege, with labels of its own."""
    return service.describe(call, service.create_review(call, call.get(Corpus, corpus_id), body))


@router.get("/corpora/{corpus_id}/reviews")
def list_reviews(
    call: Caller, corpus_id: str, paging: Paging, external_id: str | None = None
) -> Page[ReviewResponse]:
    """The corpus's reviews, newest first."""
    of_corpus = Review.corpus_id == call.get(Corpus, corpus_id).id
    wanted = [] if external_id is None else [Review.external_id == external_id]
    return page(call, paging, Review, lambda each: service.describe(call, each), of_corpus, *wanted)


@router.get("/reviews/{review_id}")
def get_review(call: Caller, review_id: str) -> ReviewResponse:
    """The review, with its current counts."""
    return service.describe(call, call.get(Review, review_id))


@router.patch("/reviews/{review_id}")
def change_review(call: Caller, review_id: str, body: ReviewChange) -> ReviewResponse:
    """Rename the review, or change its scope or options. A change of scope goes on the record."""
    return service.describe(call, service.change_review(call, call.get(Review, review_id), body))


@router.delete("/reviews/{review_id}", status_code=204)
def delete_review(call: Caller, review_id: str) -> None:
    """Remove a review with its labels and batches, unless it has drawn a validation or a proof's round."""
    service.delete_review(call, call.get(Review, review_id))


@router.get("/reviews/{review_id}/scopes")
def list_scopes(call: Caller, review_id: str, paging: Paging) -> Page[ScopeResponse]:
    """Every scope that the review has had, with who set it, why, and what left. Newest first."""
    return page(
        call, paging, Scope, service.describe_scope, Scope.review_id == call.get(Review, review_id).id
    )


@router.get("/reviews/{review_id}/ids", responses=ID_FORMATS)
def download_coded_ids(call: Caller, review_id: str, query: Annotated[IdsQuery, Query()]) -> Response:
    """All the IDs in scope that have one code: by default, the documents found."""
    review = call.get(Review, review_id)
    return download_coded(call, review, service.ids_in_scope(call, review), query)


@router.get("/reviews/{review_id}/progress")
def get_progress(call: Caller, review_id: str) -> ProgressResponse:
    """The gain curve, the recent yield, and how much of each sample is labelled."""
    return progress(call, call.get(Review, review_id))


@router.get("/reviews/{review_id}/reviewers")
def list_reviewers(call: Caller, review_id: str, paging: Paging) -> Page[ReviewerResponse]:
    """Each reviewer's labels, checks, overturns and error rates, by name."""
    return reviewers.list_reviewers(call, call.get(Review, review_id), paging)


@router.post("/reviews/{review_id}/coding")
def add_coding_values(call: Caller, review_id: str, body: MoreCoding) -> ReviewResponse:
    """Teach the review further coding values. Those that it knows keep their meaning."""
    return service.describe(call, service.add_coding(call, call.get(Review, review_id), body))


@router.delete("/reviews/{review_id}/coding", status_code=204)
def delete_coding_value(call: Caller, review_id: str, value: Annotated[str, Query(examples=["Hot"])]) -> None:
    """Forget a coding value that no label has used."""
    service.delete_coding_value(call, call.get(Review, review_id), value)


@router.post("/reviews/{review_id}/control-sets", status_code=201)
def add_control_set(call: Caller, review_id: str, body: ControlSetRequest) -> ControlSetResponse:
    """Hold a sample out for good: neither it nor its extensions will train this review's model."""
    return ControlSetResponse.model_validate(
        service.hold_out(call, call.get(Review, review_id), body.sample_id)
    )
