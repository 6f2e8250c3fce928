"""What every process needs: settings, the database and the data folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.core import db, locks
from labelplan.core.blobs import Blobs
from labelplan.core.settings import Settings
from labelplan.tables.base import Base


class Runtime:
    def __init__(self, settings: Settings) -> None:
        Base.registry.configure()
        self.settings = settings
        self.blobs = Blobs(settings.data_dir, settings.storage_url, settings.stray_seconds)
        self.engine = db.connect(settings)
        self.rows = db.RowReader(self.engine)
        self.session = locks.session_factory(self.engine)
        self.wake: Callable[[str], None] = lambda queue: None
        """Tells a worker on this queue to look for jobs. Only a hint: a lost one costs a few seconds."""

    @contextmanager
    def transaction(self, corpus_id: str | None = None) -> Iterator[Session]:
        """Postgres ends this transaction if the process freezes, so its locks cannot outlast a lease.

        Name the corpus whose records it writes: see `locks`.
        """
        with self.session.begin() as session:
            if corpus_id:
                session.info[locks.CORPUS] = corpus_id
            if self.engine.name == "postgresql":
                limit = f"{self.settings.lease_seconds * 1000:.0f}"
                session.execute(select(func.set_config("idle_in_transaction_session_timeout", limit, True)))
            yield session
