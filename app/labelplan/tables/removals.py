from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json, OfCorpus


class Removal(OfCorpus):
    """It is stored in the transaction that takes the documents out. Its job then erases what is left."""

    __tablename__ = "removals"
    noun = "removal"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), unique=True)
    key_id: Mapped[str]
    corpus_version: Mapped[int]
    """The first version without the documents."""
    dry_run: Mapped[bool]
    size: Mapped[int]
    ids: Mapped[list[str]] = mapped_column(deferred=True)
    stored_rows: Mapped[bytes] = mapped_column(deferred=True)
    """The documents' stored rows, as `corpora.parts.pack_rows` writes them."""
    report: Mapped[Json]
    """The fields of `schemas.RemovalReport`."""

    @property
    def url(self) -> str:
        return f"/v1/removals/{self.id}"
