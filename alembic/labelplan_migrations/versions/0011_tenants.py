"""Tenants with their quotas, keys' roles, each corpus's usage, and the corpus of each audit event."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ID_LENGTH = 24
# The tables whose IDs begin the path of a request that was audited, with the noun of each.
_IN_PATHS = {"jobs": "job", "reviews": "review", "validations": "validation"}


def upgrade() -> None:
    op.create_table(
        "tenants",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("max_documents", sa.BigInteger()),
        sa.Column("max_bytes", sa.BigInteger()),
        sa.Column("past_job_seconds", sa.Double(), nullable=False),
        sa.Column("deleting", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_tenants"),
    )
    op.execute(
        "INSERT INTO tenants (name, created_at, past_job_seconds, deleting) "
        "SELECT tenant, min(created_at), 0, false FROM api_keys GROUP BY tenant"
    )
    op.add_column("api_keys", sa.Column("role", sa.String(), nullable=False, server_default="write"))
    op.add_column("corpora", sa.Column("size_bytes", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("corpora", sa.Column("job_seconds", sa.Double(), nullable=False, server_default="0"))
    op.add_column("audit_events", sa.Column("corpus_id", sa.String()))
    _find_corpora_of_events()
    op.create_index("ix_audit_events_corpus_id", "audit_events", ["corpus_id"])


def _find_corpora_of_events() -> None:
    def fill(value: str, condition: str) -> None:
        op.execute(f"UPDATE audit_events SET corpus_id = {value} WHERE {condition}")

    def in_path(table: str, noun: str) -> tuple[str, str]:
        start = len(f"/v1/{table}/")
        found = f"substr(audit_events.path, {start + 1}, {len(noun) + 1 + _ID_LENGTH})"
        return found, f"substr(path, 1, {start}) = '/v1/{table}/'"

    fill("resource_id", "action = 'create_corpus'")
    fill(*in_path("corpora", "corpus"))
    for table, noun in _IN_PATHS.items():
        record_id, condition = in_path(table, noun)
        fill(f"(SELECT corpus_id FROM {table} WHERE {table}.id = {record_id})", condition)
