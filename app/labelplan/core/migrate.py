"""Brings the database up to this release."""

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Engine

from labelplan.errors import Conflict

_ONE_AT_A_TIME = {
    # SQLite alters a table by dropping a copy of it, which would cascade into the rows that refer to it.
    "sqlite": ("PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"),
    "postgresql": ("SELECT pg_advisory_xact_lock(7265646)",),
}


def _config() -> Config:
    config = Config()
    config.set_main_option("script_location", "labelplan_migrations:.")
    return config


def revision_of(connection: Connection) -> str:
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())


def is_known_revision(revision: str) -> bool:
    return any(each.revision == revision for each in ScriptDirectory.from_config(_config()).walk_revisions())


def migrate(engine: Engine, revision: str = "head") -> None:
    config = _config()
    with engine.begin() as connection:
        connection.detach()
        for statement in _ONE_AT_A_TIME[engine.name]:
            connection.exec_driver_sql(statement)
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise Conflict(
                f"A later release of labelplan has used this database. Upgrade. ({error})"
            ) from None
