"""A validation's draw. The jobs of one corpus run one at a time, so each sees all the draws before it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan import __version__
from labelplan.certification.validation.protocol import STRATA, StratumName, draw, freeze
from labelplan.certification.validation.schemas import Circumstances
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import current_labels
from labelplan.features.validations import failures, files, planning
from labelplan.features.validations.params import ValidationParams
from labelplan.features.validations.service import decide
from labelplan.kit.hashing import population_hash
from labelplan.tables.audit import AuditEvent
from labelplan.tables.reviews import Review
from labelplan.tables.validations import DRAW_EVENT, Validation
from labelplan_worker.runtime.attempt import Attempt, Finish

_CODES: dict[StratumName, list[Code]] = {
    "produced": [Code.POSITIVE],
    "discarded": [Code.NEGATIVE, Code.NEUTRAL, Code.UNCODED],
    "rejected": [Code.NEGATIVE],
    "unreviewed": [Code.NEUTRAL, Code.UNCODED],
}


def run(job: Attempt) -> Finish:
    params = job.params(ValidationParams)
    job.stage("freezing")
    request = params.request
    snapshot = job.snapshot(params.version)
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        terms = planning.next_terms(db, job.runtime.blobs, review, params.position, request)
        labels = current_labels(db, review, params.position)
        earlier = db.scalars(select(Validation).where(Validation.corpus_id == job.corpus_id)).all()
    codes = labels.codes_of(snapshot.ids)
    rows = {name: np.flatnonzero(np.isin(codes, _CODES[name])) for name in STRATA[request.design]}
    sets = {name: sorted(snapshot.ids_at(rows[name])) for name in rows}
    plan = planning.plan(terms, {name: len(ids) for name, ids in sets.items()}, request, params.forecast)
    protocol = freeze(terms, plan.strata, sets, params.seed)

    job.stage("drawing")
    files.store(job.outputs, sets, draw(protocol, params.nonce, sets))
    validation = Validation(
        tenant=job.tenant,
        corpus_id=job.corpus_id,
        review_id=params.review_id,
        attempt=terms.attempt,
        corpus_version=snapshot.version,
        ledger_position=params.position,
        population_hash=population_hash([each for ids in sets.values() for each in ids]),
        terms=protocol.model_dump(mode="json"),
        nonce=params.nonce,
        provenance={
            "seed_chosen_by": "service" if request.seed is None else "user",
            "plan": plan.plan.model_dump(mode="json"),
            "circumstances": _circumstances(snapshot, codes == Code.POSITIVE).model_dump(),
            "software_version": __version__,
        },
        overlaps=_overlaps(job, set(sets["produced"]), earlier),
        path=job.stored_path(job.outputs),
        uploads=0,
    )
    # A pile too small to sink the target needs no label.
    decide(validation, files.FrozenSets(job.runtime.blobs, validation), [])
    event = AuditEvent(
        tenant=job.tenant,
        key_id=job.record.key_id,
        action=DRAW_EVENT,
        path=f"/v1/corpora/{job.corpus_id}/validations",
        resource_id=validation.population_hash,
    )

    def finish(db: Session) -> str:
        db.add_all([validation, event])
        return validation.url

    return finish


def _circumstances(snapshot: Snapshot, is_found: NDArray[np.bool_]) -> Circumstances:
    has_text = snapshot.text_hashes != NO_TEXT
    texts = snapshot.text_hashes[is_found & has_text]
    return Circumstances(
        found_copies=len(texts) - len(np.unique(texts)),
        found_without_text=int((is_found & ~has_text).sum()),
        discarded_without_text=int((~is_found & ~has_text).sum()),
        replaced_documents=sum(part.replaced_count for part in snapshot.parts),
    )


def _overlaps(job: Attempt, produced: set[str], earlier: Sequence[Validation]) -> dict[str, float]:
    distinct = {each.protocol.strata[0].population_hash: each for each in earlier}
    shares = {}
    for digest, validation in distinct.items():
        theirs = files.FrozenSets(job.runtime.blobs, validation).stratum("produced")
        shares[digest] = failures.overlap(produced, set(theirs))
    return {each.id: shares[each.protocol.strata[0].population_hash] for each in earlier}
