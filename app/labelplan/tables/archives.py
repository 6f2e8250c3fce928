from datetime import datetime, timedelta

from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import VERBATIM, Json, OfCorpus

EXPORT_EVENT = "write_archive"
"""The audit log's action for a finished export. It names the archive's hash, and outlives the corpus."""
RESTORING = "(restoring)"
"""The tenant of a corpus until its restore succeeds, so that no one sees a part of it."""
KEPT_FOR = timedelta(days=7)
"""How long an archive can be downloaded, and a failed restore's job be read."""


class Export(OfCorpus):
    __tablename__ = "exports"
    __table_args__ = ({"info": {"archived": False}},)
    noun = "export"

    corpus_version: Mapped[int]
    size_bytes: Mapped[int]
    sha256: Mapped[str]
    expires_at: Mapped[datetime]
    folder: Mapped[str]
    """An entry of the corpus's cache, so that the archive goes when documents are removed."""

    @property
    def url(self) -> str:
        return f"/v1/exports/{self.id}"

    @property
    def archive_url(self) -> str:
        return f"{self.url}/archive"


class Restore(OfCorpus):
    """Later archives carry it too, so a corpus shows every restore that it has been through."""

    __tablename__ = "restores"
    noun = "restore"

    original_corpus_id: Mapped[str] = mapped_column(info=VERBATIM)
    exported_at: Mapped[datetime]
    sha256: Mapped[str]
    confirmed: Mapped[bool]
    """Whether this deployment's audit log shows that it wrote that very archive."""
    ids: Mapped[Json] = mapped_column(deferred=True, info=VERBATIM)
    """The new ID of each record, by its ID in the archive."""
    events: Mapped[list[Json]] = mapped_column(deferred=True, info=VERBATIM)
    """The corpus's audit events before the export. They come from a user, so they stay out of the log."""
    draws_elsewhere: Mapped[list[Json]] = mapped_column(deferred=True, info=VERBATIM)
    """The tenant's draws from the same documents in other corpora, as audit events."""
