import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from labelplan.core.migrate import migrate
from labelplan.core.runtime import Runtime
from labelplan.core.settings import Settings
from labelplan.errors import Conflict, Unavailable
from labelplan.tables.base import Base


@pytest.fixture
def engine(new_database, tmp_path):
    engine = Runtime(Settings(data_dir=tmp_path, database_url=new_database())).engine
    migrate(engine)
    yield engine
    engine.dispose()


def test_the_migrations_make_exactly_the_tables(engine):
    """If this fails, add a migration: docs/development.md says how."""
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_later_releases_database_is_refused(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Conflict, match="later release"):
        migrate(engine)


def test_a_sqlite_that_could_never_claim_a_job_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Unavailable, match=r"SQLite 3\.35 or later"):
        Runtime(Settings(data_dir=tmp_path, database_url=None))
