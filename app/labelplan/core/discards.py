"""Files are given up in a transaction, so that they go from every machine, also after a crash."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.tables.discards import Discard


def discard(db: Session, corpus_id: str, paths: Iterable[str]) -> None:
    for path in set(paths):
        db.merge(Discard(corpus_id=corpus_id, path=path))


def discard_cache(db: Session, corpus_id: str) -> None:
    """Later jobs get a new folder, so none sees what a job that is still running writes to the old one."""
    discard(db, corpus_id, [cache_name(db, corpus_id)])


def cache_name(db: Session, corpus_id: str) -> str:
    is_a_cache = Discard.path.startswith("cache") & ~Discard.path.contains("/")
    count = db.scalar(select(func.count()).where(Discard.corpus_id == corpus_id, is_a_cache))
    return f"cache-{count}" if count else "cache"


def cache_of(db: Session, blobs: Blobs, corpus_id: str) -> Path:
    """Returns this machine's cache of the corpus. Ask for it before reading what will be cached."""
    return blobs.area(corpus_id, cache_name(db, corpus_id))
