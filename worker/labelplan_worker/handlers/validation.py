"""A validation's draw. The jobs of one corpus run one at a time, so each sees all the draws before it."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.certification.validation.protocol import draw, freeze
from labelplan.certification.validation.schemas import Circumstances
from labelplan.core import events
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.validations import failures, files, planning, responses
from labelplan.features.validations.params import ValidationParams
from labelplan.features.validations.population import Population
from labelplan.features.validations.service import conclude
from labelplan.kit.hashing import population_hash
from labelplan.tables.audit import AuditEvent
from labelplan.tables.reviews import Review
from labelplan.tables.validations import DRAW_EVENT, Validation
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(ValidationParams)
    job.stage("freezing")
    request = params.request
    snapshot = job.snapshot(params.version)
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        plan, population = planning.next_draw(
            db, job.runtime.blobs, review, snapshot, params.position, request
        )
        earlier = db.scalars(select(Validation).where(Validation.corpus_id == job.corpus_id)).all()
    sets = {name: sorted(snapshot.ids_at(rows)) for name, rows in population.rows.items()}
    protocol = freeze(plan, plan.strata, sets, params.seed)
    produced = {each for stratum in plan.strata if stratum.is_produced for each in sets[stratum.name]}

    job.stage("drawing")
    files.store(job.outputs, sets, draw(protocol, params.nonce, sets))
    validation = Validation(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        review_id=params.review_id,
        attempt=plan.attempt,
        corpus_version=snapshot.version,
        ledger_position=params.position,
        population_hash=population_hash([each for ids in sets.values() for each in ids]),
        terms=protocol.model_dump(mode="json"),
        nonce=params.nonce,
        provenance={
            "seed_chosen_by": "service" if request.seed is None else "user",
            "plan": plan.plan.model_dump(mode="json"),
            "circumstances": _circumstances(snapshot, population).model_dump(),
            "scope": population.scope and population.scope.model_dump(mode="json"),
            "software_version": __version__,
        },
        overlaps=_overlaps(job, produced, earlier),
        path=job.stored_path(job.outputs),
        uploads=0,
    )
    # A pile too small to sink the target needs no label.
    conclude(validation, responses.replay(job.runtime.blobs, validation, []).verdict())
    event = AuditEvent(
        tenant=job.tenant,
        key_id=job.record.key_id,
        action=DRAW_EVENT,
        path=f"/v1/corpora/{job.corpus_id}/validations",
        resource_id=validation.population_hash,
    )

    def finish(db: Session) -> str:
        db.add_all([validation, event])
        events.record_verdict(db, validation)
        return validation.url

    return finish


def _circumstances(snapshot: Snapshot, population: Population) -> Circumstances:
    hashes = {each.name: snapshot.text_hashes[population.rows[each.name]] for each in population.strata}
    found = np.concatenate([hashes[each.name] for each in population.strata if each.is_produced])
    texts = found[found != NO_TEXT]
    without_text = sum(int((each == NO_TEXT).sum()) for each in hashes.values())
    return Circumstances(
        found_copies=len(texts) - len(np.unique(texts)),
        found_without_text=len(found) - len(texts),
        discarded_without_text=without_text - (len(found) - len(texts)),
        family_members=population.family_members,
        replaced_documents=sum(part.replaced_count for part in snapshot.parts),
    )


def _overlaps(job: Attempt, produced: set[str], earlier: Sequence[Validation]) -> dict[str, float]:
    shares: dict[tuple[str, ...], float] = {}
    overlaps = {}
    for validation in earlier:
        # Draws from the same production are read once.
        key = tuple(each.population_hash for each in validation.protocol.strata if each.is_produced)
        if key not in shares:
            shares[key] = failures.overlap(
                produced, files.FrozenSets(job.runtime.blobs, validation).produced()
            )
        overlaps[validation.id] = shares[key]
    return overlaps
