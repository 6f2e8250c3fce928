from typing import Self

from pydantic import Field, model_validator

from labelplan.certification.removals import DisclosedRemoval, RemovedCoding
from labelplan.features.corpora.schemas import Population
from labelplan.kit.schemas import Body, ResponseModel, example


class RemovalRequest(Body):
    model_config = example({"population": {"ids": ["MAIL0002"]}, "reason": "Clawback", "dry_run": True})

    population: Population
    reason: str | None = Field(default=None, max_length=500)
    """It is kept, and printed in reports. Do not quote the documents."""
    dry_run: bool = False
    """Report what would go, and remove nothing."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not any(self.population.model_dump().values()):
            raise ValueError(
                "`population` has no condition. Name the documents to remove, or delete the whole corpus"
            )
        return self


class Related(ResponseModel):
    """Documents that stay, and that a clawback may need to take too."""

    count: int
    ids: list[str]
    """The first 1,000."""


class RemovalReport(ResponseModel):
    reason: str | None
    conditions: list[str]
    ever_relevant: int
    coding: list[RemovedCoding]
    document_count: int
    """Of the corpus afterwards; in a dry run, what it would be."""
    exact_copies: Related
    """They have the text of a removed document."""
    family_members: Related


class RemovalResponse(DisclosedRemoval, RemovalReport):
    corpus_id: str
    job_id: str
    key_id: str
    dry_run: bool
    ids_url: str
