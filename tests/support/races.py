"""A deletion that arrives at the worst moment: while a writer holds its first lock."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from sqlalchemy import event, select, text

from labelplan.core.call import Call
from labelplan.errors import NotFound
from labelplan.features.corpora.service import delete_corpus
from labelplan.tables.corpora import Corpus
from tests.support.servers import eventually


@contextmanager
def listening(engine, **listeners):
    for name, listener in listeners.items():
        event.listen(engine, name, listener)
    try:
        yield
    finally:
        for name, listener in listeners.items():
            event.remove(engine, name, listener)


def is_blocked(engine, process_id=None):
    """Whether that Postgres process, or else any of this database's, waits for a lock."""
    blocked = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
    with engine.connect() as connection:
        found = connection.scalars(text(f"{blocked} AND pg_blocking_pids(pid) <> '{{}}'")).all()
    return process_id in found if process_id else bool(found)


class Undo(Exception):
    pass


@contextmanager
def deletion_against_every_writer(runtime):
    """After each transaction's first write, each corpus's deletion gets as far as it can.

    The deletions are rolled back, so one corpus serves for all the writers. This yields the database's
    `errors`, and the `deletions`.
    """
    seen = SimpleNamespace(errors=[], deletions=[])
    has_written = set()

    def delete(corpus, process_ids):
        call = Call(runtime, corpus.tenant, "key")
        with suppress(Undo, NotFound), call.transaction():
            process_ids.append(call.db.scalar(text("SELECT pg_backend_pid()")))
            delete_corpus(call, call.get(Corpus, corpus.id))
            raise Undo

    def race(corpus):
        process_ids = []
        deletion = pool.submit(delete, corpus, process_ids)
        seen.deletions.append(deletion)
        eventually(lambda: deletion.done() or (process_ids and is_blocked(runtime.engine, *process_ids)))

    def after_statement(connection, cursor, statement, *_):
        is_write = statement.startswith(("INSERT", "UPDATE", "DELETE"))
        is_ours = threading.current_thread().name.startswith("deleting")
        if is_write and not is_ours and connection.get_transaction() not in has_written:
            has_written.add(connection.get_transaction())
            with runtime.session() as db:
                corpora = db.scalars(select(Corpus)).all()
            for corpus in corpora:
                race(corpus)

    def on_error(context):
        seen.errors.append(context.original_exception)

    with (
        listening(runtime.engine, after_cursor_execute=after_statement, handle_error=on_error),
        ThreadPoolExecutor(16, "deleting") as pool,
    ):
        yield seen
    for deletion in seen.deletions:
        deletion.result()
