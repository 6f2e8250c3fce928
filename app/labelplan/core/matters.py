"""All that belongs to one corpus, for backups and archives. The tables' metadata says what that is."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Engine, MetaData, Table, select

from labelplan.core.stores import Store
from labelplan.tables.base import Base
from labelplan.tables.corpora import Corpus
from labelplan.tables.discards import Discard
from labelplan.tables.jobs import OPEN, Job

_ROWS_AT_A_TIME = 100


@contextmanager
def at_one_moment(engine: Engine) -> Iterator[Connection]:
    """Every read sees the same state. On SQLite, writes wait meanwhile."""
    with engine.connect() as connection:
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def matter_tables(metadata: MetaData = Base.metadata) -> list[Table]:
    """Lists `corpora` and the tables that hang from it alone, parents first.

    A table that serves only this deployment stays out by `info={"archived": False}`.
    """
    tables = [metadata.tables[Corpus.__tablename__]]
    for table in metadata.sorted_tables:
        parents = {key.column.table for key in table.foreign_keys if not key.parent.nullable}
        if parents and parents <= set(tables) and table.info.get("archived", True):
            tables.append(table)
    return tables


def of_corpus(table: Table, corpus_id: str) -> ColumnElement[bool]:
    if table.name == Corpus.__tablename__:
        return table.c.id == corpus_id
    if "corpus_id" in table.c:
        return table.c.corpus_id == corpus_id
    key = next(key for key in table.foreign_keys if not key.parent.nullable)
    return key.parent.in_(select(key.column).where(of_corpus(key.column.table, corpus_id)))


def read_rows(
    reading: Connection, table: Table, *conditions: ColumnElement[bool]
) -> Iterator[dict[str, Any]]:
    # By key, so that a row comes after the older one that it refers to.
    rows = select(table).where(*conditions).order_by(*table.primary_key)
    yield from map(dict, reading.execute(rows.execution_options(yield_per=_ROWS_AT_A_TIME)).mappings())


def write_rows(writing: Connection, table: Table, rows: Iterator[dict[str, Any]]) -> None:
    while some := list(islice(rows, _ROWS_AT_A_TIME)):
        writing.execute(table.insert(), some)


def path_columns(table: Table) -> list[Column[Any]]:
    """They name files or folders within the corpus's folder."""
    return [column for column in table.c if column.name == "path" or column.name.endswith("_path")]


class StoredFiles:
    """The files that a corpus's rows need at one moment. Caches and uploads are not among them."""

    def __init__(self, reading: Connection, corpus_id: str) -> None:
        self.corpus_id = corpus_id
        self.named: set[str] = set()
        for table in matter_tables():
            for column in path_columns(table):
                paths = select(column).where(of_corpus(table, corpus_id), column.is_not(None))
                self.named.update(reading.scalars(paths))
        ended = select(Job.id, Job.attempt).where(
            Job.corpus_id == corpus_id, Job.status.not_in((*OPEN, "cancelled"))
        )
        self.outputs = {f"outputs/{job_id}-{attempt}" for job_id, attempt in reading.execute(ended)}
        self.discarded = set(reading.scalars(select(Discard.path).where(Discard.corpus_id == corpus_id)))

    def among(self, paths: Sequence[str]) -> list[str]:
        """Returns those that are needed, or raises FileNotFoundError if the rows name one that is missing."""
        needed, found = [], set()
        for path in paths:
            lineage = {path, *map(str, PurePosixPath(path).parents)}
            found |= lineage & self.named
            # A part that no row names has been superseded, and may hold removed text.
            is_superseded = PurePosixPath(path).name.startswith("part-") or lineage & self.discarded
            if lineage & self.named or (lineage & self.outputs and not is_superseded):
                needed.append(path)
        if missing := self.named - found:
            raise FileNotFoundError(min(missing))
        return sorted(needed)

    def in_store(self, store: Store) -> list[str]:
        return self.among([key.partition("/")[2] for key in store.files(f"{self.corpus_id}/outputs")])
