"""Short jobs, the workers that take only them, and what a worker found of its GPU."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("is_short", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("workers", sa.Column("short_only", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("workers", sa.Column("gpu", sa.JSON(none_as_null=True)))
