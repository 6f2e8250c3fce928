from datetime import datetime

from labelplan.certification.restores import DisclosedRestore
from labelplan.kit.schemas import ResponseModel


class ExportResponse(ResponseModel):
    id: str
    corpus_id: str
    corpus_version: int
    created_at: datetime
    expires_at: datetime
    """The archive goes then, or sooner if documents are removed from the corpus."""
    size_bytes: int
    sha256: str
    """Keep it apart from the archive: the reports of a restored corpus print it for comparison."""
    archive_url: str


class ArchivedEvent(ResponseModel):
    """An entry of the audit log that the archive came from, with the IDs of that time."""

    id: str
    created_at: datetime
    action: str
    key_id: str | None
    path: str | None
    resource_id: str | None


class RestoreResponse(DisclosedRestore):
    id: str
    corpus_id: str
    ids: dict[str, str]
    """The new ID of each record, by its ID in the archive. Document IDs never change."""
    events: list[ArchivedEvent]
