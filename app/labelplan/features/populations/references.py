"""What a stored population names must stay, or it could not be resolved again."""

from sqlalchemy import String, cast, select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.tables.base import OfCorpus
from labelplan.tables.batches import Batch
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.reviews import Scope
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection


def refuse_if_named(db: Session, record: OfCorpus, review_id: str | None = None) -> None:
    """The scopes and batches of `review_id` do not count, since they go with that review."""
    own_batches = select(Batch.id).where(Batch.review_id == review_id)
    holders = (
        (Scope, Scope.review_id, Scope.conditions, Scope.review_id.is_distinct_from(review_id)),
        (Sample, Sample.id, Sample.provenance, Sample.id != record.id),
        (Selection, Selection.id, Selection.provenance, Selection.id.not_in(own_batches)),
        (Job, Job.id, Job.params, Job.status.in_(OPEN)),
    )
    for table, name, column, counts in holders:
        names_it = cast(column, String).contains(record.id, autoescape=True)
        holder = db.scalar(select(name).where(table.corpus_id == record.corpus_id, counts, names_it).limit(1))
        if holder and table is Job:
            raise Conflict(f"The job {holder} uses this {record.noun}. Wait for it to end, or cancel it.")
        if holder:
            raise Conflict(f"This {record.noun} cannot be deleted, because {holder} rests on it.")
