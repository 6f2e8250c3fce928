from sqlalchemy.orm import Mapped, column_property, mapped_column

from labelplan.tables.base import Json, OfCorpus


class Selection(OfCorpus):
    __tablename__ = "selections"
    noun = "selection"

    corpus_version: Mapped[int]
    size: Mapped[int]
    ids: Mapped[list[str]] = mapped_column(deferred=True)
    """In pick order."""
    provenance: Mapped[Json]
    """The fields of `schemas.Provenance`."""
    explanation: Mapped[Json | None] = mapped_column(deferred=True)
    map: Mapped[Json | None] = mapped_column(deferred=True)
    """Both null where no representation was computed."""
    is_explained: Mapped[bool] = column_property(explanation.is_not(None))

    @property
    def url(self) -> str:
        return f"/v1/selections/{self.id}"
