from datetime import datetime

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.reviews import OfReview


class Batch(OfReview):
    """A selection that was served to a review. The two have one ID."""

    __tablename__ = "batches"
    noun = "batch"

    id: Mapped[str] = mapped_column(
        ForeignKey("selections.id", ondelete="CASCADE"), primary_key=True, sort_order=-3
    )
    needs_final: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Its documents are outstanding until their labels are final."""
    released_at: Mapped[datetime | None]
    released_position: Mapped[int | None]
    """The ledger's, then. Documents that are first labelled later do not count for the batch."""
