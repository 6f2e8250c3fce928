"""One lock order: a transaction about a corpus locks the corpus's row before it writes anything.

So a corpus has one writer at a time, as all of SQLite has, and no later lock can close a circle. Services and
handlers do nothing for it. A transaction about no corpus, such as a claim, must lock one row at most.
"""

from sqlalchemy import Engine, event, select
from sqlalchemy.orm import ORMExecuteState, Session, sessionmaker

from labelplan.tables.corpora import Corpus

CORPUS = "corpus_id"
"""The key in `Session.info` that names the corpus."""
_LOCKED_IN = "locked_in"


def session_factory(engine: Engine) -> sessionmaker[Session]:
    factory = sessionmaker(engine, expire_on_commit=False)
    if engine.name == "postgresql":
        event.listen(factory, "before_flush", _lock_corpus)
        event.listen(factory, "do_orm_execute", _lock_corpus_unless_reading)
    return factory


def _lock_corpus_unless_reading(state: ORMExecuteState) -> None:
    if not state.is_select:
        _lock_corpus(state.session)


def _lock_corpus(db: Session, *_: object) -> None:
    if CORPUS not in db.info:
        return
    connection = db.connection()
    if db.info.get(_LOCKED_IN) is not db.get_transaction():
        connection.execute(select(Corpus.id).where(Corpus.id == db.info[CORPUS]).with_for_update())
        db.info[_LOCKED_IN] = db.get_transaction()
