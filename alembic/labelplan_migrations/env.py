"""Alembic's entry point, for `labelplan serve` and for the `alembic` command."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection

from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.tables.base import Base, UtcTime


def _render(kind: str, item: Any, _: object) -> str | Literal[False]:
    """A migration names no class of ours, which may change after it is written."""
    return "sa.DateTime()" if isinstance(item, UtcTime) else False


def run(connection: Connection) -> None:
    context.configure(connection, target_metadata=Base.metadata, render_as_batch=True, render_item=_render)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with Runtime(Settings()).engine.begin() as opened:
        run(opened)
