import numpy as np
from pydantic import ValidationError

from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.labels.codes import WORDS
from labelplan.features.labels.ledger import current_labels
from labelplan.features.labels.schemas import USUAL_CODING, Coding
from labelplan.features.reviews.controls import control_samples, control_sets
from labelplan.features.reviews.ranking import check_representation
from labelplan.features.reviews.schemas import ControlSetResponse, ReviewCounts, ReviewRequest, ReviewResponse
from labelplan.tables.base import lock
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import ControlSet, Review


def create_review(call: Call, corpus: Corpus, request: ReviewRequest) -> Review:
    check_representation(call, request.representation)
    review = Review(
        tenant=call.tenant,
        corpus_id=corpus.id,
        name=request.name,
        query=(request.query or "").strip() or None,
        representation=request.representation,
        coding=(request.coding or USUAL_CODING).model_dump(),
    )
    call.db.add(review)
    call.db.flush()
    return review


def add_coding(call: Call, review: Review, more: Coding) -> Review:
    lock(call.db, review)
    merged = {word: list(dict.fromkeys([*review.coding[word], *getattr(more, word)])) for word in WORDS}
    try:
        review.coding = Coding(**merged).model_dump()
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InvalidInput(f"With the review's present coding values: {reason}.") from None
    return review


def hold_out(call: Call, review: Review, sample_id: str) -> ControlSet:
    sample = sample_for(call, review, sample_id)
    labeled = np.count_nonzero(current_labels(call.db, review).codes_of(sample.ids))
    lock(call.db, review)
    if sample in control_samples(call.db, review):
        raise Conflict("sample_id: that sample is held out from this review already.")
    control = ControlSet(
        tenant=call.tenant,
        corpus_id=review.corpus_id,
        review_id=review.id,
        sample_id=sample.id,
        labeled_before=int(labeled),
    )
    call.db.add(control)
    return control


def counts_of(call: Call, review: Review) -> ReviewCounts:
    documents = call.get(Corpus, review.corpus_id).document_count
    labeled = review.positive + review.negative + review.neutral
    return ReviewCounts(
        positive=review.positive,
        negative=review.negative,
        neutral=review.neutral,
        labeled=labeled,
        final=review.final,
        unlabeled=documents - labeled,
        documents=documents,
    )


def describe(call: Call, review: Review) -> ReviewResponse:
    return ReviewResponse(
        id=review.id,
        corpus_id=review.corpus_id,
        name=review.name,
        query=review.query,
        representation=review.representation,
        coding=Coding(**review.coding),
        counts=counts_of(call, review),
        ledger_position=review.ledger_position,
        control_sets=[ControlSetResponse.model_validate(each) for each in control_sets(call.db, review)],
        created_at=review.created_at,
    )
