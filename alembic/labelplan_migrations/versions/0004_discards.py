"""The files that every machine must remove."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "discards",
        sa.Column("corpus_id", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("corpus_id", "path", name="pk_discards"),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], "fk_discards_corpus_id", ondelete="CASCADE"),
    )
