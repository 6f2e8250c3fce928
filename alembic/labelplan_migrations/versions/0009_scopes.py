"""Reviews gain a scope and options, samples a release, and released batches their ledger position."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("reviews", sa.Column("external_id", sa.String()))
    op.add_column("reviews", sa.Column("used_values", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column(
        "reviews",
        sa.Column("share_labels_with_copies", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column("reviews", sa.Column("scope_count", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("samples", sa.Column("released_at", sa.DateTime()))
    op.add_column("batches", sa.Column("released_position", sa.BigInteger()))
    op.create_table(
        "scopes",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("tenant", sa.String(), nullable=False, index=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("key_id", sa.String(), nullable=False),
        sa.Column("conditions", sa.JSON(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.Column("review_id", sa.String(), nullable=False, index=True),
        sa.Column("corpus_id", sa.String(), nullable=False, index=True),
        sa.ForeignKeyConstraint(
            ["corpus_id"], ["corpora.id"], name="fk_scopes_corpus_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["review_id"], ["reviews.id"], name="fk_scopes_review_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_scopes"),
    )
    op.execute(
        "UPDATE batches SET released_position = (SELECT coalesce(max(position), 0) FROM ledger_entries "
        "WHERE review_id = batches.review_id AND created_at <= batches.released_at) "
        "WHERE released_at IS NOT NULL"
    )
    # Earlier ledgers do not say which values their labels came as, so any may have been used.
    reviews = sa.table(
        "reviews",
        sa.column("id"),
        sa.column("ledger_position"),
        sa.column("coding", sa.JSON()),
        sa.column("used_values", sa.JSON()),
    )
    labeled = sa.select(reviews.c.id, reviews.c.coding).where(reviews.c.ledger_position > 0)
    for review_id, coding in op.get_bind().execute(labeled).all():
        used = [value for values in coding.values() for value in values]
        op.get_bind().execute(reviews.update().where(reviews.c.id == review_id).values(used_values=used))
