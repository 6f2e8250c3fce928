from datetime import datetime
from functools import cached_property

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.certification.validation.history import ValidationLabel
from labelplan.certification.validation.protocol import ValidationProtocol
from labelplan.certification.validation.verdicts import Value
from labelplan.tables.base import Base, Json, OfCorpus

DRAW_EVENT = "draw_validation"
"""The audit log's action for a draw. It names the population's hash, and outlives the corpus."""


class Validation(OfCorpus):
    """One draw, and so one attempt. Nothing removes it but the deletion of its corpus."""

    __tablename__ = "validations"
    __table_args__ = (UniqueConstraint("review_id", "attempt"),)
    noun = "validation"

    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id", ondelete="CASCADE"))
    attempt: Mapped[int]
    corpus_version: Mapped[int]
    ledger_position: Mapped[int]
    population_hash: Mapped[str]
    terms: Mapped[Json]
    """A `ValidationProtocol`."""
    nonce: Mapped[str]
    provenance: Mapped[Json]
    """The fields `seed_chosen_by`, `plan`, `circumstances` and `software_version` of the answer."""
    overlaps: Mapped[Json] = mapped_column(deferred=True)
    """Of its produced set with that of each earlier validation on the corpus, by ID."""
    path: Mapped[str]
    """The folder of its frozen sets and draw, within the corpus's."""

    uploads: Mapped[int] = mapped_column(default=0)
    verdict: Mapped[Json | None]
    verdict_upload: Mapped[int | None]
    decided_at: Mapped[datetime | None]

    @cached_property
    def protocol(self) -> ValidationProtocol:
        return ValidationProtocol.model_validate(self.terms)

    @property
    def is_blinded(self) -> bool:
        return self.protocol.design == "blind" and self.verdict is None

    @property
    def url(self) -> str:
        return f"/v1/validations/{self.id}"


class LabelUpload(Base):
    """What one request added or changed, in the order of the draw. Append-only, and apart from the review's
    ledger. The labels are packed into one row, so a whole discard pile takes one short write."""

    __tablename__ = "validation_labels"

    validation_id: Mapped[str] = mapped_column(
        ForeignKey("validations.id", ondelete="CASCADE"), primary_key=True
    )
    upload: Mapped[int] = mapped_column(primary_key=True)
    key_id: Mapped[str]
    created_at: Mapped[datetime]
    ids: Mapped[list[str]]
    numbers: Mapped[list[int]] = mapped_column(JSON)
    """Their places in the draw, from 1."""
    codes: Mapped[list[Value]] = mapped_column(JSON)

    def labels(self) -> list[ValidationLabel]:
        origin = self.upload, self.created_at, self.key_id
        return [
            ValidationLabel(*row, *origin) for row in zip(self.ids, self.numbers, self.codes, strict=True)
        ]
