"""What other features need to know of a corpus's removals."""

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from labelplan.certification.removals import DisclosedRemoval
from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.tables.removals import Removal


def _made(corpus_id: str) -> ColumnElement[bool]:
    return (Removal.corpus_id == corpus_id) & ~Removal.dry_run & (Removal.size > 0)


def removals_of(db: Session, corpus_id: str) -> list[DisclosedRemoval]:
    """Returns those that took documents out, oldest first."""
    return [
        disclosed(each) for each in db.scalars(select(Removal).where(_made(corpus_id)).order_by(Removal.id))
    ]


def disclosed(removal: Removal) -> DisclosedRemoval:
    columns = {name: getattr(removal, name) for name in ("id", "created_at", "corpus_version", "size")}
    return DisclosedRemoval.model_validate(removal.report | columns)


def removed_ids(db: Session, corpus_id: str, since: int = 0) -> set[str]:
    """Returns the IDs that were removed after the version `since`. An import may have brought some back."""
    later = select(Removal.ids).where(_made(corpus_id), Removal.corpus_version > since)
    return {each for ids in db.scalars(later) for each in ids}


def rows_unless_removed(db: Session, snapshot: Snapshot, ids: list[str], field: str) -> Rows:
    """As `Snapshot.rows_of`, but a list that was made before a removal can still be sent."""
    rows = snapshot.find(ids)
    if (rows < 0).any():
        removed = removed_ids(db, snapshot.corpus_id)
        snapshot.rows_of([each for each in ids if each not in removed], field)
    return rows[rows >= 0]


def refuse_if_overtaken(db: Session, snapshot: Snapshot) -> None:
    """A request calls this after its first write, when no removal can land any more."""
    later = select(Removal.id).where(_made(snapshot.corpus_id), Removal.corpus_version > snapshot.version)
    if db.scalar(later.limit(1)):
        raise Conflict("Documents were removed from the corpus a moment ago. Send the request again.")
