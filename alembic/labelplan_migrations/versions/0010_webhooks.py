"""Webhooks, their deliveries, and the status of each proof as they last heard of it."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "webhooks",
        *(sa.Column(name, sa.String(), nullable=False) for name in ("id", "tenant", "url", "secret")),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("events", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("id", name="pk_webhooks"),
    )
    op.create_index("ix_webhooks_tenant", "webhooks", ["tenant"])
    names = ("id", "tenant", "corpus_id", "webhook_id", "status")
    op.create_table(
        "webhook_deliveries",
        *(sa.Column(name, sa.String(), nullable=False) for name in names),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("payload", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("due_at", sa.Double()),
        sa.Column("attempts", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("last_attempt_at", sa.DateTime()),
        sa.Column("last_status", sa.BigInteger()),
        sa.Column("last_error", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_webhook_deliveries"),
        sa.ForeignKeyConstraint(
            ["corpus_id"], ["corpora.id"], "fk_webhook_deliveries_corpus_id", ondelete="CASCADE"
        ),
    )
    for column in ("tenant", "corpus_id", "webhook_id", "due_at"):
        op.create_index(f"ix_webhook_deliveries_{column}", "webhook_deliveries", [column])
    op.create_table(
        "judged_proofs",
        sa.Column("proof_id", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("is_proved", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("proof_id", name="pk_judged_proofs"),
        sa.ForeignKeyConstraint(["proof_id"], ["proofs.id"], "fk_judged_proofs_proof_id", ondelete="CASCADE"),
    )
