"""The engine, and the few things that make SQLite and Postgres behave alike."""

import sqlite3
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import URL, Double, Engine, Executable, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from labelplan.core.settings import Settings
from labelplan.errors import InvalidInput, Unavailable

SQLITE_FILE = "labelplan.db"
_SQLITE_PRAGMAS = (
    # Not WAL: SQLite before 3.51.3 can lose a commit when several processes write to one.
    "journal_mode=TRUNCATE",
    "synchronous=FULL",
    "secure_delete=ON",
    "foreign_keys=ON",
)
_POSTGRES_OPTIONS = {
    "connect_timeout": 5,
    "client_encoding": "utf8",
    # Behind PgBouncer each transaction may get another session, so nothing may outlast one: no prepared
    # statement, and no lock or setting but a transaction's own.
    "prepare_threshold": None,
}
_ENGINE_OPTIONS: dict[str, Any] = {
    "hide_parameters": True,
    "json_serializer": lambda value: orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode(),
    "json_deserializer": orjson.loads,
}


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / SQLITE_FILE))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = None
    # After a bare @ the rest of the password would pass for the host, and be printed as that.
    if url is None or "@" in f"{url.host}{url.database}":
        raise InvalidInput(
            "LABELPLAN_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME. "
            "A password with signs such as @ goes in LABELPLAN_DATABASE_PASSWORD."
        )
    if settings.database_password:
        url = url.set(password=settings.database_password.get_secret_value())
    return url.set(drivername="postgresql+psycopg") if url.drivername.startswith("postgres") else url


def connect(settings: Settings) -> Engine:
    """On both databases a read sees what is committed, and holds no lock once its statement has ended."""
    url = database_url(settings)
    shared: dict[str, Any] = {**_ENGINE_OPTIONS, "pool_size": 10, "max_overflow": 20}
    if url.get_backend_name() != "sqlite":
        return create_engine(url, pool_pre_ping=True, connect_args=_POSTGRES_OPTIONS, **shared)
    # For `UPDATE ... RETURNING`. An older one's syntax error would pass for an outage.
    if sqlite3.sqlite_version_info < (3, 35):
        raise Unavailable(
            f"labelplan needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
            "Use a Python that has a later one, or Postgres with LABELPLAN_DATABASE_URL."
        )
    # SQLite would let everyone read it, in a data folder that the operator made. The journal follows suit.
    if url.database and not Path(url.database).exists():
        Path(url.database).touch(0o600)
    # The driver then sends BEGIN IMMEDIATE before the first write, so no read lock is ever upgraded.
    engine = create_engine(url, connect_args={"isolation_level": "IMMEDIATE", "timeout": 30}, **shared)
    event.listen(engine, "connect", _set_pragmas)
    return engine


class RowReader:
    """For what every poll reads. On Postgres it takes one exchange, not four: no ping, BEGIN or ROLLBACK."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        if engine.name == "postgresql":
            self._engine = create_engine(
                engine.url,
                connect_args=_POSTGRES_OPTIONS,
                isolation_level="AUTOCOMMIT",
                skip_autocommit_rollback=True,
                pool_size=5,
                max_overflow=0,
                **_ENGINE_OPTIONS,
            )
            event.listen(engine, "engine_disposed", lambda _: self._engine.dispose())

    def first(self, query: Executable, **values: object) -> Any:
        """Returns the first row, or None."""
        try:
            return self._read(query, values)
        except DBAPIError as error:
            if not error.connection_invalidated:
                raise
        # The connection had died while idle, and the pool has dropped all of that age.
        return self._read(query, values)

    def _read(self, query: Executable, values: dict[str, object]) -> Any:
        with self._engine.connect() as connection:
            return connection.execute(query, values).first()


def _set_pragmas(connection: sqlite3.Connection, _: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


class Clock(FunctionElement[float]):
    """Seconds since 1970 by the database's clock, the one clock that all machines share."""

    type = Double()
    inherit_cache = True


@compiles(Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400.0)"


@compiles(Clock, "postgresql")
def _postgres_clock(*_: Any, **__: Any) -> str:
    return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS double precision)"
