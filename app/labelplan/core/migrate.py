"""Brings the database up to this release."""

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Engine

from labelplan.errors import Conflict

_ONE_AT_A_TIME = {
    # SQLite alters a table by dropping a copy of it, which would cascade into the rows that refer to it.
    "sqlite": ("PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"),
    "postgresql": ("SELECT pg_advisory_xact_lock(7265646)",),
}


def migrate(engine: Engine) -> None:
    config = Config()
    config.set_main_option("script_location", "labelplan_migrations:.")
    with engine.begin() as connection:
        connection.detach()
        for statement in _ONE_AT_A_TIME[engine.name]:
            connection.exec_driver_sql(statement)
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, "head")
        except CommandError as error:
            raise Conflict(
                f"A later release of labelplan has used this database. Upgrade. ({error})"
            ) from None
