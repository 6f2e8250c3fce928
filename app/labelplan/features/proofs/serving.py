"""When a proof has a batch to serve, and how a round is stored and shared among readers."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.certification.proof.position import UNREACHABLE
from labelplan.certification.wording import documents
from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Rows
from labelplan.features.proofs.readings import ReadRound
from labelplan.features.proofs.record import ProofRecord, find_proof, proof_of
from labelplan.tables.audit import AuditEvent
from labelplan.tables.batches import Batch
from labelplan.tables.corpora import Corpus
from labelplan.tables.proofs import FIRST_ROUND_EVENT, Round
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection


def refuse_unless_open(call: Call, review: Review, size: int | None) -> None:
    if find_proof(call.db, review) is None:
        raise Conflict(f"The review has no target to prove. Set one with PUT {review.url}/proof.")
    record = ProofRecord(call.db, call.blobs, review)
    refuse_if_done(record)
    if record.open_round:
        rest_of_round(call.db, record.open_round, size)


def refuse_if_done(record: ProofRecord) -> None:
    claim = record.claim()
    if claim.status == "proved":
        raise Conflict(f"The target is proved. To go on, raise it with PUT {record.review.url}/proof.")
    if not claim.documents:
        raise Conflict("There are no documents to serve. Import some, or widen the scope.")
    if claim.final_labels == claim.documents and not record.open_round:
        raise _blocked(claim.neutral)


def refuse_if_blocked(record: ProofRecord) -> None:
    if record.position.levels[0] == UNREACHABLE or not record.position.deficits.any():
        raise _blocked(record.claim().neutral)


def _blocked(neutral: int) -> Conflict:
    if not neutral:
        return Conflict("Nothing is coded relevant, so no precision can be proved. Drop `target_precision`.")
    return Conflict(
        f"The final label is neutral on {documents(neutral)}, and if those are relevant, recall is under the "
        "target. No round can settle that: give them final labels that are positive or negative."
    )


def rest_of_round(db: Session, read: ReadRound, size: int | None) -> tuple[str, Rows]:
    """The open round's next documents to serve, and the name of that step.

    Batches of a given size share the round out. Without a size, what is outstanding may be served again.
    """
    drawn = read.round
    waiting = {
        "round": [place for place in read.awaiting if not read.readings[place]],
        "second_look": [place for place in read.awaiting if read.readings[place]],
    }
    held: dict[str, set[str]] = {step: set() for step in waiting}
    batches = select(Selection.provenance, Selection.ids).join(Batch)
    unreleased = Batch.review_id == drawn.review_id, Batch.released_at.is_(None), Batch.needs_final
    for provenance, ids in db.execute(batches.where(*unreleased)):
        parameters = provenance["parameters"]
        if parameters["ledger_position"] >= drawn.ledger_position:
            held.get(parameters.get("step"), set()).update(ids)
    for step, places in waiting.items():
        if free := [place for place in places if drawn.ids[place] not in held[step]]:
            return step, read.rows[free[:size]]
    if size is None:
        return next((step, read.rows[places]) for step, places in waiting.items() if places)
    raise Conflict(
        f"Round {drawn.number} awaits final labels on {documents(len(read.awaiting))}, all out in batches. "
        "Send them with `final: true`, release a batch, or leave `size` out to have them served again."
    )


def store_round(db: Session, drawn: Round, batch: Selection, key_id: str | None) -> bool:
    """The review must be locked. Returns False, and stores nothing, if the confidence or corpus changed."""
    proof = proof_of(db, db.get_one(Review, drawn.review_id))
    version = db.scalar(select(Corpus.version).where(Corpus.id == drawn.corpus_id))
    if (proof.terms[-1]["confidence"], version) != (drawn.protocol.confidence, drawn.corpus_version):
        return False
    db.add(drawn)
    if drawn.number == 1:
        proof.population_hash = batch.provenance["population_hash"]
        event = AuditEvent(
            tenant=drawn.tenant,
            key_id=key_id,
            action=FIRST_ROUND_EVENT,
            path=f"/v1/corpora/{drawn.corpus_id}/proofs",
            resource_id=proof.population_hash,
        )
        db.add(event)
    return True
