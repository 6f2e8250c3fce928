"""Exports of a matter, and the restores that it has been through."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    _create(
        "exports",
        corpus_version=sa.BigInteger(),
        size_bytes=sa.BigInteger(),
        sha256=sa.String(),
        expires_at=sa.DateTime(),
        folder=sa.String(),
    )
    _create(
        "restores",
        original_corpus_id=sa.String(),
        exported_at=sa.DateTime(),
        sha256=sa.String(),
        confirmed=sa.Boolean(),
        ids=sa.JSON(none_as_null=True),
        events=sa.JSON(none_as_null=True),
        draws_elsewhere=sa.JSON(none_as_null=True),
    )


def _create(table: str, **columns: sa.types.TypeEngine[Any]) -> None:
    columns |= {name: sa.String() for name in ("id", "tenant", "corpus_id")}
    columns["created_at"] = sa.DateTime()
    op.create_table(
        table,
        *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()),
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], f"fk_{table}_corpus_id", ondelete="CASCADE"),
    )
    for column in ("corpus_id", "tenant"):
        op.create_index(f"ix_{table}_{column}", table, [column])
