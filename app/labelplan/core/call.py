"""One request, as the services see it: who asks, and the transaction that it runs in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from labelplan.core import locks
from labelplan.core.runtime import Runtime
from labelplan.tables.base import OfCorpus, OwnedT, get_owned
from labelplan.tables.corpora import Corpus


class Call:
    def __init__(self, runtime: Runtime, tenant: str, key_id: str) -> None:
        self.runtime = runtime
        self.settings = runtime.settings
        self.blobs = runtime.blobs
        self.tenant = tenant
        self.key_id = key_id
        self.corpus_id: str | None = None
        """The corpus that the call is about."""
        self.db = runtime.session()
        self.after_commit: list[Callable[[], object]] = []
        self.after_refusal: list[Callable[[], object]] = []

    def get(self, table: type[OwnedT], record_id: str) -> OwnedT:
        """Returns the caller's record, or raises a 404."""
        record = get_owned(self.db, table, record_id, self.tenant)
        if self.corpus_id is None and isinstance(record, Corpus | OfCorpus):
            self.corpus_id = record.corpus_id if isinstance(record, OfCorpus) else record.id
            self.db.info[locks.CORPUS] = self.corpus_id
        return record

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Services never commit: all of a call's writes land together here, or none does."""
        self.after_commit, self.after_refusal = [], []
        with self.db:
            try:
                yield
                self.db.flush()
            except Exception:
                # Not after a failed commit, which may have gone through: the sweeper judges that case.
                for undo in self.after_refusal:
                    undo()
                if corpus_id := self.db.info.get(locks.CORPUS):
                    # If the corpus was deleted under the call, this raises the 404 that is due.
                    self.db.close()
                    if self.db.get(Corpus, corpus_id) is None:
                        self.get(Corpus, corpus_id)
                raise
            self.db.commit()
        for step in self.after_commit:
            step()
