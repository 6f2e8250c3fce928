from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Base


class Discard(Base):
    """A file or folder that must go. The row stays, since a machine that is off may still hold a copy."""

    __tablename__ = "discards"
    __table_args__ = ({"info": {"archived": False}},)

    corpus_id: Mapped[str] = mapped_column(ForeignKey("corpora.id", ondelete="CASCADE"), primary_key=True)
    path: Mapped[str] = mapped_column(primary_key=True)
    """Within the corpus's folder."""
