from datetime import datetime

from pydantic import Field

from labelplan.features.labels.schemas import USUAL_CODING, Coding, LabelCounts
from labelplan.kit.schemas import Body, Name, ResponseModel, example


class ReviewRequest(Body):
    model_config = example({"name": "Responsive"})

    name: Name
    query: str | None = Field(default=None, max_length=100_000)
    """Words that relevant documents are likely to hold. Batches start from it until one is found."""
    coding: Coding | None = Field(default=None, examples=[USUAL_CODING.model_dump()])
    """Replaces the usual coding values."""


class ReviewCounts(LabelCounts):
    labeled: int
    final: int
    """Of the labelled, those whose label is final."""
    unlabeled: int
    documents: int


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
    query: str | None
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
