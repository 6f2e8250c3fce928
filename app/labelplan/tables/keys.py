from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Owned


class ApiKey(Owned):
    __tablename__ = "api_keys"
    noun = "key"

    name: Mapped[str]
    role: Mapped[str] = mapped_column(server_default="write")
    digest: Mapped[str] = mapped_column(unique=True)
    """SHA-256 of the secret. Secrets are long and random, so a slow hash would add nothing."""
    revoked_at: Mapped[datetime | None]
