from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Owned


class ConsoleSession(Owned):
    __tablename__ = "console_sessions"
    noun = "session"

    key_id: Mapped[str] = mapped_column(ForeignKey("api_keys.id", ondelete="CASCADE"), index=True)
    digest: Mapped[str] = mapped_column(unique=True)
    """SHA-256 of the cookie and the CSRF token together."""
    expires_at: Mapped[datetime]
