from functools import cached_property

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.certification.proof.rounds import RoundProtocol
from labelplan.tables.base import VERBATIM, Json, OfCorpus

FIRST_ROUND_EVENT = "draw_proof"
"""The audit log's action for a first round. It names the population's hash, and outlives the corpus."""


class Proof(OfCorpus):
    """A review's running proof. It stores no verdict: that follows from its rounds and the ledger."""

    __tablename__ = "proofs"
    noun = "proof"

    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id", ondelete="CASCADE"), unique=True)
    terms: Mapped[list[Json]]
    """Each a `TermsChange`. The last is in force."""
    costs: Mapped[Json | None]
    population_hash: Mapped[str | None]
    """Of the scope at the first round."""


class Round(OfCorpus):
    """One random round. Only `lost` ever changes, and nothing removes it but the deletion of its corpus."""

    __tablename__ = "proof_rounds"
    __table_args__ = (UniqueConstraint("review_id", "number"),)
    noun = "round"

    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id", ondelete="CASCADE"))
    number: Mapped[int]
    corpus_version: Mapped[int]
    ledger_position: Mapped[int]
    terms: Mapped[Json] = mapped_column(info=VERBATIM)
    """A `RoundProtocol`."""
    commitment: Mapped[str]
    nonce: Mapped[str]
    ids: Mapped[list[str]]
    """The draw, in the order of reading."""
    strata: Mapped[list[int]] = mapped_column(JSON)
    text_hashes: Mapped[list[str]]
    """Both of each drawn document."""
    lost: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)
    """The ledger position at which a drawn document was first removed or given a new text, by its ID."""
    produced: Mapped[int]
    recall_low: Mapped[float]
    """Both as it was drawn."""
    path: Mapped[str]
    """Its file of every document's exposure, within the corpus's folder."""

    @cached_property
    def protocol(self) -> RoundProtocol:
        return RoundProtocol.model_validate(self.terms)
