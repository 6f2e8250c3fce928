"""Labels gain a tier and a reviewer. Those stored earlier are first-pass and unnamed."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("final", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column(
        "ledger_entries", sa.Column("dry_run", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("ledger_entries", sa.Column("reviewers", sa.JSON(none_as_null=True)))
    op.add_column(
        "batches", sa.Column("needs_final", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for name in ("was_final", "final", "reviewer_indices"):
        op.add_column("ledger_entries", sa.Column(name, sa.LargeBinary()))
