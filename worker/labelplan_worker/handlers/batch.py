"""A review's next batch."""

from dataclasses import replace

import numpy as np
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.features.batches import serving
from labelplan.features.batches.params import BatchParams
from labelplan.features.batches.schemas import BatchRequest
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.ledger import read_lines
from labelplan.features.proofs.serving import store_round
from labelplan.features.scores import lookup
from labelplan.features.selections.catalog import model_of
from labelplan.features.selections.schemas import Provenance
from labelplan.kit.hashing import population_hash
from labelplan.tables.base import lock
from labelplan.tables.batches import Batch
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.checks import check_batch
from labelplan_worker.pipelines.embeddings import load_encoder
from labelplan_worker.pipelines.families import whole_families
from labelplan_worker.pipelines.next_batch import Chosen, next_batch
from labelplan_worker.pipelines.proving import proof_batch
from labelplan_worker.pipelines.review_state import ReviewState, read_state
from labelplan_worker.runtime.attempt import Attempt, Finish, StartAgain


def run(job: Attempt) -> Finish:
    params = job.params(BatchParams)
    request = params.request
    assert request.seed is not None
    state = read_state(job, params.review_id, request.population)
    if request.goal == "prove":
        return serve(job, state, request, *proof_batch(job, state, request.size, request.seed))
    assert request.size is not None
    if request.goal == "check":
        return serve(job, state, request, check_batch(job, state, request.size, request.seed))
    return serve(job, state, request, next_batch(job, state, request.goal, request.size, request.seed))


def serve(
    job: Attempt, state: ReviewState, request: BatchRequest, batch: Chosen, drawn: Round | None = None
) -> Finish:
    """The step that it returns stores the batch, or starts again if the review has overtaken it."""
    assert request.seed is not None
    review = state.review
    snapshot = state.snapshot
    if request.whole_families and batch.step in (None, "read"):
        batch = replace(batch, rows=whole_families(state, batch.rows))
    ours = None
    if batch.scores is not None:
        ours = lookup.new_scores(review, "model", snapshot.version, state.control_size, batch.scores)
    used = ours or state.platform
    candidates = state.checkable if batch.needs_final else state.open
    by_content = batch.basis in ("model", "query", "coverage")
    model = model_of(job.settings, state.representation) if by_content else None
    provenance = Provenance(
        method=request.goal,
        representation=state.representation if by_content else None,
        model=model,
        model_revision=model and load_encoder(model, job.device).revision,
        seed=request.seed,
        parameters={
            "review_id": review.id,
            "goal": request.goal,
            "basis": batch.basis,
            **({"step": batch.step} if batch.step else {}),
            "ledger_position": review.ledger_position,
            "scores_id": used and used.id,
            "remaining": int(np.isin(candidates, batch.rows, invert=True).sum()),
            **request.model_dump(
                mode="json", include={"population", "whole_families"}, exclude_defaults=True
            ),
        },
        population_size=len(state.population),
        population_hash=_population_hash(job, snapshot, state.population),
        needs_final=batch.needs_final,
        software_version=__version__,
    )
    ids = snapshot.ids_at(batch.rows)

    def finish(db: Session) -> str:
        now = db.get_one(Review, review.id)
        lock(db, now)
        later = read_lines(db, now, review.ledger_position).outcome().of(ids)
        # Whether a round stands must not depend on what it drew, or labels could pick among draws.
        is_read = drawn is None and (later.final if batch.needs_final else later.codes).any()
        if (
            is_read
            or serving.handed_out(db, now) != state.handed_out
            or now.scope_count != review.scope_count
            or lookup.control_size(db, now) != state.control_size
        ):
            raise StartAgain
        if ours is not None:
            lookup.replace_scores(db, ours)
        selection = Selection(
            tenant=job.tenant,
            corpus_id=job.corpus_id,
            corpus_version=snapshot.version,
            size=len(ids),
            ids=ids,
            provenance=provenance.model_dump(mode="json"),
        )
        if drawn is not None and not store_round(db, drawn, selection, job.record.key_id):
            raise StartAgain
        db.add(selection)
        db.flush()
        db.add(
            Batch(
                id=selection.id,
                tenant=job.tenant,
                corpus_id=job.corpus_id,
                review_id=review.id,
                needs_final=batch.needs_final,
            )
        )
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
