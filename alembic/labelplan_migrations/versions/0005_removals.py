"""Documents can be removed, and a corpus can carry its ID on another platform."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("external_id", sa.String()))
    op.create_table(
        "removals",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("tenant", sa.String(), nullable=False, index=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column(
            "corpus_id",
            sa.String(),
            sa.ForeignKey("corpora.id", ondelete="CASCADE"),
            nullable=False,
            index=True,
        ),
        sa.Column(
            "job_id", sa.String(), sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=False, unique=True
        ),
        sa.Column("key_id", sa.String(), nullable=False),
        sa.Column("corpus_version", sa.BigInteger(), nullable=False),
        sa.Column("dry_run", sa.Boolean(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("stored_rows", sa.LargeBinary(), nullable=False),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=False),
    )
