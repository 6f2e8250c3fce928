from datetime import datetime
from typing import Literal

from pydantic import Field

from labelplan.features.corpora.schemas import Population
from labelplan.features.labels.schemas import LabelCounts
from labelplan.kit.schemas import Body, Seed, Size, example

Goal = Literal["find", "train", "check"]
Basis = Literal["model", "platform", "query", "coverage", "labels"]


class BatchRequest(Body):
    model_config = example({"size": 20, "goal": "find"})

    size: Size
    """The last batch may be shorter."""
    goal: Goal = "find"
    """`find`: the likeliest relevant documents. `train`: those whose labels teach the model most.
    `check`: the first-pass labels likeliest to be wrong."""
    seed: Seed | None = None
    """Made up and returned if missing."""
    population: Population = Field(default_factory=Population)
    """Serve only these documents. The model still learns from all the review's labels."""


class BatchResponse(LabelCounts):
    """The counts are of its documents' labels now."""

    id: str
    """Also the ID of its selection."""
    review_id: str
    goal: Goal
    basis: Basis
    """What ordered it: our model, the platform's scores or, with no positive yet, the query or coverage."""
    ledger_position: int
    """The labels that it was made from."""
    stale: bool
    """True once the corpus has changed, or a label that its model knew has."""
    size: int
    needs_final: bool
    """Whether its labels must be sent as final."""
    outstanding: int
    """Without the label it needs, and kept out of further batches. None is, once the batch is released."""
    released_at: datetime | None
    ids_url: str
    created_at: datetime
