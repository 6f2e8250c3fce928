"""A table's rows as JSON lines. They are read into a private database, which checks and migrates them."""

import base64
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import orjson
from sqlalchemy import JSON, URL, Column, Engine, MetaData, NullPool, Table, create_engine
from sqlalchemy.exc import StatementError

from labelplan.core.failures import explain
from labelplan.core.matters import matter_tables, write_rows
from labelplan.core.migrate import is_known_revision, migrate
from labelplan.errors import OutOfSpace
from labelplan.loadfiles.limits import Limits
from labelplan_worker.pipelines.archiving.container import damaged, too_new

Row = dict[str, Any]


def write_table(archive: zipfile.ZipFile, table: Table, rows: Iterable[Row]) -> None:
    with archive.open(_member(table), "w", force_zip64=True) as file:
        for row in rows:
            file.write(orjson.dumps(row, default=_base64, option=orjson.OPT_APPEND_NEWLINE))


def stage(archive: zipfile.ZipFile, revision: str, file: Path, limits: Limits) -> Engine:
    """Returns a database of this release that holds the archive's rows, none of which refers outside it."""
    if not is_known_revision(revision):
        raise too_new()
    engine = create_engine(URL.create("sqlite", database=str(file)), hide_parameters=True, poolclass=NullPool)
    migrate(engine, revision)
    then = MetaData()
    then.reflect(engine)
    try:
        with engine.begin() as writing:
            for table in matter_tables(then):
                if _member(table) in archive.namelist():
                    with archive.open(_member(table)) as lines:
                        write_rows(writing, table, _read(lines, table, limits))
            if writing.exec_driver_sql("PRAGMA foreign_key_check").first():
                raise damaged("a record refers to one that it lacks")
        migrate(engine)
    except (StatementError, OverflowError) as error:
        if isinstance(explain(error), OutOfSpace):
            raise
        raise damaged("its records contradict each other") from None
    return engine


def _member(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def _base64(value: bytes) -> str:
    return base64.b64encode(value).decode()


def _read(lines: IO[bytes], table: Table, limits: Limits) -> Iterator[Row]:
    while line := lines.readline(limits.max_whole_file_bytes + 1):
        limits.check("max_whole_file_bytes", len(line), "The size of a record", "Archive a smaller matter")
        try:
            row = orjson.loads(line)
            typed = {column.name: _typed(column, row[column.name]) for column in table.c}
        except (ValueError, TypeError, KeyError):
            raise damaged(f"a row of `{table.name}` cannot be read") from None
        yield typed


def _typed(column: Column[Any], value: Any) -> Any:
    """SQLite would store any value in any column."""
    if isinstance(column.type, JSON):
        if value is None and not column.nullable:
            raise TypeError
        return value
    if value is None:
        return None
    kind = column.type.python_type
    if kind is datetime:
        return datetime.fromisoformat(value)
    if kind is bytes:
        return base64.b64decode(value, validate=True)
    if type(value) is not kind or (kind is str and "\0" in value):
        raise TypeError
    return value
