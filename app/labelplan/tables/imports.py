from sqlalchemy.orm import Mapped

from labelplan.tables.base import Json, OfCorpus


class Import(OfCorpus):
    __tablename__ = "imports"
    noun = "import"

    corpus_version: Mapped[int]
    report: Mapped[Json]
    """The fields of `schemas.ImportReport`."""

    @property
    def url(self) -> str:
        return f"/v1/imports/{self.id}"
