"""A review's next batch."""

from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.features.batches import serving
from labelplan.features.batches.params import BatchParams
from labelplan.features.corpora.populations import resolve
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.ledger import read_lines
from labelplan.features.scores import lookup
from labelplan.features.scores.service import check_rankable
from labelplan.features.selections.schemas import Provenance
from labelplan.kit.hashing import population_hash
from labelplan.tables.base import lock
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.next_batch import ReviewState, next_batch
from labelplan_worker.pipelines.training_data import training_set
from labelplan_worker.runtime.attempt import Attempt, Finish, StartAgain


def run(job: Attempt) -> Finish:
    params = job.params(BatchParams)
    request = params.request
    assert request.seed is not None
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        corpus = db.get_one(Corpus, job.corpus_id)
        # Before what they count is read, so that `finish` notices any change.
        batches = serving.batch_count(db, review)
        held_out = lookup.control_size(db, review)
    snapshot = job.snapshot(corpus.version)
    with job.read() as db:
        population = resolve(db, snapshot, request.population)
        taken = serving.taken_rows(db, review, snapshot)
        rows = serving.open_rows(population, taken)
        if (theirs := lookup.scores_from(db, review, "platform")) is None:
            check_rankable(corpus)
        platform_scores = lookup.scores_by_row(db, theirs, snapshot) if theirs else None
        trained, relevant = training_set(db, review, snapshot)
    state = ReviewState(corpus, snapshot, review.query, platform_scores, trained, relevant, taken, rows)
    batch = next_batch(job, state, request.goal, request.size, request.seed)

    used = theirs
    if batch.scores is not None:
        used = lookup.new_scores(review, "model", snapshot.version, held_out, batch.scores)
    provenance = Provenance(
        method=request.goal,
        representation=None if theirs else "lsa" if corpus.has_text else "supplied",
        seed=request.seed,
        parameters={
            "review_id": review.id,
            "goal": request.goal,
            "basis": batch.basis,
            "ledger_position": review.ledger_position,
            "scores_id": used and used.id,
            "remaining": len(rows) - len(batch.rows),
            **request.model_dump(mode="json", include={"population"}, exclude_defaults=True),
        },
        population_size=len(population),
        population_hash=_population_hash(job, snapshot, population),
        software_version=__version__,
    )
    ids = snapshot.ids_at(batch.rows)

    def finish(db: Session) -> str:
        now = db.get_one(Review, review.id)
        lock(db, now)
        overtaken = (serving.batch_count(db, now), lookup.control_size(db, now)) != (batches, held_out)
        if overtaken or read_lines(db, now, review.ledger_position).outcome().codes_of(ids).any():
            raise StartAgain
        if used is not None and used is not theirs:
            lookup.replace_scores(db, used)
        selection = Selection(
            tenant=job.tenant,
            corpus_id=job.corpus_id,
            corpus_version=snapshot.version,
            size=len(ids),
            ids=ids,
            provenance=provenance.model_dump(mode="json"),
        )
        db.add(selection)
        db.flush()
        db.add(Batch(id=selection.id, tenant=job.tenant, corpus_id=job.corpus_id, review_id=review.id))
        return selection.url

    return finish


def _population_hash(job: Attempt, snapshot: Snapshot, population: Rows) -> str:
    """Sorting a large corpus's IDs takes longer than scoring it, so that of the whole is kept."""
    if len(population) < len(snapshot):
        return population_hash(snapshot.ids_at(population))
    folder = job.cached(
        f"population-hashes/{snapshot.version}",
        lambda new: (new / "hash").write_text(population_hash(snapshot.ids_at(population))),
    )
    return (folder / "hash").read_text()
