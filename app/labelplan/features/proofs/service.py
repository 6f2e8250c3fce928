from typing import Any

import numpy as np
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.certification.proof import claims, policy
from labelplan.certification.proof.limits import Mask
from labelplan.certification.proof.remainder import remainder
from labelplan.certification.proof.schemas import (
    Claim,
    EarlierCoding,
    Group,
    LabelCosts,
    Milestone,
    NextBatch,
    OpenRound,
    ProofResponse,
    Range,
    Remaining,
    TermsChange,
    WithFamilies,
)
from labelplan.certification.removals import with_removals
from labelplan.certification.scopes import with_scope
from labelplan.core.blobs import Blobs
from labelplan.core.call import Call
from labelplan.errors import Conflict
from labelplan.features.corpora.families import in_families_of
from labelplan.features.corpora.fields import field_name
from labelplan.features.corpora.snapshot import Rows
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import current_labels, position_at
from labelplan.features.proofs.disclosures import cautions, disclose
from labelplan.features.proofs.groups import rows_by_value
from labelplan.features.proofs.record import ProofRecord, find_proof
from labelplan.features.proofs.schemas import ProofRequest, ProofView
from labelplan.features.reviews.scopes import disclosed_scope
from labelplan.tables.base import lock, now
from labelplan.tables.corpora import Corpus
from labelplan.tables.proofs import Proof, Round
from labelplan.tables.reviews import Review


def set_terms(call: Call, review: Review, request: ProofRequest) -> None:
    """Every limit holds at once, so the targets may follow the evidence. The confidence may not."""
    lock(call.db, review)
    proof = find_proof(call.db, review) or Proof(
        tenant=call.tenant, corpus_id=review.corpus_id, review_id=review.id, terms=[]
    )
    rounds = call.db.execute(select(func.count()).where(Round.review_id == review.id)).scalar_one()
    terms = request.model_dump(exclude={"costs"})
    if rounds:
        fixed = terms["confidence"] = proof.terms[-1]["confidence"]
        if "confidence" in request.model_fields_set and request.confidence != fixed:
            raise Conflict(f"confidence: the first round fixed it at {fixed}. Leave `confidence` out.")
    if not proof.terms or not terms.items() <= proof.terms[-1].items():
        # Terms that no round was drawn under need no record.
        kept = [each for each in proof.terms if each["rounds_drawn"] < rounds]
        proof.terms = [
            *kept,
            TermsChange(**terms, rounds_drawn=rounds, created_at=now()).model_dump(mode="json"),
        ]
    proof.costs = request.costs.model_dump() if request.costs else None
    call.db.add(proof)
    call.db.flush()


def current(db: Session, blobs: Blobs, review: Review) -> ProofResponse | None:
    return describe(db, ProofRecord(db, blobs, review)) if find_proof(db, review) else None


def describe(db: Session, record: ProofRecord, view: ProofView | None = None) -> ProofResponse:
    review, disclosed = record.review, disclose(db, record)
    claim = record.claim(disclosed.tests, record.chances)
    scope = disclosed_scope(db, review, record.snapshot, record.scope)
    claim.statement = with_removals(with_scope(claim.statement, scope), disclosed.removals, review.id)
    open_round = _open_round(record)
    response = ProofResponse(
        **dict(record.terms),
        **dict(claim),
        id=record.proof.id,
        review_id=review.id,
        corpus_id=review.corpus_id,
        corpus_version=record.snapshot.version,
        ledger_position=review.ledger_position,
        costs=LabelCosts(**record.proof.costs) if record.proof.costs else None,
        cautions=cautions(record, claim, disclosed),
        disclosures=disclosed,
        scope=scope,
        rounds_counted=len(record.position.rounds),
        open_round=open_round,
        history=_history(record, claim),
        remaining=_remaining(record, claim),
        next_batch=_next_batch(record, claim, open_round),
        report_url=f"{review.url}/proof/report",
        population_url=f"{review.url}/proof/population",
        created_at=record.proof.created_at,
    )
    if view:
        _add_views(db, record, view, response)
    return response


def _add_views(db: Session, record: ProofRecord, view: ProofView, response: ProofResponse) -> None:
    def judge(produced: Mask, rows: Rows) -> dict[str, Any]:
        return dict(claims.production(record.terms, record.evidence, produced, rows, record.chances))

    def by_value(produced: Mask) -> list[Group] | None:
        if values is None:
            return None
        return [Group(**judge(produced, rows), value=value) for value, rows in values.items()]

    values = None
    if view.by is not None:
        field = field_name(db.get_one(Corpus, response.corpus_id).fields, view.by, "by")
        values = rows_by_value(record.snapshot, field, record.scope)
    response.groups = by_value(record.position.produced)
    if view.include_family:
        handed_over = in_families_of(record.snapshot, record.position.produced & record.position.in_scope)
        whole = claims.production(record.terms, record.evidence, handed_over, record.scope, record.chances)
        statement = with_scope(claims.about_families(record.terms, whole, response.produced), response.scope)
        statement = with_removals(statement, response.disclosures.removals, response.review_id)
        response.with_families = WithFamilies(**dict(whole), statement=statement)
    if view.ledger_position is not None:
        then = current_labels(db, record.review, position_at(db, record.review, view.ledger_position))
        produced = then.codes_of(record.snapshot.ids) == Code.POSITIVE
        response.earlier = EarlierCoding(
            **judge(produced, record.scope), ledger_position=view.ledger_position, groups=by_value(produced)
        )


def _open_round(record: ProofRecord) -> OpenRound | None:
    if (read := record.open_round) is None:
        return None
    second_looks = sum(bool(read.readings[place]) for place in read.awaiting)
    return OpenRound(
        number=read.round.number,
        size=len(read.rows),
        unlabeled=len(read.awaiting) - second_looks,
        second_looks=second_looks,
        commitment=read.round.commitment,
    )


def _next_batch(record: ProofRecord, claim: Claim, open_round: OpenRound | None) -> NextBatch | None:
    if claim.status == "proved" or not claim.documents:
        return None
    if open_round:
        return NextBatch(step="round" if open_round.unlabeled else "second_look", needs_final=True)
    step = policy.next_step(record.outlook, record.price, record.position.open)
    return NextBatch(step=step.kind, needs_final=step.needs_final)


def _history(record: ProofRecord, claim: Claim) -> list[Milestone]:
    rounds = [each.round for each in record.rounds]
    points = [(each.number - 1, each.ledger_position, each.produced, each.recall_low) for each in rounds]
    points.append(
        (len(record.position.rounds), record.review.ledger_position, claim.produced, claim.recall.low)
    )
    return [
        Milestone(rounds=r, labels=labels, produced=found, recall_low=low) for r, labels, found, low in points
    ]


def _remaining(record: ProofRecord, claim: Claim) -> Remaining:
    labels, final_share = np.zeros(3), 1.0
    if claim.status == "open" and claim.documents:
        *ends, final_share = remainder(record.outlook, record.price)
        labels = np.array(ends)
        if read := record.open_round:
            # The outlook does not know of the open round, part of which may be read.
            labels = (labels - (len(read.rows) - len(read.awaiting))).clip(len(read.awaiting))
    labels, cost = labels.round(), None
    if costs := record.proof.costs:
        price = final_share * costs["final"] + (1 - final_share) * costs["first_pass"]
        cost = _range((labels * price).round(2).tolist())
    return Remaining(labels=_range(labels.tolist()), final_share=round(final_share, 2), cost=cost)


def _range(ends: list[float]) -> Range:
    return Range(low=ends[0], expected=ends[1], high=ends[2])
