"""The documents whose texts an audit event says were read."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("audit_events", sa.Column("document_ids", sa.JSON(none_as_null=True)))
