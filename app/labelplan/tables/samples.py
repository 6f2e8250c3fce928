from datetime import datetime

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json, OfCorpus


class Draw(OfCorpus):
    """A request for a sample. It stays in the log whatever becomes of its job."""

    __tablename__ = "draws"
    noun = "draw"

    job_id: Mapped[str] = mapped_column(ForeignKey("jobs.id", ondelete="CASCADE"), index=True)
    key_id: Mapped[str]
    seed: Mapped[int]
    seed_chosen_by: Mapped[str]
    extends: Mapped[str | None]
    size: Mapped[int | None]
    margin: Mapped[float | None]


class Sample(OfCorpus):
    """Within a corpus, samples of one seed form a chain in which each extends the one before."""

    __tablename__ = "samples"
    noun = "sample"

    corpus_version: Mapped[int]
    seed: Mapped[int]
    size: Mapped[int]
    population_size: Mapped[int]
    stages: Mapped[list[int]] = mapped_column(JSON)
    """The sizes of the samples that it extends, then its own."""
    ids: Mapped[list[str]] = mapped_column(deferred=True)
    """By stage, then by hash."""
    strata: Mapped[list[Json]]
    """The fields of `schemas.SampleStratum`. A simple sample has one."""
    stratum_of: Mapped[list[int]] = mapped_column(JSON, deferred=True)
    """For each of `ids`, its place in `strata`."""
    frame_path: Mapped[str]
    """The frozen population, within the corpus's folder."""
    provenance: Mapped[Json]
    """The fields of `schemas.SampleProvenance`."""
    released_at: Mapped[datetime | None]
    """Batches may serve its unread documents from then on."""

    @property
    def url(self) -> str:
        return f"/v1/samples/{self.id}"

    @property
    def rule(self) -> str:
        return f"Each stratum's documents with the smallest SHA-256 of the UTF-8 text `{self.seed}:ID`."
