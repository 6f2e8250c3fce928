"""What a job is asked to do. Each kind has one subclass, in the `params.py` of its feature."""

from typing import Any, ClassVar

from pydantic import BaseModel


class JobParams(BaseModel):
    """They are stored with the job, so a later release must still read them."""

    kind: ClassVar[str]

    def lane(self, corpus_id: str) -> str | None:
        """Jobs of one lane run one at a time, oldest first."""
        return None

    def stored(self) -> dict[str, Any]:
        # Some requests treat a field that was left out differently from its default.
        return self.model_dump(mode="json", exclude_unset=True)


class ReviewJobParams(JobParams):
    """The job is also listed under its review."""

    review_id: str
