from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from labelplan.certification.scopes import ScopeChange
from labelplan.features.corpora.schemas import ExternalId, Population
from labelplan.features.labels.schemas import USUAL_CODING, Coding, LabelCounts
from labelplan.kit.schemas import Body, Name, ResponseModel, example

Encoder = Literal["hybrid", "minilm", "bert", "roberta", "distilbert", "glove", "use"]


class ReviewRequest(Body):
    model_config = example({"name": "Responsive"})

    name: Name
    query: str | None = Field(default=None, max_length=100_000)
    """Words that relevant documents are likely to hold. Batches start from it until one is found."""
    representation: Literal["lsa", "supplied", Encoder] | None = None
    """What the model learns from besides words: an encoder's vectors, `supplied` (the default), or `lsa`
    for neither."""
    coding: Coding | None = Field(default=None, examples=[USUAL_CODING.model_dump()])
    """Replaces the usual coding values."""
    external_id: ExternalId = None
    population: Population | None = None
    """Its scope: batches, estimates, forecasts, the proof and validations cover only these documents."""
    reading: Population | None = None
    """Ranked batches serve only these, such as the hits of search terms. Claims still cover the scope."""
    share_labels_with_copies: bool = False
    """Whether one label codes all exact copies of a text, of which batches then serve one."""


class ReviewChange(Body):
    """What is left out stays as it is. Null clears `external_id`, `population` or `reading`."""

    model_config = example({"name": "Responsive to request 4"})

    name: Name | None = None
    external_id: ExternalId = None
    population: Population | None = None
    reading: Population | None = None
    reason: str | None = Field(default=None, max_length=500)
    """Why `population` or `reading` changes. It is kept, and printed in reports."""
    share_labels_with_copies: bool | None = None


class ScopeResponse(ScopeChange):
    population: dict[str, Any]
    reading: dict[str, Any]
    key_id: str


class ReviewCounts(LabelCounts):
    """They count the documents in scope."""

    labeled: int
    final: int
    """Of the labelled, those whose label is final."""
    unlabeled: int
    documents: int
    outside_scope: int


class ControlSetRequest(Body):
    model_config = example({"sample_id": "sample_0663f6120c25e7852528204c"})

    sample_id: str
    """The `id` of a sample of the review's corpus."""


class ControlSetResponse(ResponseModel):
    id: str
    sample_id: str
    labeled_before: int
    """Its documents that had a label when it was set aside. Earlier batches may have learnt from them."""
    created_at: datetime


class ReviewResponse(ResponseModel):
    id: str
    corpus_id: str
    name: str
    external_id: str | None
    population: dict[str, Any]
    """Its scope's conditions. With none, it covers the corpus."""
    reading: dict[str, Any]
    share_labels_with_copies: bool
    query: str | None
    representation: str | None
    coding: Coding
    counts: ReviewCounts
    ledger_position: int
    """Goes up by one for each label that is added, changed, confirmed or withdrawn."""
    control_sets: list[ControlSetResponse]
    created_at: datetime


class MoreCoding(Coding):
    model_config = example({"positive": ["Hot"]})


class Gain(ResponseModel):
    read: int
    found: int


class SampleProgress(ResponseModel):
    sample_id: str
    name: str | None
    size: int
    labeled: int
    positive: int
    control: bool


class ProgressResponse(ResponseModel):
    review_id: str
    ledger_position: int
    counts: ReviewCounts
    gain: list[Gain]
    """Up to 200 points, with documents in the order of their first label and under their present one."""
    recent: Gain
    """Of the last 200 documents to be labelled."""
    samples: list[SampleProgress]
    """Every sample of the corpus, newest first."""


class ErrorRate(ResponseModel):
    """The limits are two-sided at 95%, and approximate. They meet if every label has been checked."""

    estimate: float
    low: float
    high: float
    drawn: int
    """How many of the labels a proof's random rounds have checked."""


class ReviewerResponse(ResponseModel):
    reviewer: str | None
    """Null stands for all labels that name no reviewer."""
    labels: int
    """Documents that the reviewer has labelled."""
    final: int
    checked: int
    """First-pass positives and negatives whose documents have a final positive or negative."""
    overturned: int
    """Checks seek out errors, so this over `checked` is no error rate."""
    stands_out: bool
    """Whether checks overturn this reviewer more often than the others, by more than chance explains."""
    error_rate: ErrorRate | None
    """The share of first-pass positives and negatives that are wrong. Null until a random round draws one."""
    positives_wrong: ErrorRate | None
    negatives_wrong: ErrorRate | None
