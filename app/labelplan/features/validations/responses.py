"""A validation as it stands now: its verdict, and all that has happened around it."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from labelplan.certification.validation.findings import with_findings
from labelplan.certification.validation.history import Replay, ValidationLabel
from labelplan.certification.validation.protocol import commitment
from labelplan.certification.validation.schemas import (
    ListedValidation,
    OtherValidation,
    ValidationRecord,
    ValidationResponse,
    ValidationSummary,
)
from labelplan.certification.validation.verdicts import Verdict
from labelplan.certification.wording import documents
from labelplan.core.blobs import Blobs
from labelplan.core.call import Call
from labelplan.features.corpora.origins import draws_elsewhere, restores_of
from labelplan.features.corpora.removed import removals_of
from labelplan.features.corpora.service import snapshot_of
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels import ledger
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.reviews.scopes import changed_since, rows_in_scope
from labelplan.features.validations.files import FrozenSets
from labelplan.tables.base import Json
from labelplan.tables.corpora import Corpus, Part
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review
from labelplan.tables.validations import DRAW_EVENT, LabelUpload, Validation


def read_history(db: Session, validation: Validation) -> list[ValidationLabel]:
    """Read the labels oldest first, and no further than the record knows: an upload may land meanwhile."""
    uploads = db.scalars(
        select(LabelUpload)
        .where(LabelUpload.validation_id == validation.id, LabelUpload.upload <= validation.uploads)
        .order_by(LabelUpload.upload)
    )
    return [label for each in uploads for label in each.labels()]


def replay(blobs: Blobs, validation: Validation, history: Sequence[ValidationLabel]) -> Replay:
    """Return the labels that count: as of the verdict, if there is one."""
    drawn = FrozenSets(blobs, validation).drawn(len(history))
    return Replay(validation.protocol, drawn, history, validation.verdict_upload)


def awaiting_second_look(call: Call, validation: Validation, history: Sequence[ValidationLabel]) -> list[str]:
    """Return the IDs in the order of the draw."""
    if validation.verdict or not validation.protocol.second_look:
        return []
    awaiting = replay(call.blobs, validation, history).awaiting
    return sorted(awaiting, key=awaiting.__getitem__)


def summarize(call: Call, validation: Validation) -> ValidationSummary:
    protocol, verdict = validation.protocol, validation.verdict or {}
    return ValidationSummary(
        **dict(protocol),
        id=validation.id,
        review_id=validation.review_id,
        review_name=call.get(Review, validation.review_id).name,
        corpus_id=validation.corpus_id,
        created_at=validation.created_at,
        status=verdict.get("status", "awaiting_labels"),
        outcome=verdict.get("outcome"),
        recall=verdict.get("recall"),
        precision=verdict.get("precision"),
    )


def list_item(call: Call, validation: Validation) -> ListedValidation:
    return ListedValidation(**dict(summarize(call, validation)), stale=any(_stale_reasons(call, validation)))


def describe(
    call: Call, validation: Validation, history: Sequence[ValidationLabel] = ()
) -> ValidationResponse:
    history = history or read_history(call.db, validation)
    verdict = Verdict.model_validate(validation.verdict) if validation.verdict else None
    counted = replay(call.blobs, validation, history)
    discarded = [
        each.id for each in counted.drawn[: verdict.sample if verdict else 0] if not each.is_produced
    ]
    negative = [each for each in discarded if counted.labels.get(each) == "negative"]
    others = _others_on_corpus(call, validation)
    stale = list(_stale_reasons(call, validation))
    siblings = [each.verdict for each in others if each.verdict and each.review_id == validation.review_id]
    rounds = select(func.count()).where(Round.review_id == validation.review_id)
    record = ValidationRecord(
        **dict(summarize(call, validation)),
        **validation.provenance,
        corpus_version=validation.corpus_version,
        ledger_position=validation.ledger_position,
        population_hash=validation.population_hash,
        nonce=None if validation.is_blinded else validation.nonce,
        commitment=commitment(validation.protocol, validation.nonce),
        verdict=verdict,
        decided_at=validation.decided_at,
        verdict_upload=validation.verdict_upload,
        contradicted=_contradicted(call, validation, siblings, negative) if negative else [],
        disputed=_disputed(call, validation, siblings),
        stale=bool(stale),
        stale_reasons=stale,
        other_validations=[
            OtherValidation(
                **dict(summarize(call, other)),
                overlap=validation.overlaps.get(other.id, 0) or other.overlaps.get(validation.id, 0),
            )
            for other in others
        ],
        draws_on_copies=draws_elsewhere(call.db, validation, validation.population_hash, [DRAW_EVENT]),
        restores=restores_of(call.db, validation.corpus_id),
        proof_rounds=call.db.execute(rounds).scalar_one(),
        removals=removals_of(call.db, validation.corpus_id),
        ids_url=f"{validation.url}/ids",
        population_url=f"{validation.url}/population",
        report_url=f"{validation.url}/report",
    )
    return with_findings(record, counted, history)


def _others_on_corpus(call: Call, validation: Validation) -> Sequence[Validation]:
    others = select(Validation).where(
        Validation.corpus_id == validation.corpus_id, Validation.id != validation.id
    )
    return call.db.scalars(others.options(undefer(Validation.overlaps)).order_by(Validation.id)).all()


def _contradicted(
    call: Call, validation: Validation, siblings: Sequence[Json], negative: list[str]
) -> list[str]:
    since = ledger.read_lines(call.db, call.get(Review, validation.review_id), validation.ledger_position)
    missed = (each for verdict in siblings for each in verdict["missed"])
    relevant = {*since.outcome().ids_with(Code.POSITIVE), *missed}
    return [each for each in negative if each in relevant]


def _disputed(call: Call, validation: Validation, siblings: Sequence[Json]) -> list[str]:
    wrong = {each for verdict in siblings for each in verdict["wrongly_produced"]}
    if not wrong or validation.protocol.samples_production:
        return []
    return sorted(wrong & FrozenSets(call.blobs, validation).produced())


def _scope_drift(call: Call, validation: Validation, review: Review, snapshot: Snapshot) -> Iterator[str]:
    frozen = FrozenSets(call.blobs, validation)
    then = [each for stratum in validation.protocol.strata for each in frozen.stratum(stratum.name)]
    was_in = is_among(snapshot.ids, pa.array(then, pa.string()))
    rows = rows_in_scope(call.db, review, snapshot)
    stayed = int(was_in[rows].sum())
    if joined := len(rows) - stayed:
        yield f"Since the draw, the scope has gained {documents(joined)}, which the claim does not cover."
    if left := int(was_in.sum()) - stayed:
        yield f"Since the draw, the scope has lost {documents(left)}, which the claim still counts."


def _stale_reasons(call: Call, validation: Validation) -> Iterator[str]:
    protocol, review = validation.protocol, call.get(Review, validation.review_id)
    removals = removals_of(call.db, validation.corpus_id)
    removed = sum(each.size for each in removals if each.corpus_version > validation.corpus_version)
    corpus = call.get(Corpus, validation.corpus_id)
    added = 0 if review.scope_count else corpus.document_count + removed - protocol.found - protocol.discarded
    if review.scope_count and (
        corpus.version > validation.corpus_version or changed_since(call.db, review, validation.created_at)
    ):
        yield from _scope_drift(call, validation, review, snapshot_of(call, corpus))
    later = (Part.corpus_id == validation.corpus_id) & (Part.version > validation.corpus_version)
    replaced = call.db.scalar(select(func.sum(Part.replaced_count)).where(later))
    recoded = ledger.overturned_since(call.db, review, validation.ledger_position).ids_with(Code.POSITIVE)
    # The verdict has already counted these as not relevant.
    overturned = set(recoded).difference((validation.verdict or {}).get("wrongly_produced", []))
    if added:
        yield f"Since the draw, the corpus has gained {documents(added)}, which the claim does not cover."
    if removed:
        yield f"Since the draw, removals have taken {documents(removed)} out of the corpus."
    if replaced:
        yield f"Since the draw, imports have replaced {documents(int(replaced))}."
    if overturned:
        yield f"The review no longer codes as relevant {documents(len(overturned))} that it had found."
