"""Brings the database up to this release."""

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from labelplan.errors import Conflict, InvalidInput

_ONE_AT_A_TIME = {
    # SQLite alters a table by dropping a copy of it, which would cascade into the rows that refer to it.
    "sqlite": ("PRAGMA foreign_keys=OFF", "BEGIN IMMEDIATE"),
    "postgresql": ("SELECT pg_advisory_xact_lock(7265646)",),
}
# By SQLSTATE. To a user who may not use a schema, it does not exist.
_NEEDS_RIGHTS = (
    "The database's user may not create or change labelplan's tables. Connect as their owner or, for a new "
    "database, run in it: GRANT USAGE, CREATE ON SCHEMA public TO the user;"
)
_REFUSALS = {
    "42501": _NEEDS_RIGHTS,
    "3F000": _NEEDS_RIGHTS,
    "25006": "The database is read-only. Name the primary server in LABELPLAN_DATABASE_URL.",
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
        if engine.name == "postgresql":
            _need_utf8(connection)
        for statement in _ONE_AT_A_TIME[engine.name]:
            connection.exec_driver_sql(statement)
        config.attributes["connection"] = connection
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise Conflict(
                f"A later release of labelplan has used this database. Upgrade. ({error})"
            ) from None
        except DBAPIError as error:
            if refusal := _REFUSALS.get(getattr(error.orig, "sqlstate", "")):
                raise InvalidInput(refusal) from None
            raise


def _need_utf8(connection: Connection) -> None:
    encoding = connection.exec_driver_sql("SHOW server_encoding").scalar_one()
    if encoding != "UTF8":
        raise InvalidInput(
            f"The database's encoding is {encoding}, and labelplan needs UTF8. Make another, and move any "
            "data with pg_dump: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0;"
        )
