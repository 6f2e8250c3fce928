from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base, Owned


class Corpus(Owned):
    __tablename__ = "corpora"
    noun = "corpus"

    name: Mapped[str]
    external_id: Mapped[str | None]
    version: Mapped[int] = mapped_column(default=0)
    document_count: Mapped[int] = mapped_column(default=0)
    fields: Mapped[list[str]] = mapped_column(default=list)
    has_text: Mapped[bool] = mapped_column(default=False)
    """Whether any import had a text column, however empty."""
    dimensions: Mapped[int | None]
    """Of the vectors that the user supplied."""
    size_bytes: Mapped[int] = mapped_column(default=0, server_default="0")
    """Of its parts' files."""
    job_seconds: Mapped[float] = mapped_column(default=0.0, server_default="0")


class Part(Base):
    """A run of stored rows that one import wrote."""

    __tablename__ = "parts"

    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True)
    first_row: Mapped[int] = mapped_column(primary_key=True)
    """Stored rows are numbered through the parts in order, and keep their numbers for good."""
    row_count: Mapped[int]
    replaced_count: Mapped[int]
    version: Mapped[int]
    """The first version that holds it."""
    path: Mapped[str]
    """Within the corpus's folder. Compaction and removal change it, and consecutive parts may share one."""
