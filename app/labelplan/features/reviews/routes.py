from labelplan.features.reviews import reviewers, service
from labelplan.features.reviews.progress import progress
from labelplan.features.reviews.schemas import (
    ControlSetRequest,
    ControlSetResponse,
    MoreCoding,
    ProgressResponse,
    ReviewerResponse,
    ReviewRequest,
    ReviewResponse,
)
from labelplan.http.paging import Paging, page
from labelplan.http.routing import Caller, api_router
from labelplan.kit.schemas import Page
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review

router = api_router("Reviews")


@router.post("/corpora/{corpus_id}/reviews", status_code=201)
def create_review(call: Caller, corpus_id: str, body: ReviewRequest) -> ReviewResponse:
    """One coding question, such as responsiveness or privilege, with labels of its own."""
    return service.describe(call, service.create_review(call, call.get(Corpus, corpus_id), body))


@router.get("/corpora/{corpus_id}/reviews")
def list_reviews(call: Caller, corpus_id: str, paging: Paging) -> Page[ReviewResponse]:
    """The corpus's reviews, newest first."""
    of_corpus = Review.corpus_id == call.get(Corpus, corpus_id).id
    return page(call, paging, Review, lambda each: service.describe(call, each), of_corpus)


@router.get("/reviews/{review_id}")
def get_review(call: Caller, review_id: str) -> ReviewResponse:
    """The review, with its current counts."""
    return service.describe(call, call.get(Review, review_id))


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


@router.post("/reviews/{review_id}/control-sets", status_code=201)
def add_control_set(call: Caller, review_id: str, body: ControlSetRequest) -> ControlSetResponse:
    """Hold a sample out for good: neither it nor its extensions will train this review's model."""
    return ControlSetResponse.model_validate(
        service.hold_out(call, call.get(Review, review_id), body.sample_id)
    )
