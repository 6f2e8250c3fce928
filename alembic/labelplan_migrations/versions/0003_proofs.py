"""A review's running proof, and its random rounds."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create(
        "proofs",
        sa.Column("terms", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("costs", sa.JSON(none_as_null=True)),
        sa.Column("population_hash", sa.String()),
        sa.UniqueConstraint("review_id", name="uq_proofs_review_id"),
    )
    _create(
        "proof_rounds",
        *_required(sa.BigInteger(), "number", "corpus_version", "ledger_position", "produced"),
        *_required(sa.JSON(none_as_null=True), "terms", "ids", "strata", "text_hashes", "lost"),
        *_required(sa.String(), "commitment", "nonce", "path"),
        sa.Column("recall_low", sa.Double(), nullable=False),
        sa.UniqueConstraint("review_id", "number", name="uq_proof_rounds_review_id_number"),
    )


def _required(kind: sa.types.TypeEngine[Any], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _create(table: str, *parts: sa.schema.SchemaItem) -> None:
    op.create_table(
        table,
        *_required(sa.String(), "id", "tenant", "corpus_id", "review_id"),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        *parts,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], f"fk_{table}_corpus_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["review_id"], ["reviews.id"], f"fk_{table}_review_id", ondelete="CASCADE"),
    )
    for column in ("corpus_id", "tenant"):
        op.create_index(f"ix_{table}_{column}", table, [column])
