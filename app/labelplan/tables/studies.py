from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json, OfCorpus


class Study(OfCorpus):
    __tablename__ = "studies"
    noun = "study"

    corpus_version: Mapped[int]
    seed: Mapped[int]
    statement: Mapped[str]
    parameters: Mapped[Json]
    result: Mapped[Json] = mapped_column(deferred=True)
    """The fields of `schemas.StudyResult`."""
    runs: Mapped[list[Json]] = mapped_column(deferred=True)

    @property
    def url(self) -> str:
        return f"/v1/studies/{self.id}"
