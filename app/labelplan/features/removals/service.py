from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.corpora.removed import disclosed
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.imports.params import corpus_lane
from labelplan.features.populations.rows import pinned, resolve
from labelplan.features.removals.params import RemovalParams
from labelplan.features.removals.schemas import RemovalRequest, RemovalResponse
from labelplan.jobs import service as jobs
from labelplan.jobs.schemas import JobResponse
from labelplan.tables.corpora import Corpus
from labelplan.tables.jobs import OPEN, Job
from labelplan.tables.removals import Removal


def start_removal(call: Call, corpus: Corpus, request: RemovalRequest) -> JobResponse:
    """While an earlier import is open, only the job can tell which documents are meant."""
    request.population = pinned(call.db, corpus.id, request.population)
    waiting = select(Job.id).where(Job.lane == corpus_lane(corpus.id), Job.status.in_(OPEN))
    if call.db.scalar(waiting.limit(1)) is None:
        call.db.refresh(corpus)
        rows_to_remove(call.db, snapshot_of(call, corpus), request.population)
    return jobs.submit(call, corpus.id, RemovalParams(request=request))


def rows_to_remove(db: Session, snapshot: Snapshot, population: Population) -> Rows:
    """IDs that were removed before are passed over, so that a clawback list can be sent again."""
    rows = resolve(db, snapshot, population)
    if not len(rows) and (snapshot.find(population.ids or []) >= 0).all():
        raise InvalidInput("population: no document meets these conditions, so there is nothing to remove.")
    given = {name for name, value in population.model_dump().items() if value}
    if len(rows) == len(snapshot) and all(name.startswith("exclude_") for name in given):
        raise InvalidInput("population: it excludes no document. To remove them all, delete the corpus.")
    return rows


def describe(removal: Removal) -> RemovalResponse:
    columns = {name: getattr(removal, name) for name in ("corpus_id", "job_id", "key_id", "dry_run")}
    return RemovalResponse(
        **removal.report | dict(disclosed(removal)), **columns, ids_url=f"{removal.url}/ids"
    )
