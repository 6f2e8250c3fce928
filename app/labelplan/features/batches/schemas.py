from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from labelplan.features.corpora.schemas import Population
from labelplan.features.labels.schemas import LabelCounts
from labelplan.kit.schemas import Body, Seed, Size, example

Goal = Literal["find", "train", "check", "prove"]
Basis = Literal["model", "platform", "query", "coverage", "labels", "random"]


class BatchRequest(Body):
    model_config = example({"size": 20, "goal": "find"})

    size: Size | None = None
    """The last batch may be shorter. Only `prove` can choose it, and then it is the most that is served."""
    goal: Goal = "find"
    """`find`: the likeliest relevant documents. `train`: those whose labels teach the model most.
    `check`: the first-pass labels likeliest to be wrong. `prove`: whatever the running proof needs next."""
    seed: Seed | None = None
    """Made up and returned if missing."""
    population: Population = Field(default_factory=Population)
    """Serve only these documents. The model still learns from all the review's labels."""
    whole_families: bool = False
    """Follow each pick by the unread members of its family. The last family may go past `size`."""

    @model_validator(mode="after")
    def _fits_its_goal(self) -> Self:
        if self.goal != "prove" and self.size is None:
            raise ValueError(f"size: is required with the goal {self.goal}")
        if self.goal == "prove" and self.population != Population():
            raise ValueError("population: a proof covers the review's scope, so leave it out")
        if self.goal == "check" and self.whole_families:
            raise ValueError("whole_families: a check serves single labels, so leave it out")
        return self


class BatchResponse(LabelCounts):
    """The counts are of its documents' labels now, less those that were first given after its release."""

    id: str
    """Also the ID of its selection."""
    review_id: str
    goal: Goal
    step: Literal["read", "confirm", "check", "round", "second_look"] | None
    """Under the goal `prove`, what the batch is for."""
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
    unread_url: str
    created_at: datetime
