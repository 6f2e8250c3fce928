import numpy as np
import pyarrow as pa
from pydantic import ValidationError
from sqlalchemy import delete, select

from labelplan.core.call import Call
from labelplan.errors import Conflict, InvalidInput, NotFound
from labelplan.features.corpora.lookup import sample_for
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.labels.amendments import label_copies
from labelplan.features.labels.codes import WORDS, spelling
from labelplan.features.labels.ledger import current_labels
from labelplan.features.labels.schemas import USUAL_CODING, Coding
from labelplan.features.populations.references import refuse_if_named
from labelplan.features.reviews import scopes
from labelplan.features.reviews.controls import control_samples, control_sets
from labelplan.features.reviews.ranking import check_representation
from labelplan.features.reviews.schemas import (
    ControlSetResponse,
    ReviewChange,
    ReviewCounts,
    ReviewRequest,
    ReviewResponse,
    ScopeResponse,
)
from labelplan.tables.base import Json, lock
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import ControlSet, Review, Scope
from labelplan.tables.selections import Selection


def create_review(call: Call, corpus: Corpus, request: ReviewRequest) -> Review:
    check_representation(call, request.representation)
    review = Review(
        tenant=call.tenant,
        corpus_id=corpus.id,
        name=request.name,
        external_id=request.external_id,
        share_labels_with_copies=request.share_labels_with_copies,
        query=(request.query or "").strip() or None,
        representation=request.representation,
        coding=(request.coding or USUAL_CODING).model_dump(),
    )
    call.db.add(review)
    call.db.flush()
    scopes.set_scope(call, review, _conditions_in(request), None)
    return review


def change_review(call: Call, review: Review, change: ReviewChange) -> Review:
    lock(call.db, review)
    if change.share_labels_with_copies and not review.share_labels_with_copies:
        snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
        label_copies(call.db, review, snapshot, review.id, call.key_id)
    if change.share_labels_with_copies is not None:
        review.share_labels_with_copies = change.share_labels_with_copies
    review.name = change.name or review.name
    if "external_id" in change.model_fields_set:
        review.external_id = change.external_id
    scopes.set_scope(call, review, _conditions_in(change), change.reason)
    return review


def _conditions_in(request: ReviewRequest | ReviewChange) -> dict[str, Population]:
    given = request.model_fields_set & {"population", "reading"}
    return {name: getattr(request, name) or Population() for name in sorted(given)}


def delete_review(call: Call, review: Review) -> None:
    lock(call.db, review)
    if scopes.draw_count(call.db, review):
        raise Conflict(
            "The review has drawn a validation or a round of its proof. Reports must be able to disclose "
            "that, so it can be deleted only with its corpus."
        )
    refuse_if_named(call.db, review, review.id)
    batches = select(Batch.id).where(Batch.review_id == review.id)
    for batch in call.db.scalars(select(Selection).where(Selection.id.in_(batches))).all():
        refuse_if_named(call.db, batch, review.id)
    call.db.execute(delete(Selection).where(Selection.id.in_(batches)))
    call.db.execute(delete(Review).where(Review.id == review.id))


def delete_coding_value(call: Call, review: Review, value: str) -> None:
    lock(call.db, review)
    gone = spelling(value)
    kept = {word: [each for each in review.coding[word] if spelling(each) != gone] for word in WORDS}
    if kept == review.coding:
        raise NotFound("value: the review has no such coding value.")
    if gone in map(spelling, review.used_values):
        raise Conflict(
            "value: labels have been sent with it, so its meaning must stay. To correct those documents, "
            "send their labels again under another value."
        )
    review.coding = kept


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


def ids_in_scope(call: Call, review: Review) -> pa.Array:
    snapshot = snapshot_of(call, call.get(Corpus, review.corpus_id))
    return snapshot.ids.take(scopes.rows_in_scope(call.db, review, snapshot))


def counts_of(call: Call, review: Review) -> ReviewCounts:
    documents = in_corpus = call.get(Corpus, review.corpus_id).document_count
    counts = {name: getattr(review, name) for name in (*WORDS, "final")}
    if review.scope_count:
        labels = current_labels(call.db, review).of(ids_in_scope(call, review))
        documents = len(labels)
        counts = {word: int((labels.codes == code).sum()) for word, code in WORDS.items()}
        counts["final"] = int(labels.final.sum())
    labeled = sum(counts[word] for word in WORDS)
    return ReviewCounts(
        **counts,
        labeled=labeled,
        unlabeled=documents - labeled,
        documents=documents,
        outside_scope=in_corpus - documents,
    )


def describe_scope(scope: Scope) -> ScopeResponse:
    conditions = scopes.Conditions.model_validate(scope.conditions)
    return ScopeResponse(**dict(scopes.change_of(scope)), **_shown(conditions), key_id=scope.key_id)


def _shown(conditions: scopes.Conditions) -> Json:
    return {
        name: population.model_dump(mode="json", exclude_defaults=True) for name, population in conditions
    }


def describe(call: Call, review: Review) -> ReviewResponse:
    return ReviewResponse(
        id=review.id,
        corpus_id=review.corpus_id,
        name=review.name,
        external_id=review.external_id,
        **_shown(scopes.conditions_of(call.db, review)),
        share_labels_with_copies=review.share_labels_with_copies,
        query=review.query,
        representation=review.representation,
        coding=Coding(**review.coding),
        counts=counts_of(call, review),
        ledger_position=review.ledger_position,
        control_sets=[ControlSetResponse.model_validate(each) for each in control_sets(call.db, review)],
        created_at=review.created_at,
    )
